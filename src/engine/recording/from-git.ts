// Finds what git did to the folder since a plan's last snapshot, in each of its repositories.

import { join } from "node:path";
import { type Change, type FileState, pathsOf } from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import { isLeftOut } from "../../domain/left-out.js";
import { Expected, type Moves, type PatchTexts, stateAt } from "../../domain/ownership/from-git.js";
import { Boundary } from "../../files/boundary.js";
import { Git } from "../../files/git/git.js";
import { isBinary, ObjectStore } from "../../files/git/objects.js";
import { isRegular } from "../../files/modes.js";
import { movesBetween } from "../../files/repository/moves.js";
import type { Root } from "../../store/plans.js";
import type { Engine } from "../engine.js";
import type { FolderSnapshot } from "./queue.js";
import type { Moved } from "./snapshot.js";

export interface FromGit {
  /** They lead from what counts as applied. */
  changes: Change[];
  /** The first half of some of them. */
  departures: Change[];
  /** Work that was stashed, or committed on another branch, meanwhile. It leads from the folder's files. */
  away: Change[];
  /** Where git's changes and others could not be told apart. */
  unsure: string[];
}

export async function changesFromGit(
  { files, location, env }: Engine,
  { applied_tree, last_snapshot }: Root,
  snapshot: FolderSnapshot,
  moved: readonly Moved[],
): Promise<FromGit> {
  const { trees, merger } = files;
  const inFolder = await trees.diff(applied_tree, snapshot.tree);
  // A turn that is under way may have committed its work by the last snapshot, and rebased it since.
  const pending = last_snapshot?.recorded
    ? await trees.diff(last_snapshot.recorded, last_snapshot.tree)
    : [];
  const changes: Change[] = [];
  const departures: Change[] = [];
  const away: Change[] = [];
  const unsure: string[] = [];
  const boundary = new Boundary(location.root);
  const folders = Object.keys(snapshot.repositories ?? {});
  for (const { folder, before = stateAt(null, null), now } of moved) {
    const prefix = folder && `${folder}/`;
    const isHere = (path: string) =>
      path.startsWith(prefix) &&
      !isLeftOut(path, snapshot.left_out) &&
      !boundary.excludes(path) &&
      !folders.some((inner) => inner.length > folder.length && path.startsWith(`${inner}/`));
    const changed = inFolder.filter(({ path }) => isHere(path));
    if (changed.length === 0 && before.head === now.head && before.mark === now.mark) continue;

    const objects = new ObjectStore(now.folders?.common ?? String(location.gitDir), env);
    try {
      const git = Git.ofUser(join(location.root, folder), env);
      const inside = changed.map((it) => ({ ...it, path: it.path.slice(prefix.length) }));
      const moves = within(prefix, await movesBetween(git, before, now, inside), isHere);
      moves.rewritten.push(...pending.filter(({ path }) => isHere(path)));
      const ours = new Set(pending.flatMap(({ before, after }) => [before?.oid, after?.oid]));
      const comparing = (folderTree: string) => async (path: string) => {
        const sides = [applied_tree, folderTree].map((tree) => trees.fileAt(tree, path));
        const [before = null, after = null] = await Promise.all(sides);
        for (const file of [before, after]) if (file) ours.add(file.oid);
        return { path, before, after };
      };
      const texts: PatchTexts = {
        read: (file) =>
          ours.has(file.oid) || files.objects.pending(file.oid)
            ? merger.texts.read(file)
            : readFrom(objects, file),
        put: merger.texts.put,
        mergeCells: merger.mergeCells,
      };
      const elsewhere = await Expected.newWork(moves.away, comparing(snapshot.tree), texts);
      const expected = new Expected(comparing(await trees.patch(snapshot.tree, elsewhere)), texts);
      await expected.follow(moves);
      changes.push(...(await expected.changes()));
      departures.push(...(await expected.departures()));
      away.push(...elsewhere);
      unsure.push(...expected.unsure);
    } catch (error) {
      // The repository has gone or lacks an object by now, so nothing in it can be put down to a turn.
      if (!(error instanceof RegraftError && UNREADABLE.includes(error.code))) throw error;
      changes.push(...changed);
      unsure.push(...pathsOf(changed));
    } finally {
      objects.close();
    }
  }
  return { changes, departures, away, unsure };
}

const UNREADABLE = ["git_failed", "missing_object"];

async function readFrom(objects: ObjectStore, { oid, mode }: FileState): Promise<string | null> {
  const bytes = isRegular(mode) ? await objects.read(oid) : null;
  return !bytes || isBinary(bytes) ? null : bytes.toString("latin1");
}

/** The same moves, with paths from the top of the working folder, and only those that count. */
function within(prefix: string, moves: Moves, counts: (path: string) => boolean): Moves {
  const moved = (changes: readonly Change[]) =>
    changes.map((it) => ({ ...it, path: prefix + it.path })).filter(({ path }) => counts(path));
  return {
    patches: moves.patches.map(({ source, changes }) => ({ source, changes: moved(changes) })),
    rewritten: moved(moves.rewritten),
    away: moved(moves.away),
    hidden: moves.hidden.map((path) => prefix + path),
    committed: moved(moves.committed),
  };
}
