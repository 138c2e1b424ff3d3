import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { basename, join } from "node:path";
import { type FileState, foldersAbove } from "../../domain/change.js";
import { unlessMissing } from "../../system/errno.js";
import { removeAll } from "../../system/folder-tree.js";
import { tryLock } from "../../system/lock.js";
import { replaceFile } from "../../system/replace-file.js";
import { type Captured, Checkout, type CheckoutParts } from "./checkout.js";
import { restore, type Stamps, stampsOf } from "./stamps.js";

/** What a checkout needs beyond the plan's files. None of it belongs to any decision. */
export interface CheckoutSetup {
  /** The user's folder, and the paths in it to copy. */
  from: string;
  carry: readonly string[];
  setup: {
    command: string;
    /** Whether the setup must run again when this file changes. */
    reads(path: string): boolean;
    /** Tells whether it worked. */
    run(folder: string): Promise<boolean>;
  } | null;
}

export interface PreparedCheckout {
  folder: string;
  /** Whether what is installed is left from an earlier job. */
  keptSetup: boolean;
  capture(): Promise<Captured>;
}

/** What the last setup in a checkout made, and from what. */
interface Installed {
  key: string;
  paths: string[];
  /** Only in a check's checkout. */
  stamps?: Stamps;
}

export interface Use {
  /**
   * A check never runs where an actor has been, and finds what was installed as the setup left it.
   * So nothing that an actor or an earlier command left behind can make it pass.
   */
  purpose: "step" | "check";
  /** Runs the setup again, even if nothing that it is known to read has changed. */
  fromClean?: boolean;
}

/** Lends out the scratch checkouts of one store, which all of its processes share. */
export class CheckoutPool {
  readonly #folder: string;
  readonly #parts: CheckoutParts;

  constructor(folder: string, parts: CheckoutParts) {
    this.#folder = folder;
    this.#parts = parts;
  }

  /** Empties the checkouts that are not in use. A copy of the project shares them. */
  clear(): { count: number; bytes: number } {
    const cleared = { count: 0, bytes: 0 };
    for (const number of unlessMissing(() => readdirSync(this.#folder)) ?? []) {
      const slot = join(this.#folder, number);
      const lock = tryLock(join(slot, "lock"));
      if (!lock) continue;
      try {
        // The folder goes last, since the records beside it describe what is in it.
        const names = readdirSync(slot).filter((name) => name !== "lock" && name !== "work");
        const bytes = [...names, "work"].reduce(
          (sum, name) => sum + removeAll(join(slot, name)),
          0,
        );
        cleared.bytes += bytes;
        if (bytes > 0) cleared.count++;
      } finally {
        lock.release();
      }
    }
    return cleared;
  }

  /** Does some work in a checkout of a tree. It takes the first that is free, to keep few in use. */
  async use<T>(
    tree: string,
    job: (checkout: PreparedCheckout) => Promise<T>,
    setup: CheckoutSetup,
    use: Use,
  ): Promise<T> {
    const { purpose } = use;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    for (let number = 1; ; number++) {
      const slot = join(this.#folder, purpose === "step" ? String(number) : `${purpose}-${number}`);
      const lock = tryLock(join(slot, "lock"));
      if (!lock) continue;
      try {
        const files = await this.#parts.trees.list(tree);
        const checkout = new Checkout(slot, this.#parts);
        return await checkout.lend(() => withSetup(checkout, files, setup, use, job));
      } finally {
        lock.release();
      }
    }
  }
}

const isWithin = (path: string, roots: readonly string[]) =>
  roots.some((root) => path === root || path.startsWith(`${root}/`));

/**
 * Moves a checkout to a tree, sets it up and does a job there. What a setup made is left for the
 * next job, as long as it is sure to be what the same setup would make again.
 */
async function withSetup<T>(
  checkout: Checkout,
  files: ReadonlyMap<string, FileState>,
  { from, carry, setup }: CheckoutSetup,
  { purpose, fromClean }: Use,
  job: (checkout: PreparedCheckout) => Promise<T>,
): Promise<T> {
  const { folder } = checkout;
  const record = `${folder}.setup.json`;
  const last: Installed | null = JSON.parse(
    unlessMissing(() => readFileSync(record, "utf8")) ?? "null",
  );
  // If this process dies or the job fails, there is no telling what state it is in.
  if (last) rmSync(record);

  const inputs = setup && [...files].filter(([path]) => setup.reads(path)).sort();
  const key = createHash("sha256")
    .update(JSON.stringify([setup?.command, inputs]))
    .digest("hex");
  let installed = !fromClean && last?.key === key && hasRoomFor(last.paths, files) ? last : null;
  await checkout.moveTo(files, installed?.paths);
  if (installed && purpose === "check") {
    const { paths, stamps } = installed;
    if (!stamps || !restore(folder, paths, stamps)) {
      installed = null;
      await checkout.moveTo(files);
    }
  }
  const keptSetup = installed !== null;

  const copied = carry.filter((path) => existsSync(join(from, path)) && !isBlocked(path, files));
  for (const path of copied) {
    // Relative links stay relative: resolved, they would lead into the user's real folder.
    cpSync(realpathSync(join(from, path)), join(folder, path), {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
    });
  }
  if (setup && !installed) {
    const before = new Set(checkout.untrackedPaths());
    const worked = await setup.run(folder);
    const made = checkout.untrackedPaths();
    await checkout.moveTo(files, made);
    // Python trusts its cache by size and second, which two checkouts of one file can share.
    const paths = made.filter((path) => !before.has(path) && basename(path) !== "__pycache__");
    const stamps = worked && purpose === "check" ? stampsOf(folder, paths) : undefined;
    installed = worked ? { key, paths, stamps } : null;
  }

  const setupFiles = await checkout.markSetupFiles();
  const result = await job({
    folder,
    keptSetup,
    async capture() {
      const { changes, ignored } = await checkout.capture(
        setupFiles,
        (path) => !files.has(path) && isWithin(path, copied),
      );
      const invalidatesSetup = (path: string) =>
        setup?.reads(path) || isWithin(path, installed?.paths ?? []);
      if (changes.some(({ path }) => invalidatesSetup(path))) installed = null;
      return { changes, ignored };
    },
  });
  checkout.assertIntact();
  if (installed) replaceFile(record, JSON.stringify(installed));
  return result;
}

/** Whether the plan has a file at a path, or above it, where a symlink could lead anywhere. */
function isBlocked(path: string, files: ReadonlyMap<string, FileState>): boolean {
  return [path, ...foldersAbove(path)].some((part) => files.has(part));
}

/** Whether each path still lies in a folder of the plan, and is itself no part of the plan. */
function hasRoomFor(paths: readonly string[], files: ReadonlyMap<string, FileState>): boolean {
  const folders = new Set([...files.keys()].flatMap(foldersAbove));
  return paths.every(
    (path) =>
      !files.has(path) &&
      !folders.has(path) &&
      foldersAbove(path).every((above) => folders.has(above)),
  );
}
