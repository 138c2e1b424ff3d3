import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Environment } from "../system/environment.js";
import { unlessMissing } from "../system/errno.js";
import { replaceFile } from "../system/replace-file.js";
import { configHome } from "../system/user-folders.js";
import { isOfApply } from "./apply-names.js";
import { Git } from "./git.js";
import { LOCAL_STORE, type Location } from "./location.js";
import { splitRecords } from "./path-bytes.js";

/**
 * What tools leave behind as they run. A new project has no `.gitignore` yet, and the first step
 * to run its tests would otherwise own these. A `!` rule in `.gitignore` brings one back.
 */
export const LITTER = [
  "node_modules",
  "__pycache__",
  ".venv",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".DS_Store",
];

const UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard"];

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
  async ofWorkingFolder(): Promise<string[]> {
    const { root, gitDir } = this.#location;
    const inRepository = (folder: string) => this.#ofRepository(folder);
    const paths = gitDir
      ? await this.#ofRepository(root)
      : await expand(root, await this.#untracked(root), inRepository);
    return paths.filter((path) => !path.startsWith(`${LOCAL_STORE}/`) && !isOfApply(path));
  }

  /** A scratch checkout. The config of a repository that an actor made there is never read. */
  async ofCheckout(folder: string): Promise<string[]> {
    return expand(folder, await this.#untracked(folder), (inner) => this.ofCheckout(inner));
  }

  async #ofRepository(folder: string): Promise<string[]> {
    const git = Git.ofUser(folder, this.#env);
    const [staged, untracked] = await Promise.all([
      git.run(["ls-files", "-z", "--stage"]),
      git.run(UNTRACKED),
    ]);
    const entries: string[] = [];
    for (const record of splitRecords(staged)) {
      const path = record.slice(record.indexOf("\t") + 1);
      if (!record.startsWith("160000")) entries.push(path);
      else if (existsSync(join(folder, path, ".git"))) entries.push(`${path}/`);
    }
    return expand(folder, entries.concat(splitRecords(untracked)), (inner) =>
      this.#ofRepository(inner),
    );
  }

  async #untracked(folder: string): Promise<string[]> {
    const args = ["-c", `core.excludesFile=${await this.#writeExcludes()}`, ...UNTRACKED];
    return splitRecords(await this.#git.withWorkTree(folder).run(args));
  }

  /** Gathers the rules that are in no `.gitignore`, weakest first, for our own git to use. */
  async #writeExcludes(): Promise<string> {
    const { gitDir, storeDir } = this.#location;
    this.#globalExcludes ??= this.#findGlobalExcludes();
    const sources = [await this.#globalExcludes, gitDir && join(gitDir, "info/exclude")];
    const texts = sources.map((file) => file && unlessMissing(() => readFileSync(file, "utf8")));
    const rules = [...LITTER, `/${LOCAL_STORE}`, ...texts].join("\n");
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
