import type { Change, FileState } from "../domain/change.js";
import { present } from "../domain/errors.js";
import { FolderReader } from "./folder-reader.js";
import type { Git } from "./git.js";
import { isRegular } from "./modes.js";
import type { ObjectStore } from "./object-store.js";
import { SpareIndex } from "./spare-index.js";
import { inTemporaryFolder } from "./temporary.js";

export interface Checking {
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
  checking: Checking,
  trees: { from: string; to: string },
  changes: readonly Change[],
): Promise<Change[]> {
  const { root, objects } = checking;
  await objects.flush();
  const sides = [
    convert(checking, trees.from, changes, "before"),
    convert(checking, trees.to, changes, "after"),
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
    const text = (await objects.read(converted.oid)).toString("latin1").replaceAll("\r\n", "\n");
    const isLineEnds = text === (await objects.read(committed.oid)).toString("latin1");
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

async function convert(
  { git, objects }: Checking,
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
    await SpareIndex.of(git.withVariables(objects.asAlternate), tree, (index) =>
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
