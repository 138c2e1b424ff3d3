// Lines that leave the folder and come back keep their owner. A plan records what happened, so a
// stash and its pop are two outside decisions. This reads the history of a file again as if such
// lines had never left, and tells whose work has left and not come back.
//
//                as recorded    as read here
//   turn T       a T            a T
//   a stash      a              a T
//   turn U       U a            U a T
//   its pop      U a T          U a T       so a removal of T takes its line out

import { byPath, type Change, sameFile } from "../change.js";
import { isFromGit, isOutside } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { present } from "../errors.js";
import {
  type CellTexts,
  findRenames,
  readEach,
  type Texts,
  type Version,
} from "../in-place/history.js";
import { isNotebookPath } from "../paths.js";
import { readLines } from "../rebase/texts.js";
import { asLines, FileReturns, type FileTexts, type Step } from "./file-returns.js";
import { linesChanged, shareOf, wordLines } from "./lines.js";

/** Below this, the lines that two pieces of work have in common are taken for chance. */
const LEAST_SHARE = 0.7;

export class Returns {
  readonly #steps: readonly Step[];
  readonly #texts: Texts;
  /** Of each path that an outside step has changed after an agent, from that agent's change on. */
  readonly #versions = new Map<string, Version[]>();
  readonly #read = new Map<string, Promise<FileReturns>>();
  readonly #shares = new Map<string, number>();
  /** The notebook that was read last. No more are kept, since each holds all of its versions. */
  #notebook: { path: string; cells: CellTexts | null } | undefined;

  /** `steps` are live, and in order. */
  constructor(steps: readonly Step[], texts: Texts) {
    this.#steps = steps;
    this.#texts = texts;
    const all = new Map<string, Version[]>();
    for (const [at, step] of steps.entries()) {
      for (const change of step.changes) {
        if (!all.has(change.path) && !isOutside(step)) all.set(change.path, []);
        const versions = all.get(change.path);
        versions?.push({ ...change, at });
        if (versions && isOutside(step)) this.#versions.set(change.path, versions);
      }
    }
  }

  /** Whether any file of an agent's has been changed from outside. If not, there is nothing to do. */
  get hasOutsideEdits(): boolean {
    return this.#versions.size > 0;
  }

  /** Each decision that has no work left in the folder, with the outside step that took it out. */
  async takenBack(): Promise<Map<string, Step>> {
    const taken = new Map<string, Step>();
    const isShared = ({ path }: Change) => this.#versions.has(path);
    for (const [at, step] of this.#steps.entries()) {
      if (isOutside(step) || !step.changes.every(isShared)) continue;
      let by = -1;
      for (const { path } of step.changes) {
        const standing = (await this.#of(path)).standings.get(at);
        if (standing === "present") by = Infinity;
        else if (standing) by = Math.max(by, standing.by);
        if (by === Infinity) break;
      }
      const taker = this.#steps[by];
      if (taker) taken.set(step.id, taker);
    }
    return taken;
  }

  /**
   * The files in which some steps' work is away, and those whose deletions may never have reached
   * this branch: git has brought the steps' other work back, and has not touched these.
   */
  async gapsOf(ids: ReadonlySet<string>): Promise<{ away: string[]; unseen: string[] }> {
    const away = new Set<string>();
    const unseen = new Set<string>();
    let hasTravelled = false;
    for (const [at, { id, changes }] of this.#steps.entries()) {
      for (const change of ids.has(id) ? changes : []) {
        const { path, before } = change;
        if (
          !this.#versions
            .get(path)
            ?.some((it) => it.at > at && isOutside(present(this.#steps[it.at], "a step")))
        ) {
          if (before && (await linesChanged(this.#texts, change)).deleted.length > 0)
            unseen.add(path);
          continue;
        }
        const { standings, broughtBack } = await this.#of(path);
        const standing = standings.get(at);
        if (typeof standing === "object" && isFromGit(present(this.#steps[standing.by], "a step")))
          away.add(path);
        hasTravelled ||= broughtBack.has(at);
      }
    }
    return { away: [...away], unseen: hasTravelled ? [...unseen] : [] };
  }

  /**
   * The new changes of each step that has any, at all paths or `only` some. At the `forgetting` paths,
   * work that has left is also read as never done, so it can no longer keep its owner if it returns.
   */
  async changes(
    forgetting: ReadonlySet<string>,
    only: Iterable<string> = this.#versions.keys(),
  ): Promise<Map<string, Change[]>> {
    const changed = new Map<string, Change[]>();
    for (const path of only) {
      const versions = this.#versions.get(path);
      if (!versions) continue;
      let file = await this.#of(path);
      const gone = [...file.standings].filter(([, it]) => typeof it === "object").map(([at]) => at);
      if (forgetting.has(path) && gone.length > 0)
        file = await this.#weave(versions, new Set(gone));
      for (const { at, ...change } of await file.rewritten(
        versions,
        await this.#textsFor(versions),
      )) {
        const { id, changes } = present(this.#steps[at], "a step");
        const others = (changed.get(id) ?? changes).filter((other) => other.path !== path);
        changed.set(id, sameFile(change.before, change.after) ? others : [...others, change]);
      }
    }
    for (const changes of changed.values()) changes.sort(byPath);
    return changed;
  }

  #of(path: string): Promise<FileReturns> {
    const file = this.#read.get(path) ?? this.#weave(present(this.#versions.get(path), path));
    this.#read.set(path, file);
    return file;
  }

  async #weave(versions: readonly Version[], forgotten = new Set<number>()): Promise<FileReturns> {
    const { path, before } = present(versions[0], "a version");
    const texts = await this.#textsFor(versions);
    const start = asLines(before, before && (await texts.read(before)));
    const file = new FileReturns(this.#steps, forgotten, start, (...steps) =>
      this.#shareBack(...steps),
    );
    for await (const [{ at, after }, text] of readEach(versions, (it) => it.after, texts))
      await file.add(at, asLines(after, text), !after && (await this.#isMoved(path, at)));
    file.finish(versions);
    return file;
  }

  /**
   * Of the new lines of one step that a second took away, in all files, the share that is back after
   * a third. It is 0 where that is too little, since a colleague may well add the same import.
   */
  async #shareBack(writer: number, deleter: number, now: number): Promise<number> {
    const key = `${writer} ${deleter} ${now}`;
    const known = this.#shares.get(key);
    if (known !== undefined) return known;
    const back: boolean[] = [];
    for (const change of this.#steps[writer]?.changes ?? []) {
      const versions = this.#versions.get(change.path) ?? [];
      const deletion = versions.find(({ at }) => at === deleter);
      if (!deletion) continue;
      const texts = await this.#textsFor(versions);
      const gone = new Set((await linesChanged(texts, deletion)).deleted);
      const has = new Set(
        wordLines(await readLines(texts, versions.findLast(({ at }) => at <= now)?.after ?? null)),
      );
      for (const line of (await linesChanged(texts, change)).added)
        if (gone.has(line)) back.push(has.has(line));
    }
    const share = back.length === 0 ? 1 : shareOf(back, Boolean);
    this.#shares.set(key, share < LEAST_SHARE ? 0 : share);
    return share < LEAST_SHARE ? 0 : share;
  }

  /** A notebook is followed by the lines of its cells, since a mix of its JSON's lines is not valid. */
  async #textsFor(versions: readonly Version[]): Promise<FileTexts> {
    const { path, before } = present(versions[0], "a version");
    if (!isNotebookPath(path)) return this.#texts;
    const files = [before, ...versions.map(({ after }) => after)].filter((it) => it !== null);
    if (this.#notebook?.path !== path)
      this.#notebook = { path, cells: await this.#texts.notebooks.asCells(path, files) };
    const { cells } = this.#notebook;
    if (!cells) return this.#texts;
    return {
      read: async (file) => cells.read(file),
      write: async (text, like) => cells.write(text, like ?? present(files.at(-1), "a notebook")),
    };
  }

  /** Whether an outside step renamed a file, and not just back to a name that an agent took from it. */
  async #isMoved(path: string, at: number): Promise<boolean> {
    const step = present(this.#steps[at], "a step");
    if (!isOutside(step)) return false;
    const related = step.changes.filter((it) =>
      it.after ? !it.before && !this.#versions.has(it.path) : it.path === path,
    );
    return (await findRenames(related, this.#texts)).size > 0;
  }
}

/** Adds each turn that changed files only through its parts, if all of those are taken back. */
export function withWholeTurns(graph: DecisionGraph, taken: Map<string, Step>): Map<string, Step> {
  const whole = new Map<string | null, Step | null>();
  for (const { id, changes } of taken.size > 0 ? graph.live() : []) {
    if (changes.length === 0) continue;
    for (const above of [
      ...graph
        .ancestors(id)
        .slice(1)
        .map((it) => it.id),
      id,
    ])
      if (whole.get(above) !== null) whole.set(above, taken.get(id) ?? null);
  }
  for (const [id, by] of whole) if (id && by) taken.set(id, by);
  return taken;
}
