// Converts between files as commits hold them and as the user's folder holds them.

import { join } from "node:path";
import type { Change, FileSet, FileState } from "../../domain/change.js";
import { present, RegraftError } from "../../domain/errors.js";
import {
  createFile,
  encodePath,
  inTemporaryFolder,
  makeParents,
  onDisk,
  splitRecords,
} from "../disk.js";
import { type Git, gitFailed } from "../git/git.js";
import { type ObjectStore, withoutCrlf } from "../git/objects.js";
import { isRegular } from "../modes.js";
import { FolderReader } from "../snapshot/reader.js";

interface UserFolder {
  /** The user's git, and the top of their folder. */
  git: Git;
  root: string;
  objects: ObjectStore;
}

/**
 * Takes the changes between two trees of committed files, and gives them as the user's folder would
 * hold them: with its line endings, and through its smudge filters, such as that of Git LFS.
 */
export async function asCheckedOut(
  user: UserFolder,
  trees: { from: string; to: string },
  changes: readonly Change[],
): Promise<Change[]> {
  const { root, objects } = user;
  await objects.flush();
  const sides = [
    convert(user, trees.from, changes, "before"),
    convert(user, trees.to, changes, "after"),
  ] as const;
  // Each must have removed its temporary folder before the other's failure ends the command.
  await Promise.allSettled(sides);
  const [before, after] = await Promise.all(sides);

  const folder = new FolderReader(root, objects);
  const hasCrlf = async ({ oid }: FileState) => (await objects.read(oid)).includes("\r\n");
  /** A file that git has not checked out since it was written is still as it was committed. */
  const isAsCommitted = async ({ path, before: committed }: Change) => {
    const converted = before.get(path);
    if (!committed || !converted || converted.oid === committed.oid) return false;
    const current = await folder.read(path, converted);
    if (!current || current.oid === committed.oid) return current !== null;
    const bytes = withoutCrlf(await objects.read(converted.oid));
    const isLineEnds = bytes.equals(await objects.read(committed.oid));
    return isLineEnds && !(await hasCrlf(current));
  };

  const result: Change[] = [];
  for (const change of changes) {
    const { path } = change;
    const converted = {
      path,
      before: before.get(path) ?? change.before,
      after: after.get(path) ?? change.after,
    };
    result.push((await isAsCommitted(change)) ? change : converted);
  }
  return result;
}

/** One side of some changes as a checkout of `tree` writes it, for those that are ordinary files. */
export async function convert(
  { git, objects }: Omit<UserFolder, "root">,
  tree: string,
  changes: readonly Change[],
  side: "before" | "after",
): Promise<Map<string, FileState>> {
  const wanted = changes.flatMap(({ path, [side]: file }) =>
    file && isRegular(file.mode) ? { path, file } : [],
  );
  const converted = new Map<string, FileState>();
  if (wanted.length === 0) return converted;
  return inTemporaryFolder(async (folder) => {
    await TemporaryIndex.of(git.withVariables(objects.asAlternate), tree, (index) =>
      index.checkOut(
        wanted.map(({ path }) => path),
        folder,
      ),
    );
    const reader = new FolderReader(folder, objects);
    for (const { path, file } of wanted) {
      const { oid } = present(await reader.read(path, file), `the checked-out form of ${path}`);
      converted.set(path, { oid, mode: file.mode });
    }
    return converted;
  });
}

/** Whatever would run a hook, write beside the user's index, or leave a path out. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
].flatMap((setting) => ["-c", setting]);

/** An index of the user's repository, through which git applies their line endings and filters. */
export class TemporaryIndex {
  readonly #git: Git;

  private constructor(git: Git) {
    this.#git = git;
  }

  static of<T>(git: Git, tree: string, work: (index: TemporaryIndex) => Promise<T>): Promise<T> {
    return inTemporaryFolder(async (folder) => {
      const GIT_DIR = await git.line(["rev-parse", "--absolute-git-dir"]);
      const GIT_INDEX_FILE = join(folder, "index");
      const index = new TemporaryIndex(git.withVariables({ GIT_DIR, GIT_INDEX_FILE }));
      await run(index.#git, ["read-tree", tree]);
      return work(index);
    });
  }

  /** Writes these paths under an empty folder, as a checkout would. */
  async checkOut(paths: readonly string[], folder: string): Promise<void> {
    await run(this.#git, ["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"], paths);
  }

  /** Those of these paths whose attributes name a filter, an encoding or `ident`. */
  async filtered(paths: readonly string[]): Promise<Set<string>> {
    const names = ["filter", "working-tree-encoding", "ident"];
    const output = await run(
      this.#git,
      ["check-attr", "--cached", "-z", "--stdin", ...names],
      paths,
    );
    // Each answer is a path, an attribute and its value.
    const isSet = (value = "") => value !== "unspecified" && value !== "unset";
    return new Set(splitRecords(output).filter((_, at, all) => at % 3 === 0 && isSet(all[at + 2])));
  }

  /** Stages files as `git add` would, and gives the tree, which is then in the repository. */
  stage(files: FileSet, objects: ObjectStore): Promise<string> {
    return inTemporaryFolder(async (folder) => {
      for (const [path, { oid, mode }] of files) {
        makeParents(folder, path);
        createFile(onDisk(folder, path), await objects.read(oid), mode);
      }
      const git = this.#git.withWorkTree(folder);
      await run(git, ["update-index", "--add", "--replace", "-z", "--stdin"], [...files.keys()]);
      return (await run(git, ["write-tree"])).toString().trim();
    });
  }
}

async function run(git: Git, args: string[], paths: readonly string[] = []): Promise<Buffer> {
  const input = encodePath(paths.map((path) => `${path}\0`).join(""));
  const { code, stdout, stderr } = await git.attempt([...SETTINGS, ...args], input);
  // Unless a filter is marked as required, git goes on without it, and the bytes would be wrong.
  const failure = /^error: (.*(?:external filter|failed to encode).*)$/m.exec(stderr);
  if (failure) {
    throw new RegraftError("git_failed", `Git could not convert a file: ${failure[1]}.`, {
      hint: "Nothing was changed. Mend the filter that .gitattributes names, and try again.",
    });
  }
  if (code !== 0) throw gitFailed(args, stderr);
  return stdout;
}
