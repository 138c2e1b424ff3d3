import {
  byPath,
  type Change,
  changesBetween,
  type FileState,
  foldersAbove,
  pathsOf,
  sameFile,
} from "./change.js";
import { OldLine } from "./old-line.js";
import {
  type FileSet,
  findAnchors,
  patched,
  type Sides,
  type Surroundings,
  suspectRenames,
} from "./renames.js";

export const CONFLICT = Symbol("conflict");

/** Makes a change on a file that is no longer what the change started from: a three-way merge. */
export type MergeFile = (
  change: Change,
  current: FileState | null,
) => Promise<FileState | null | typeof CONFLICT>;

export interface Clash {
  /** The path whose change does not merge. */
  path: string;
  /** The differing path that is in its way: the same, or a file where it needs a folder. */
  against: string;
}

export type Carried = { changes: readonly Change[] } | { clashes: [Clash, ...Clash[]] };

/** What a merge path by path comes to. */
interface Pass {
  /** The changes to differing paths that merged. */
  moved: Map<string, Change>;
  clashes: Clash[];
}

/**
 * Walks an old line of history while building a new one beside it. It holds only the paths at
 * which the two differ, so changes to any other path cost nothing to carry over. It merges path by
 * path, and asks git only where a rename or an attribute could change the outcome.
 */
export class Divergence {
  /** The new line's file, at each path where the old line has another. */
  readonly files = new Map<string, FileState | null>();
  readonly #merge: MergeFile;
  readonly #surroundings: Surroundings;
  readonly #old: OldLine;

  /**
   * `difference` leads from the old line to the new one. From the start of `surroundings` on,
   * it must be shown every step of the old line, through `drop` or a `carry`.
   */
  constructor(merge: MergeFile, difference: readonly Change[], surroundings: Surroundings) {
    this.#merge = merge;
    this.#surroundings = surroundings;
    this.#old = new OldLine(() => surroundings.list());
    for (const { path, before, after } of difference) {
      this.files.set(path, after);
      this.#old.set(path, before);
    }
  }

  /** The old line makes these changes, and the new one does not. */
  drop(changes: readonly Change[]): void {
    for (const { path, before, after } of changes) {
      const current = this.files.get(path);
      this.#settle(path, current === undefined ? before : current, after);
    }
  }

  /** Both lines make these changes: all of them, or on a clash none. A rename can move one. */
  async carry(changes: readonly Change[]): Promise<Carried> {
    if (this.carryAsTheyAre(changes)) return { changes };
    const pass = await this.#passOver(changes);
    const { moved, clashes } = pass;
    const byGit = this.files.size > 0 && (await this.#askGit(changes, pass));
    if (byGit) return byGit;
    const [first, ...rest] = clashes;
    if (first) return { clashes: [first, ...rest] };

    for (const change of changes) {
      this.#settle(change.path, (moved.get(change.path) ?? change).after, change.after);
    }
    return { changes: moved.size === 0 ? changes : changes.map((c) => moved.get(c.path) ?? c) };
  }

  /**
   * Carries changes that meet no differing path, where neither they nor the new line can hold a
   * rename, and tells whether these were such. Most are, so a long pass is spared most of its pauses.
   */
  carryAsTheyAre(changes: readonly Change[]): boolean {
    let addsFile = false;
    for (const { path, before, after } of changes) {
      if (!after || this.files.has(path)) return false;
      addsFile ||= !before;
    }
    if (addsFile && this.files.size > 0 && !this.#old.hasAll(this.files.keys())) return false;
    for (const { path, after } of changes) this.#old.set(path, after);
    return true;
  }

  async #passOver(changes: readonly Change[]): Promise<Pass> {
    const moved = new Map<string, Change>();
    const clashes: Clash[] = [];
    for (const change of changes) {
      const { path } = change;
      const current = this.files.get(path);
      if (current === undefined) continue;
      const merged = await this.#move(change, current);
      if (merged) moved.set(path, merged);
      else clashes.push({ path, against: path });
    }
    for (const change of changes) {
      const { path, before, after } = moved.get(change.path) ?? change;
      const against = after && !before ? this.#obstacle(path, moved) : undefined;
      if (against !== undefined) clashes.push({ path, against });
    }
    return { moved, clashes };
  }

  /** Null where the pass has the last word. */
  async #askGit(changes: readonly Change[], pass: Pass): Promise<Carried | null> {
    const { moved, clashes } = pass;
    const clashing = new Set(clashes.map(({ path }) => path));
    const isEdit = ({ before, after }: Change) => before && after;
    // A file that all three versions have is no end of a rename.
    const isFinal = (c: Change) => clashing.has(c.path) && isEdit(c) && this.files.get(c.path);
    const final = changes.filter(isFinal);
    if (final.length > 0 && !(await this.#surroundings.unites(await this.#attributesOf(final)))) {
      return null;
    }
    if (clashing.size === 0 && changes.every(isEdit)) return null;

    // Where both sides changed a file and it has been merged, git is shown only the result.
    const merged = changes.flatMap(({ path, after }) => {
      const move = moved.get(path);
      return move && !(sameFile(move.before, after) && sameFile(move.after, after)) ? move : [];
    });
    const done = new Set(pathsOf(merged));
    // Git would then be shown a file and a folder at one path, and silently keep only one.
    if (clashes.some(({ path, against }) => done.has(path) || done.has(against))) return null;
    const ours = this.#old.changesTo(this.files).filter(({ path }) => !done.has(path));
    const theirs = changes.filter(({ path }) => !done.has(path));
    const suspects = [
      ...suspectRenames(ours, theirs).map((s) => ({ ...s, path: s.other, against: s.moved })),
      ...suspectRenames(theirs, ours).map((s) => ({ ...s, path: s.moved, against: s.other })),
    ];
    if (clashing.size + suspects.length === 0) return null;

    const all = await this.#old.all();
    const anchors = findAnchors(all, [...ours, ...theirs, ...merged]);
    const suspect = suspects.find(({ folder }) => folder === undefined || !anchors.has(folder));
    const reason = clashes[0] ?? (suspect && { path: suspect.path, against: suspect.against });
    if (!reason) return null;

    const starts = [
      ...Array.from(anchors.values(), (path) => ({ path, before: all.get(path) ?? null })),
      ...ours,
      ...theirs,
    ].map(({ path, before }) => ({ path, before: null, after: before }));
    const base = patched(new Map(), [...starts, ...merged]);
    const sides = { base, ours: patched(base, ours), theirs: patched(base, theirs) };
    const attributes = await this.#attributesOf([...ours, ...theirs]);
    const result = await this.#surroundings.merge({ ...sides, attributes });
    if ("files" in result) return { changes: this.#adopt(changes, moved, sides, result.files) };
    const [first = reason, ...rest] = clashes.filter(({ path }) => result.conflicts.includes(path));
    return { clashes: [first, ...rest] };
  }

  /** The new line's `.gitattributes` files in the folders above these changes. */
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

  /** Goes on from git's result, and gives the changes as the new line makes them. */
  #adopt(changes: readonly Change[], moved: Pass["moved"], sides: Sides, result: FileSet) {
    const made = new Map(changesBetween(sides.ours, result).map((c) => [c.path, c]));
    for (const change of changes) {
      const { path } = change;
      // Where git agrees with the pass, the pass's change stays, since it knows its original.
      const same = this.files.has(path) ? moved.get(path) : change;
      if (same && sameFile(same.after, result.get(path) ?? null)) made.set(path, same);
    }
    const onOldLine = new Map(changes.map(({ path, after }) => [path, after]));
    for (const path of new Set([...made.keys(), ...onOldLine.keys()])) {
      const old = onOldLine.has(path) ? onOldLine.get(path) : sides.theirs.get(path);
      this.#settle(path, result.get(path) ?? null, old ?? null);
    }
    return [...made.values()].sort(byPath);
  }

  async #move(change: Change, current: FileState | null): Promise<Change | null> {
    const original = change.original ?? { before: change.before, after: change.after };
    let after = await this.#merge({ path: change.path, ...original }, current);
    if (after === CONFLICT && change.original) after = await this.#merge(change, current);
    if (after === CONFLICT) return null;
    const edit = { path: change.path, before: current, after };
    return sameFile(current, original.before) ? edit : { ...edit, original };
  }

  /** A file of the new line that stands above or below a path that is to be added. */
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

  #settle(path: string, onNewLine: FileState | null, onOldLine: FileState | null): void {
    this.#old.set(path, onOldLine);
    if (sameFile(onNewLine, onOldLine)) this.files.delete(path);
    else this.files.set(path, onNewLine);
  }
}
