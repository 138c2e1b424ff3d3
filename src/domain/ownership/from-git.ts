// Works out what a folder would hold if git had only brought in and taken away what others wrote.
// That much is outside. Whoever was at work owns the difference between that and what is there.
//
//   last snapshot   a  b  MINE     the user's line is not committed
//   git's patch     a -> A         a turn runs `git reset --hard origin/main`
//   expected        A  b  MINE     a -> A is outside
//   the folder      A  b           the turn owns the wiping of MINE, so its removal brings that back

import { byPath, type Change, type FileState, reversed, sameFile } from "../change.js";
import type { LineRange } from "../rebase/conflict.js";
import { diffTexts, type Hunk, linesOf } from "../rebase/histogram.js";
import { mergeLines } from "../rebase/line-merge.js";
import { readLines, type Texts, type Three } from "../rebase/texts.js";
import { linesChanged, shareOf, wordLines } from "./lines.js";

/** A git repository at one moment. */
export interface RepositoryState {
  head: string | null;
  branch: string | null;
  /** The other side of a merge that has stopped at a conflict, and what a pick or a rebase has. */
  merging: string | null;
  picking: string[];
  stashes: string[];
  /** Of the newest branches. Work can come from them with no trace in the history, as in a squash. */
  tips: string[];
  /** The place that HEAD's reflog had reached. */
  mark: string | null;
  /** Git's own folders, and their stats. While those stay the same, so does all else here. */
  folders?: { own: string; common: string };
  stamp: string | null;
}

/** The state of a repository of which no more than its HEAD was stored. */
export function stateAt(head: string | null, branch: string | null): RepositoryState {
  return {
    head,
    branch,
    merging: null,
    picking: [],
    stashes: [],
    tips: [],
    mark: null,
    stamp: null,
  };
}

export interface Patch {
  /**
   * Git is known to have made the patches that `left` or `arrived`. Each of the others counts for a
   * file only if the folder shows it, since `git stash apply` or a squash leaves no other trace.
   */
  source: "left" | "arrived" | "likely" | "stash" | "kept stash" | "branch";
  changes: readonly Change[];
}

export interface Moves {
  /** In the order in which they are tried. */
  patches: Patch[];
  /** What was committed here, in commits that a rebase or a squash has since replaced. */
  rewritten: Change[];
  /** What was stashed here, or committed on a branch that has since been left. Oldest first. */
  away: Change[];
  /** The paths that a sparse checkout keeps out, and HEAD's files if there is such a checkout. */
  hidden: string[];
  committed: Change[];
}

/** The file at a path in the last snapshot, as `before`, and in the folder now. */
export type Compare = (path: string) => Promise<Change>;

/** They must also read the files of git's patches. */
export interface PatchTexts extends Texts {
  /** Gives the ID of the merged notebook, which is that of `like` if the cells are the same. */
  mergeCells(
    path: string,
    texts: Three<string> & { like: string },
  ): Promise<{ oid: string; clean: boolean } | null>;
}

type File = FileState | null;

export class Expected {
  /** Where git's change and another met. There, what the folder holds counts as git's. */
  readonly unsure = new Set<string>();
  readonly #files = new Map<string, File>();
  /** The same files once git had taken work away, and before it brought any in. */
  #between = new Map<string, File>();
  readonly #compare: Compare;
  readonly #texts: PatchTexts;

  constructor(compare: Compare, texts: PatchTexts) {
    this.#compare = compare;
    this.#texts = texts;
  }

  /** What leads from the last snapshot to the expected files. */
  async changes(): Promise<Change[]> {
    const changes: Change[] = [];
    for (const [path, after] of this.#files) {
      const { before } = await this.#compare(path);
      if (!sameFile(before, after)) changes.push({ path, before, after });
    }
    return changes.sort(byPath);
  }

  /**
   * The first half of those changes, if git took work away and then brought some in its place.
   * As one change, a switch of branches could not be told from a colleague's edit of those lines.
   */
  async departures(): Promise<Change[]> {
    const halves: Change[] = [];
    const outcomes = new Set<string>();
    for (const [path, between] of this.#between) {
      const { last, expected } = await this.#sides(path);
      if (sameFile(between, last)) continue;
      halves.push({ path, before: last, after: between });
      outcomes.add(
        sameFile(expected, between) ? "gone" : sameFile(expected, last) ? "back" : "mixed",
      );
    }
    return outcomes.size > 1 || outcomes.has("mixed") ? halves.sort(byPath) : [];
  }

  async follow({ patches, rewritten, hidden, committed }: Moves): Promise<void> {
    const isHidden = new Set(hidden);
    const shown = (...sources: Patch["source"][]) =>
      patches
        .filter(({ source }) => sources.includes(source))
        .map((it) => ({ ...it, changes: it.changes.filter(({ path }) => !isHidden.has(path)) }));

    // What left may have come back since, as when a branch is left and then squashed.
    const returning: Patch[] = [];
    for (const { changes } of shown("left"))
      returning.unshift({ source: "likely", changes: reversed(await this.#apply(changes)) });
    this.#between = new Map(this.#files);
    for (const { changes } of shown("arrived")) await this.#apply(changes);
    for (const patch of [...returning, ...shown("likely", "stash", "kept stash")])
      await this.#apply(await this.#partShown(patch));
    for (const change of rewritten) await this.#takeOut(change);
    // These come last, since a commit that was written here may be a squash of one of them.
    for (const patch of shown("branch")) await this.#apply(await this.#partShown(patch));

    for (const { path, after: inHead } of committed) {
      const { before, after } = await this.#compare(path);
      const hasAppeared = !before && after && after.oid === inHead?.oid;
      if (hasAppeared || (!after && isHidden.has(path))) this.#files.set(path, after);
    }
  }

  /** What the folder would gain from work that has left it, and that the last snapshot did not have. */
  static async newWork(
    away: readonly Change[],
    compare: Compare,
    texts: PatchTexts,
  ): Promise<Change[]> {
    const madeOn = async (side: "before" | "after", changes: readonly Change[]) => {
      const files = new Expected(async (path) => {
        const { [side]: file } = await compare(path);
        return { path, before: file, after: file };
      }, texts);
      for (const change of changes) await files.#apply([change]);
      return files.changes();
    };
    return madeOn("after", await madeOn("before", away));
  }

  async #sides(path: string): Promise<{ last: File; expected: File; folder: File }> {
    const { before, after } = await this.#compare(path);
    const expected = this.#files.get(path);
    return { last: before, expected: expected === undefined ? before : expected, folder: after };
  }

  /** Gives what that has changed in the expected files. */
  async #apply(changes: readonly Change[]): Promise<Change[]> {
    const made: Change[] = [];
    let mayHaveMoved = false;
    // Deletions go first, since lines that a deleted file alone had may have moved with it.
    for (const change of changes.toSorted((a, b) => Number(!b.after) - Number(!a.after))) {
      const { path, before, after } = change;
      const { expected, folder } = await this.#sides(path);
      mayHaveMoved ||= !after && expected !== null && expected.oid !== before?.oid;
      const file =
        mayHaveMoved && !before && folder
          ? this.#inDoubt(change, folder)
          : await this.#merge(change, expected, folder);
      this.#files.set(path, file);
      made.push({ path, before: expected, after: file });
    }
    return made;
  }

  async #merge(change: Change, ours: File, folder: File): Promise<File> {
    const { before, after } = change;
    if (sameFile(before, after) || (ours?.oid === after?.oid && before?.mode === after?.mode))
      return ours;
    if (ours?.oid === after?.oid && before?.oid !== after?.oid) return ours;
    const mode = before?.mode === after?.mode ? ours?.mode : (folder ?? after)?.mode;
    if (ours?.oid === before?.oid && (!after || after.oid === folder?.oid))
      return after && { oid: after.oid, mode: mode ?? after.mode };

    const read = (file: File) => (file ? this.#texts.read(file) : "");
    const [base, mine, theirs, there] = await Promise.all([before, ours, after, folder].map(read));
    if (
      !after ||
      (before && !ours) ||
      base == null ||
      mine == null ||
      theirs == null ||
      there == null
    )
      return this.#inDoubt(change, folder);
    // A mix of the lines of two notebooks is seldom a notebook.
    const byCell = await this.#texts.mergeCells(change.path, {
      base,
      ours: mine,
      theirs,
      like: there,
    });
    if (byCell) {
      return byCell.clean
        ? { oid: byCell.oid, mode: mode ?? after.mode }
        : this.#inDoubt(change, folder);
    }

    // A checkout may give files other line ends than their commits have.
    const isConverted = (mine || there).includes("\r\n") && !(base + theirs).includes("\r\n");
    const asHere = (text: string) => (isConverted ? text.replaceAll("\n", "\r\n") : text);

    let merged = mergeLines(asHere(base), mine, asHere(theirs));
    if (merged !== "unsure" && "regions" in merged) {
      const { regions } = merged;
      const [old, ourLines, folderLines] = [linesOf(base), linesOf(mine), linesOf(there)];
      const resolutions = diffTexts(ourLines, folderLines).filter((hunk) =>
        regions.some(({ ours }) => touches(hunk, ours)),
      );
      const undone = regions.map(({ base, theirs }) => ({
        ...theirs,
        from: base.start,
        to: base.end,
      }));
      if (resolutions.length > 0) this.unsure.add(change.path);
      merged = mergeLines(
        asHere(base),
        withHunks(ourLines, folderLines, resolutions),
        asHere(withHunks(linesOf(theirs), old, undone)),
      );
    }
    if (merged === "unsure" || "regions" in merged) return this.#inDoubt(change, folder);
    return { oid: this.#texts.put(merged.text), mode: mode ?? after.mode };
  }

  #inDoubt({ path, after }: Change, folder: File): File {
    if (folder?.oid !== after?.oid) this.unsure.add(path);
    return folder;
  }

  /** The changes of a patch that git may have made, and whose lines have come to the folder. */
  async #partShown({ source, changes }: Patch): Promise<Change[]> {
    const additions: Change[] = [];
    const deletions: Change[] = [];
    const isLikely = source === "likely" || source === "stash";
    for (const change of changes) {
      const { path, after } = change;
      const { expected, folder } = await this.#sides(path);
      if (sameFile(expected, folder)) continue;
      const had = new Set(wordLines(await readLines(this.#texts, expected)));
      const has = new Set(wordLines(await readLines(this.#texts, folder)));
      const { added, deleted } = await linesChanged(this.#texts, change);
      const fresh = added.filter((line) => !had.has(line));
      const isExact = after?.oid === folder?.oid;
      const share = shareOf(fresh, (line) => has.has(line));

      if (share === 1 || (share > 0.5 && isLikely) || (isExact && !expected))
        additions.push(change);
      else if (share > 0.5) this.#files.set(path, this.#inDoubt(change, folder));
      else if (fresh.length === 0) {
        const going = deleted.filter((line) => had.has(line));
        if (isExact || shareOf(going, (line) => !has.has(line)) === 1) deletions.push(change);
      }
    }
    // Anyone can delete the same lines again, so a commit's deletions count only beside its additions.
    return additions.length > 0 || source.endsWith("stash") ? [...additions, ...deletions] : [];
  }

  /** The hunks of a commit written here are not git's, in whatever commit they have come back. */
  async #takeOut(change: Change): Promise<void> {
    const { path } = change;
    const { last, expected } = await this.#sides(path);
    if (sameFile(last, expected)) return;
    if (expected?.oid === change.after?.oid && last?.oid === change.before?.oid) {
      this.#files.delete(path);
      return;
    }
    const [old, now] = [await readLines(this.#texts, last), await readLines(this.#texts, expected)];
    const from = wordLines(await readLines(this.#texts, change.before));
    const to = wordLines(await readLines(this.#texts, change.after));
    const ownHunks = diffTexts(from, to);
    const deleted = ownHunks.flatMap(({ start, end }) => from.slice(start, end));
    const added = ownHunks.flatMap((hunk) => to.slice(hunk.from, hunk.to));

    const hunks = diffTexts(old, now);
    const others = hunks.filter(({ start, end, from, to }) => {
      const found = [
        ...wordLines(old.slice(start, end)).map((line) => take(deleted, line)),
        ...wordLines(now.slice(from, to)).map((line) => take(added, line)),
      ];
      if (found.includes(true) && found.includes(false)) this.unsure.add(path);
      return found.length === 0 || found.includes(false);
    });
    if (!expected || others.length === hunks.length) return;
    const oid = this.#texts.put(withHunks(old, now, others));
    this.#files.set(path, others.length === 0 ? last : { ...expected, oid });
  }
}

const touches = (a: LineRange, b: LineRange) => a.start <= b.end && b.start <= a.end;

/** The old text with only these hunks of its diff made. */
function withHunks(old: readonly string[], now: readonly string[], hunks: readonly Hunk[]): string {
  let [text, done] = ["", 0];
  for (const { start, end, from, to } of hunks) {
    text += old.slice(done, start).join("") + now.slice(from, to).join("");
    done = end;
  }
  return text + old.slice(done).join("");
}

/** Takes one copy of a line out of a list, and tells whether there was one. */
function take(lines: string[], line: string): boolean {
  const at = lines.indexOf(line);
  if (at !== -1) lines.splice(at, 1);
  return at !== -1;
}
