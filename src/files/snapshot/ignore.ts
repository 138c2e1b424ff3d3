import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { RegraftError } from "../../domain/errors.js";
import { VERSION_CONTROL_NAMES } from "../../domain/paths.js";
import type { Environment } from "../../system/environment.js";
import { unlessMissing } from "../../system/errno.js";
import { replaceFile } from "../../system/replace-file.js";
import { configHome } from "../../system/user-folders.js";
import { isApplyTemporary } from "../apply/names.js";
import type { Boundary } from "../boundary.js";
import { encodePath, inTemporaryFolder, makeParents, onDisk, splitRecords } from "../disk.js";
import { Git, gitFailed } from "../git/git.js";
import type { ObjectStore } from "../git/objects.js";
import type { Trees } from "../git/trees.js";
import { LOCAL_STORE, type Location } from "../location.js";
import { GITLINK } from "../modes.js";

/**
 * What tools leave behind as they run. A new project has no `.gitignore` yet, and the first step
 * to run its tests would otherwise own these. A `!` rule in `.gitignore` brings one back.
 */
export const DEFAULT_IGNORES = [
  "node_modules",
  "__pycache__",
  ".venv",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".DS_Store",
];

/** Git is spared the walk through another system's history. */
const UNTRACKED = [
  ...["ls-files", "-z", "--others", "--exclude-standard"],
  ...VERSION_CONTROL_NAMES.map((name) => `--exclude=${name}`),
];

/** Git goes on past a folder or a `.gitignore` that it cannot read, and only warns of it. */
const CANNOT_READ =
  /^warning: (?:could not open directory '(.+\/)'|unable to access '((?!\/)(?:.+\/)?\.gitignore)'): (.+)$/gm;

type OnUnreadable = (path: string, cause: string) => void;

interface FolderListing {
  paths: string[];
  /** The folders of the repositories inside it. */
  nested: string[];
  /** The cause, for each folder or `.gitignore` that could not be read. */
  unreadable: Map<string, string>;
}

const SUBMODULE = GITLINK.toString(8);

/** Says which paths of a folder are part of the project, by git's rules for ignoring files. */
export class Listing {
  readonly #location: Location;
  readonly #env: Environment;
  readonly #git: Git;
  #globalExcludes: Promise<string> | undefined;
  #writtenRules: string | undefined;

  constructor(location: Location, env: Environment, privateGit: Git) {
    this.#location = location;
    this.#env = env;
    this.#git = privateGit;
  }

  /** The user's own folder, with its submodules and nested repositories. */
  async ofWorkingFolder(boundary: Boundary): Promise<FolderListing> {
    const { root, gitDir } = this.#location;
    const nested: string[] = [];
    const unreadable = new Map<string, string>();
    const noteIn = (prefix: string) => (path: string, cause: string) =>
      void unreadable.set(prefix + path, cause);
    const inRepository = async (folder: string): Promise<string[]> => {
      const path = relative(root, folder);
      if (boundary.excludes(`${path}/`)) return [];
      let entries: string[];
      try {
        entries = await this.#ofRepository(folder, noteIn(`${path}/`));
      } catch (error) {
        // Git refuses a repository that is damaged, or that belongs to another user.
        if (!(error instanceof RegraftError)) throw error;
        unreadable.set(`${path}/`, error.message.replace(/\n.*/s, ""));
        return [];
      }
      nested.push(path);
      return expand(folder, entries, inRepository);
    };
    const entries = gitDir
      ? await this.#ofRepository(root, noteIn(""))
      : await this.#untracked(root, noteIn(""));
    const paths = await expand(root, entries, inRepository);
    const counts = (path: string) => !path.startsWith(`${LOCAL_STORE}/`) && !isApplyTemporary(path);
    return { paths: paths.filter(counts), nested, unreadable };
  }

  /** A scratch checkout. The config of a repository that an actor made there is never read. */
  async ofCheckout(folder: string): Promise<string[]> {
    const refuse = (path: string, cause: string) => {
      throw new RegraftError("actor_failed", `The actor left ${path} unreadable: ${cause}.`);
    };
    return expand(folder, await this.#untracked(folder, refuse), (inner) => this.ofCheckout(inner));
  }

  /** Those of some paths that the rules would keep out of the working folder's snapshots. */
  async ignoredAmong(paths: readonly string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    const excludes = ["-c", `core.excludesFile=${await this.#writeExcludes()}`];
    return checkIgnore(this.#git.withWorkTree(this.#location.root), paths, excludes);
  }

  async #ofRepository(folder: string, onUnreadable: OnUnreadable): Promise<string[]> {
    const git = Git.ofUser(folder, this.#env);
    const [staged, untracked] = await Promise.all([
      git.run(["ls-files", "-z", "--format=%(objectmode)%(path)"]),
      listUntracked(git, UNTRACKED, onUnreadable),
    ]);
    const entries: string[] = [];
    for (const record of splitRecords(staged)) {
      const path = record.slice(SUBMODULE.length);
      if (!record.startsWith(SUBMODULE)) entries.push(path);
      else if (existsSync(join(folder, path, ".git"))) entries.push(`${path}/`);
    }
    return entries.concat(untracked);
  }

  async #untracked(folder: string, onUnreadable: OnUnreadable): Promise<string[]> {
    const args = ["-c", `core.excludesFile=${await this.#writeExcludes()}`, ...UNTRACKED];
    return listUntracked(this.#git.withWorkTree(folder), args, onUnreadable);
  }

  /** Gathers the rules that are in no `.gitignore`, weakest first, for our own git to use. */
  async #writeExcludes(): Promise<string> {
    const { gitDir, storeDir } = this.#location;
    this.#globalExcludes ??= this.#findGlobalExcludes();
    const sources = [await this.#globalExcludes, gitDir && join(gitDir, "info/exclude")];
    const texts = sources.map((file) => file && unlessMissing(() => readFileSync(file, "utf8")));
    const rules = [...DEFAULT_IGNORES, `/${LOCAL_STORE}`, ...texts].join("\n");
    const file = join(storeDir, "cache/excludes");
    if (rules !== this.#writtenRules || !existsSync(file)) replaceFile(file, rules);
    this.#writtenRules = rules;
    return file;
  }

  /** The path of the user's own ignore file; empty where they have turned it off. */
  async #findGlobalExcludes(): Promise<string> {
    const { root } = this.#location;
    const fallback = join(configHome(this.#env), "git/ignore");
    const configured = await Git.ofUser(root, this.#env).run([
      "config",
      "--type=path",
      `--default=${fallback}`,
      "--get",
      "core.excludesFile",
    ]);
    const path = configured.toString().trim();
    return path && resolve(root, path);
  }
}

/** It lists nothing under a `.gitignore` that cannot be read, whose rules may keep secrets out. */
async function listUntracked(git: Git, args: string[], onUnreadable: OnUnreadable) {
  const { code, stdout, stderr } = await git.attempt(args);
  if (code !== 0) throw gitFailed(args, stderr);
  let paths = splitRecords(stdout);
  for (const [, folder, rules = "", cause = ""] of stderr.matchAll(CANNOT_READ)) {
    if (folder) onUnreadable(folder, cause.toLowerCase());
    // Git also refuses to follow a `.gitignore` that is a symlink, which is no failure to read it.
    else if (!/symbolic link/i.test(cause)) {
      const prefix = rules.slice(0, -".gitignore".length);
      paths = paths.filter((path) => !path.startsWith(prefix));
      onUnreadable(rules, cause.toLowerCase());
    }
  }
  return paths;
}

/** Git lists a nested repository as one entry that ends in a slash. This puts its files there. */
async function expand(
  folder: string,
  entries: readonly string[],
  listInner: (folder: string) => Promise<string[]>,
): Promise<string[]> {
  const paths: string[] = [];
  for (const entry of entries) {
    if (!entry.endsWith("/")) paths.push(entry);
    else for (const path of await listInner(join(folder, entry))) paths.push(entry + path);
  }
  return paths;
}

const isGitignore = (path: string) => path === ".gitignore" || path.endsWith("/.gitignore");

/** The files that are new in a snapshot, and that the rules of the one before it would have hidden. */
export async function pathsUnignored(
  { objects, trees }: { objects: ObjectStore; trees: Trees },
  earlier: string,
  later: string,
): Promise<string[]> {
  const changes = await trees.diff(earlier, later);
  const added = changes.filter(({ before }) => !before).map(({ path }) => path);
  if (added.length === 0 || !changes.some(({ path }) => isGitignore(path))) return [];

  return inTemporaryFolder(async (folder) => {
    for (const [path, { oid }] of await trees.list(earlier)) {
      if (!isGitignore(path)) continue;
      makeParents(folder, path);
      writeFileSync(onDisk(folder, path), await objects.read(oid));
    }
    return checkIgnore(objects.git.withWorkTree(folder), added);
  });
}

async function checkIgnore(git: Git, paths: readonly string[], settings: string[] = []) {
  const args = [...settings, "check-ignore", "--no-index", "-z", "--stdin"];
  // The "./" keeps a name that starts with a colon from being read as a pathspec's magic.
  const input = encodePath(paths.map((path) => `./${path}\0`).join(""));
  const { code, stdout, stderr } = await git.attempt(args, input);
  if (code !== 0 && code !== 1) throw gitFailed(args, stderr);
  return splitRecords(stdout).map((path) => path.slice(2));
}
