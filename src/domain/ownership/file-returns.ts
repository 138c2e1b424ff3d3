// Follows the lines of one file through their leaving and coming back. `returns.ts` has an example.

import { type FileState, sameFile } from "../change.js";
import { type DecisionRecord, isFromGit, isOutside } from "../decision/decision.js";
import { present } from "../errors.js";
import type { Texts, Version } from "../in-place/history.js";
import { diffTexts, linesOf } from "../rebase/histogram.js";
import { type Line, Weave } from "../rebase/weave.js";
import { hasWord } from "./lines.js";

export type Step = Pick<DecisionRecord, "id" | "kind" | "task" | "changes">;

/** Where a decision's work on the file is now. `by` is the step that took it out of the folder. */
type Standing = "present" | { by: number };

/** How much of a writer's work, which a deleter took away, is back now. 0 stands for too little. */
type ShareBack = (writer: number, deleter: number, now: number) => Promise<number>;

export interface FileTexts extends Pick<Texts, "read"> {
  /** `like` is the version that the text stands in for. */
  write(text: string, like: FileState | null): Promise<string>;
}

/** A file's mode is a line of its own, and so is all of a file that is not text. No text has a NUL. */
export function asLines(file: FileState | null, text: string | null): string {
  return file ? `\0mode ${file.mode}\n${text ?? `\0blob ${file.oid}\n`}` : "";
}

const isMode = ({ text }: Line) => text.startsWith("\0mode ");
const isLive = ({ deleted }: Line) => deleted === Infinity;
const textsOf = (lines: readonly Line[]) => lines.map(({ text }) => text);
const tells = (line: Line) => hasWord(line.text) && !isMode(line);

/** The weave of one file. Its versions are the indexes of the steps. */
export class FileReturns {
  readonly standings = new Map<number, Standing>();
  /** The steps whose lines git has brought back. */
  readonly broughtBack = new Set<number>();
  readonly #shareBack: ShareBack;
  readonly #weave = new Weave(-1);
  readonly #steps: readonly Step[];
  readonly #forgotten: ReadonlySet<number>;
  /** Outside lines that only stood in for others while those were away. They go from all versions. */
  readonly #standIns = new Set<Line>();
  /** Lines that an outside step has written over or moved, which is not the same as taking them back. */
  readonly #reworked = new Set<Line>();
  #isRewritten = false;

  constructor(
    steps: readonly Step[],
    forgotten: ReadonlySet<number>,
    start: string,
    shareBack: ShareBack,
  ) {
    this.#shareBack = shareBack;
    this.#steps = steps;
    this.#forgotten = forgotten;
    this.#weave.apply(this.#weave.diff(start), -1);
  }

  async add(at: number, text: string, isMoved: boolean): Promise<void> {
    const weave = this.#weave;
    if (this.#isOutside(at)) {
      const byGit = isFromGit(present(this.#steps[at], "a step"));
      const known = new Set(textsOf([...weave.all()]));
      const undone = await this.#revive(at, linesOf(text), byGit);
      for (const { start, end, lines } of weave.diff(text)) {
        const isNew = isMoved || lines.some((line) => !known.has(line));
        for (const line of weave.lines.slice(start, end)) {
          if (isNew) this.#reworked.add(line);
          if (!isMoved && (byGit ? this.#isOutside(line.added) : undone.has(line.added)))
            this.#standIns.add(line);
        }
      }
    }
    weave.apply(weave.diff(text), at);
  }

  /**
   * Brings back the lines that a text has again, and gives the steps that had deleted them. For each
   * such step, the text is compared with the file as it would be if that step were undone.
   */
  async #revive(now: number, lines: readonly string[], byGit: boolean): Promise<Set<number>> {
    const weave = this.#weave;
    const all = [...weave.all()];
    const wanted = new Set(lines);
    const mayReturn = ({ text, deleted }: Line) =>
      wanted.has(text) &&
      hasWord(text) &&
      (this.#isOutside(deleted) || this.#forgotten.has(deleted));
    /** For each deleter, how much is back of each writer's work. Where two are alike, the closer wins. */
    const deleters: { at: number; shares: Map<number, number>; best: number }[] = [];
    for (const [at, deleted] of groupedBy(all.filter(mayReturn), "deleted")) {
      const shares = new Map<number, number>();
      for (const writer of groupedBy(deleted, "added").keys())
        shares.set(writer, this.#isOutside(writer) ? 1 : await this.#shareBack(writer, at, now));
      deleters.push({ at, shares, best: Math.max(...shares.values()) });
    }

    const undone = new Set<number>();
    for (const { at, shares } of deleters.sort((a, b) => b.best - a.best || b.at - a.at)) {
      const without = all.filter((it) => it.deleted === at || (isLive(it) && it.added !== at));
      const [kept, found] = [matched(weave.lines, lines), matched(without, lines)];
      const going = new Set(
        weave.lines.flatMap((it) => (tells(it) && !wanted.has(it.text) ? it.added : [])),
      );
      const displaces = (line: Line) =>
        tells(line) &&
        kept.has(line) &&
        !found.has(line) &&
        !this.#isOutside(line.added) &&
        !going.has(line.added);
      const back = runsDeletedBy(without, at).flatMap((run) => {
        const part = run.filter((line) => found.has(line) && shares.get(line.added) !== 0);
        // By hand, a line or two may be the same by chance. What git brings back may have been edited.
        const isBack = byGit ? part.length > run.length / 2 : part.length === run.length;
        return isBack ? part : [];
      });
      const isOnlyMode = back.every(isMode) && without.some((it) => it.deleted === at && tells(it));
      if (isOnlyMode || !back.some(({ text }) => hasWord(text)) || without.some(displaces))
        continue;

      // The lines that this step put in their place go, unless the text has them beside the others.
      const spare = new Set(
        diffTexts(textsOf(without), lines).flatMap((it) => lines.slice(it.from, it.to)),
      );
      const replaced = weave.lines.filter((it) => it.added === at && !spare.has(it.text));
      for (const line of back) {
        line.deleted = Infinity;
        this.#standIns.delete(line);
        this.#reworked.delete(line);
        if (byGit) this.broughtBack.add(line.added);
      }
      if (this.#isOutside(at)) {
        for (const line of replaced) {
          line.deleted = now;
          this.#standIns.add(line);
        }
      }
      weave.renew();
      undone.add(at);
      this.#isRewritten = true;
    }
    return undone;
  }

  /** Judges where each agent's work stands, and takes the lines that never count out of the weave. */
  finish(versions: readonly Version[]): void {
    const all = [...this.#weave.all()];
    const agents = versions.map(({ at }) => at).filter((at) => !this.#isOutside(at));
    const [added, deleted] = [groupedBy(all, "added"), groupedBy(all, "deleted")];
    const copies = new Map(
      all
        .filter((it) => this.#isOutside(it.added) && !this.#standIns.has(it))
        .map((it) => [it.text, it]),
    );

    const stands = (line: Line) => {
      const copy = this.#isOutside(line.deleted) ? undefined : copies.get(line.text);
      return (
        isLive(line) ||
        this.#reworked.has(line) ||
        (copy && isLive(copy) && copy.added > line.deleted)
      );
    };

    /** The steps on whose standing that of a decision depends, where its own lines do not tell. */
    const others = new Map<number, number[]>();
    for (const at of agents) {
      const own = added.get(at) ?? [];
      const removed = deleted.get(at) ?? [];
      const telling =
        [own.filter(tells), removed.filter(tells), own, removed].find((it) => it.length > 0) ?? [];
      if (telling[0]?.added === at) {
        const by = telling.map((line) => line.deleted).filter((it) => this.#isOutside(it));
        if (telling.some(stands)) this.standings.set(at, "present");
        else if (by.length > 0) this.standings.set(at, { by: by.reduce((a, b) => Math.max(a, b)) });
        else
          others.set(
            at,
            telling.map((line) => line.deleted),
          );
        continue;
      }
      const back = telling.map(({ text }) => copies.get(text)?.added ?? -1);
      const writers = telling.map((line) => line.added);
      if (back.length > 0 && back.every((by) => by > at))
        this.standings.set(at, { by: Number(back[0]) });
      else if (writers.some((it) => it === -1 || this.#isOutside(it)))
        this.standings.set(at, "present");
      else others.set(at, writers);
    }
    for (let size = -1; size !== this.standings.size; ) {
      size = this.standings.size;
      for (const [at, steps] of others) {
        const theirs = steps.map((it) => this.standings.get(it));
        const standing = theirs.includes("present") ? "present" : theirs.find(Boolean);
        if (standing) this.standings.set(at, standing);
      }
    }

    for (const line of all) {
      const isForgotten =
        this.#forgotten.has(line.added) &&
        (this.#isOutside(line.deleted) || this.#forgotten.has(line.deleted));
      if (!isForgotten && !this.#standIns.has(line)) continue;
      line.deleted = line.added;
      this.#isRewritten = true;
    }
  }

  /** The versions that now read otherwise. None, unless all are files and the last is as it was. */
  async rewritten(versions: readonly Version[], texts: FileTexts): Promise<Version[]> {
    if (!this.#isRewritten) return [];
    const changed: Version[] = [];
    let before = versions[0]?.before ?? null;
    for (const old of versions) {
      const lines = linesOf(this.#weave.textAt(old.at));
      const modes = lines.filter((line) => line.startsWith("\0mode "));
      const content = lines.filter((line) => !modes.includes(line));
      const blob = content.find((line) => line.startsWith("\0blob "))?.slice(6, -1);
      if (blob !== undefined && content.length > 1) return [];
      const mode = Number(modes[0]?.slice(6) ?? (old.after ?? before)?.mode ?? 0o100644);
      const after =
        lines.length === 0
          ? null
          : { oid: blob ?? (await texts.write(content.join(""), old.after)), mode };
      if (!sameFile(before, old.before) || !sameFile(after, old.after))
        changed.push({ at: old.at, path: old.path, before, after });
      before = after;
    }
    return sameFile(before, versions.at(-1)?.after ?? null) ? changed : [];
  }

  #isOutside(at: number): boolean {
    const step = this.#steps[at];
    return step !== undefined && isOutside(step);
  }
}

/** The lines of a weave that a diff pairs with lines of a text. */
function matched(old: readonly Line[], lines: readonly string[]): Set<Line> {
  const found = new Set(old);
  for (const { start, end } of diffTexts(textsOf(old), lines))
    for (const line of old.slice(start, end)) found.delete(line);
  return found;
}

/** The lines that one step deleted, in groups that had one writer and no other line between them. */
function runsDeletedBy(lines: readonly Line[], at: number): Line[][] {
  const runs: Line[][] = [];
  let inGap = new Map<number, Line[]>();
  for (const line of lines) {
    if (line.deleted !== at) inGap = inGap.size > 0 ? new Map() : inGap;
    else if (inGap.has(line.added)) inGap.get(line.added)?.push(line);
    else {
      const run = [line];
      inGap.set(line.added, run);
      runs.push(run);
    }
  }
  return runs;
}

function groupedBy(lines: readonly Line[], key: "added" | "deleted"): Map<number, Line[]> {
  const groups = new Map<number, Line[]>();
  for (const line of lines) {
    if (!groups.has(line[key])) groups.set(line[key], []);
    groups.get(line[key])?.push(line);
  }
  return groups;
}
