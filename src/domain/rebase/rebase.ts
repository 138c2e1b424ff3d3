// Replays an old history onto other files, one decision at a time, as `git rebase` does. It keeps
// only the paths at which the two histories differ, so a change to any other path costs nothing.
// It merges path by path, and asks git only where a rename or an attribute could change the outcome.
//
//   old history          call      paths that differ afterwards
//   A edits a.js         skip(A)   a.js
//   B edits b.js         pick(B)   a.js    B is taken as it is
//   C edits a.js below   pick(C)   a.js    C is merged onto the a.js that lacks A's edit
//   D edits A's lines    pick(D)   a.js    a conflict; the caller then skips D as well

import {
  byPath,
  type Change,
  changesBetween,
  type Edit,
  type FileSet,
  type FileState,
  foldersAbove,
  pathsOf,
  sameFile,
} from "../change.js";
import { isProse, type PathTest } from "../paths.js";
import { Conflict, type MergeFile } from "./conflict.js";
import type { LeftProse } from "./prose.js";
import { findAnchors, patched, possibleRenames, type Sides, type TreeMerger } from "./renames.js";
import type { Texts } from "./texts.js";

export type Picked = { changes: readonly Change[] } | { conflicts: [Conflict, ...Conflict[]] };

/** The result of merging path by path. */
interface Pass {
  /** The changes to differing paths that merged. */
  moved: Map<string, Change>;
  conflicts: Conflict[];
}

export class Rebase {
  /** The new history's file, at each path where the old history has another. */
  readonly files = new Map<string, FileState | null>();
  /** The prose that a lenient rebase has left as the old history has it. */
  readonly leftProse: LeftProse[] = [];
  readonly #merge: MergeFile;
  readonly #lenient: Texts | undefined;
  readonly #trees: TreeMerger;
  readonly #old: OldHistory;

  /**
   * `difference` leads from the old history to the new one. From where `trees` starts,
   * every step of the old history must go through `skip` or `pick`. With `lenient`, through which it
   * then reads files, prose and formatting never conflict.
   */
  constructor(merge: MergeFile, difference: readonly Change[], trees: TreeMerger, lenient?: Texts) {
    this.#lenient = lenient;
    this.#merge = merge;
    this.#trees = trees;
    this.#old = new OldHistory(() => trees.list());
    for (const { path, before, after } of difference) {
      this.files.set(path, after);
      this.#old.set(path, before);
    }
  }

  /** The old history makes these changes, and the new one does not. */
  skip(changes: readonly Change[]): void {
    for (const { path, before, after } of changes) {
      const current = this.files.get(path);
      this.#advance(path, current === undefined ? before : current, after);
    }
  }

  /** Both histories make these changes: all of them, or on a conflict none. A rename can move one. */
  async pick(changes: readonly Change[]): Promise<Picked> {
    if (this.pickUnchanged(changes)) return { changes };
    const pass = await this.#passOver(changes);
    const picked = await this.#finish(changes, pass);
    if (!this.#lenient || "changes" in picked) return picked;
    return (await this.#pickLeniently(this.#lenient, changes, pass, picked.conflicts)) ?? picked;
  }

  /** Goes on from a pass, with git's help where that is needed. Git is not shown `hidden` paths. */
  async #finish(changes: readonly Change[], pass: Pass, hidden?: PathTest): Promise<Picked> {
    const { moved, conflicts } = pass;
    const byGit = this.files.size > 0 && (await this.#askGit(changes, pass, hidden));
    if (byGit) return byGit;
    const [first, ...rest] = conflicts;
    if (first) return { conflicts: [first, ...rest] };

    for (const change of changes) {
      this.#advance(change.path, (moved.get(change.path) ?? change).after, change.after);
    }
    return { changes: moved.size === 0 ? changes : changes.map((c) => moved.get(c.path) ?? c) };
  }

  /**
   * Picks changes that meet no differing path, where neither they nor the new history can hold a
   * rename, and tells whether these were such. Most are, and this takes no `await`.
   */
  pickUnchanged(changes: readonly Change[]): boolean {
    let addsFile = false;
    for (const { path, before, after } of changes) {
      if (!after || this.files.has(path)) return false;
      addsFile ||= !before;
    }
    if (addsFile && this.files.size > 0 && !this.#old.hasAll(this.files.keys())) return false;
    for (const { path, after } of changes) this.#old.set(path, after);
    return true;
  }

  /**
   * A second try at changes that git's rule has refused. Prose is set apart, and the rest keeps that
   * rule, except where formatting caused a conflict. Null where neither has any part in it.
   */
  async #pickLeniently(
    texts: Texts,
    changes: readonly Change[],
    pass: Pass,
    refused: readonly Conflict[],
  ): Promise<Picked | null> {
    const [{ rebaseProse }, { resolveFormatting }] = await Promise.all([
      import("./prose.js"),
      import("./past-formatting.js"),
    ]);
    // No rule puts a file where a folder is.
    const blocked = new Set(
      pass.conflicts.map(({ path }) => path).filter((path) => this.#obstacle(path, pass.moved)),
    );
    const prose = await rebaseProse(
      texts,
      changes.filter(({ path }) => !blocked.has(path)),
      this.#old.changesTo(this.files),
      pass.moved,
    );
    const code = changes.filter(({ path }) => !prose.files.has(path));
    const moved = new Map([...pass.moved].filter(([path]) => !prose.files.has(path)));
    const conflicts: Conflict[] = [];
    for (const conflict of pass.conflicts) {
      const change = code.find(({ path }) => path === conflict.path);
      if (!change) continue;
      const current = this.files.get(change.path) ?? null;
      const after = blocked.has(change.path)
        ? conflict
        : await resolveFormatting(texts, change, current, conflict);
      if (after instanceof Conflict) conflicts.push(after);
      else moved.set(change.path, movedOnto(change, current, after));
    }
    const hasProse = prose.files.size > 0 || refused.some(({ against }) => isProse(against));
    if (!hasProse && conflicts.length === pass.conflicts.length) return null;

    const isHidden = (path: string) =>
      prose.files.has(path) || (isProse(path) && blocked.size === 0);
    const picked = await this.#finish(code, { moved, conflicts }, isHidden);
    if ("conflicts" in picked) return picked;

    const made = [...picked.changes];
    for (const [path, after] of prose.files) {
      const change = changes.find((it) => it.path === path);
      const current = this.files.get(path);
      if (!change) made.push({ path, before: current ?? null, after });
      else if (current === undefined && sameFile(after, change.after)) made.push(change);
      else made.push(movedOnto(change, current === undefined ? change.before : current, after));
      this.#advance(path, after, change?.after ?? null);
    }
    this.leftProse.push(...prose.left);
    return { changes: made.sort(byPath) };
  }

  async #passOver(changes: readonly Change[]): Promise<Pass> {
    const moved = new Map<string, Change>();
    const conflicts: Conflict[] = [];
    for (const change of changes) {
      const { path } = change;
      const current = this.files.get(path);
      if (current === undefined) continue;
      const merged = await this.#move(change, current);
      if (merged instanceof Conflict) conflicts.push(merged);
      else moved.set(path, merged);
    }
    for (const change of changes) {
      const { path, before, after } = moved.get(change.path) ?? change;
      const against = after && !before ? this.#obstacle(path, moved) : undefined;
      if (against !== undefined) conflicts.push(new Conflict(path, [], against));
    }
    return { moved, conflicts };
  }

  /** Null where git could not come to another result than the pass did. */
  async #askGit(changes: readonly Change[], pass: Pass, hidden?: PathTest): Promise<Picked | null> {
    const { moved, conflicts } = pass;
    const conflicting = new Set(conflicts.map(({ path }) => path));
    const isEdit = ({ before, after }: Change) => before && after;
    // A file that all three versions have is no end of a rename.
    const isFinal = (c: Change) => conflicting.has(c.path) && isEdit(c) && this.files.get(c.path);
    const final = changes.filter(isFinal);
    if (final.length > 0 && !(await this.#trees.hasUnionDriver(await this.#attributesOf(final)))) {
      return null;
    }
    if (conflicting.size === 0 && changes.every(isEdit)) return null;

    // Where both sides changed a file and it has been merged, git is shown only the result.
    const merged = changes.flatMap(({ path, after }) => {
      const move = moved.get(path);
      return move && !(sameFile(move.before, after) && sameFile(move.after, after)) ? move : [];
    });
    const done = new Set(pathsOf(merged));
    // Git would then be shown a file and a folder at one path, and silently keep only one.
    if (conflicts.some(({ path, against }) => done.has(path) || done.has(against))) return null;
    const ours = this.#old
      .changesTo(this.files)
      .filter(({ path }) => !done.has(path) && !hidden?.(path));
    const theirs = changes.filter(({ path }) => !done.has(path));
    const suspects = [
      ...possibleRenames(ours, theirs).map((s) => ({ ...s, path: s.other, against: s.moved })),
      ...possibleRenames(theirs, ours).map((s) => ({ ...s, path: s.moved, against: s.other })),
    ];
    if (conflicting.size + suspects.length === 0) return null;

    const all = await this.#old.all();
    const anchors = findAnchors(all, [...ours, ...theirs, ...merged]);
    const suspect = suspects.find(({ folder }) => folder === undefined || !anchors.has(folder));
    const reason = conflicts[0] ?? (suspect && new Conflict(suspect.path, [], suspect.against));
    if (!reason) return null;

    const starts = [
      ...Array.from(anchors.values(), (path) => ({ path, before: all.get(path) ?? null })),
      ...ours,
      ...theirs,
    ].map(({ path, before }) => ({ path, before: null, after: before }));
    const base = patched(new Map(), [...starts, ...merged]);
    const sides = { base, ours: patched(base, ours), theirs: patched(base, theirs) };
    const attributes = await this.#attributesOf([...ours, ...theirs]);
    const result = await this.#trees.merge({ ...sides, attributes });
    if ("files" in result) return { changes: this.#adopt(changes, moved, sides, result.files) };
    const [first = reason, ...rest] = conflicts.filter(({ path }) =>
      result.conflicts.includes(path),
    );
    return { conflicts: [first, ...rest] };
  }

  /** The new history's `.gitattributes` files in the folders above these changes. */
  async #attributesOf(changes: readonly Change[]): Promise<FileSet> {
    const all = await this.#old.all();
    const above = new Set(pathsOf(changes).flatMap(foldersAbove));
    const paths = [".gitattributes", ...Array.from(above, (folder) => `${folder}/.gitattributes`)];
    return new Map(
      paths.flatMap((path) => {
        const file = (this.files.has(path) ? this.files : all).get(path);
        return file ? [[path, file] as const] : [];
      }),
    );
  }

  /** Goes on from git's result, and gives the changes as the new history makes them. */
  #adopt(changes: readonly Change[], moved: Pass["moved"], sides: Sides, result: FileSet) {
    const made = new Map(changesBetween(sides.ours, result).map((c) => [c.path, c]));
    for (const change of changes) {
      const { path } = change;
      // Where git agrees with the pass, the pass's change stays, since it knows its original.
      const same = this.files.has(path) ? moved.get(path) : change;
      if (same && sameFile(same.after, result.get(path) ?? null)) made.set(path, same);
    }
    const inOld = new Map(changes.map(({ path, after }) => [path, after]));
    for (const path of new Set([...made.keys(), ...inOld.keys()])) {
      const old = inOld.has(path) ? inOld.get(path) : sides.theirs.get(path);
      this.#advance(path, result.get(path) ?? null, old ?? null);
    }
    return [...made.values()].sort(byPath);
  }

  async #move(change: Change, current: FileState | null): Promise<Change | Conflict> {
    let after = await this.#merge({ path: change.path, ...originalOf(change) }, current);
    if (after instanceof Conflict && change.original) after = await this.#merge(change, current);
    return after instanceof Conflict ? after : movedOnto(change, current, after);
  }

  /** A file of the new history that stands above or below a path that is to be added. */
  #obstacle(path: string, moved: ReadonlyMap<string, Change>): string | undefined {
    const stays = (other: string) =>
      moved.has(other) ? moved.get(other)?.after : this.files.get(other);
    const above = foldersAbove(path).find(stays);
    if (above !== undefined) return above;
    const prefix = `${path}/`;
    for (const other of this.files.keys()) {
      if (other.startsWith(prefix) && stays(other)) return other;
    }
    return undefined;
  }

  #advance(path: string, inNew: FileState | null, inOld: FileState | null): void {
    this.#old.set(path, inOld);
    if (sameFile(inNew, inOld)) this.files.delete(path);
    else this.files.set(path, inNew);
  }
}

function originalOf({ before, after, original }: Change): Edit {
  return original ?? { before, after };
}

/** A change as it is made on other contents. */
function movedOnto(change: Change, before: FileState | null, after: FileState | null): Change {
  const [edit, original] = [{ path: change.path, before, after }, originalOf(change)];
  return sameFile(before, original.before) ? edit : { ...edit, original };
}

/** The files of the old history as it is replayed. They are listed only if someone asks for all. */
class OldHistory {
  readonly #list: () => Promise<Map<string, FileState>>;
  readonly #known = new Map<string, FileState | null>();
  #all: Map<string, FileState> | undefined;

  /** `list` gives the files at its start. */
  constructor(list: () => Promise<Map<string, FileState>>) {
    this.#list = list;
  }

  set(path: string, file: FileState | null): void {
    this.#known.set(path, file);
    if (file) this.#all?.set(path, file);
    else this.#all?.delete(path);
  }

  /** Whether it has a file at each of these paths, which have been set. */
  hasAll(paths: Iterable<string>): boolean {
    for (const path of paths) if (!this.#known.get(path)) return false;
    return true;
  }

  /** What leads from these to these files, each at a path that has been set. */
  changesTo(files: ReadonlyMap<string, FileState | null>): Change[] {
    return Array.from(files, ([path, after]) => {
      return { path, before: this.#known.get(path) ?? null, after };
    });
  }

  async all(): Promise<ReadonlyMap<string, FileState>> {
    if (!this.#all) {
      this.#all = await this.#list();
      for (const [path, file] of this.#known) this.set(path, file);
    }
    return this.#all;
  }
}
