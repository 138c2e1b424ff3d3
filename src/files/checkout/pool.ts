import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type FileState, foldersAbove } from "../domain/change.js";
import { unlessMissing } from "../system/errno.js";
import { replaceFile } from "../system/replace-file.js";
import type { Captured, Checkout } from "./checkout.js";

/** What a checkout needs beyond the plan's files. None of it belongs to any decision. */
export interface Furnishing {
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

export interface Furnished {
  folder: string;
  capture(): Promise<Captured>;
}

/** What the last setup in a checkout made, and from what. */
interface Installed {
  key: string;
  paths: string[];
}

const isWithin = (path: string, roots: readonly string[]) =>
  roots.some((root) => path === root || path.startsWith(`${root}/`));

/**
 * Moves a checkout to a tree, furnishes it and does a job there. What a setup made is left for the
 * next job, as long as it is sure to be what the same setup would make again.
 */
export async function withFurnished<T>(
  checkout: Checkout,
  files: ReadonlyMap<string, FileState>,
  { from, carry, setup }: Furnishing,
  job: (furnished: Furnished) => Promise<T>,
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
  let installed = last?.key === key && hasRoomFor(last.paths, files) ? last : null;
  await checkout.moveTo(files, installed?.paths);

  const carried = carry.filter((path) => existsSync(join(from, path)) && !isBlocked(path, files));
  for (const path of carried) {
    // Relative links stay relative: resolved, they would lead into the user's real folder.
    cpSync(realpathSync(join(from, path)), join(folder, path), {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
    });
  }
  if (setup && !installed) {
    const before = new Set(checkout.strays());
    const worked = await setup.run(folder);
    const made = checkout.strays();
    await checkout.moveTo(files, made);
    // Python trusts its cache by size and second, which two checkouts of one file can share.
    const paths = made.filter((path) => !before.has(path) && basename(path) !== "__pycache__");
    installed = worked ? { key, paths } : null;
  }

  const furniture = await checkout.markFurniture();
  const result = await job({
    folder,
    async capture() {
      const { changes, ignored } = await checkout.capture(
        furniture,
        (path) => !files.has(path) && isWithin(path, carried),
      );
      const spoils = (path: string) => setup?.reads(path) || isWithin(path, installed?.paths ?? []);
      if (changes.some(({ path }) => spoils(path))) installed = null;
      return { changes, ignored };
    },
  });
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
