// Finds where in a plan's history a committed file stands, by its content alone. A commit may hold
// a part of a turn, or a teammate's lines that the plan saw only later, so the nearest version counts.

import { type Change, type FileState, sameFile } from "../change.js";
import { hasWord } from "../ownership/lines.js";
import { readLines, type Texts } from "../rebase/texts.js";

/** Who made a change: an agent or an imported commit, the user by hand, or git. */
export type Maker = "agent" | "user" | "git";

/** The changes that stand at one position of a plan. */
export interface Step {
  position: number;
  maker: Maker;
  changes: readonly Change[];
}

/** A file as one step left it, before or after any correction. */
export interface Version {
  file: FileState | null;
  position: number;
  maker: Maker;
  previous: Version | null;
}

/** The positions of the commit that a plan started from, and of the work that was uncommitted then. */
export const COMMITTED = -1;
export const UNCOMMITTED = 0;

type Counts = ReadonlyMap<string, number>;

export class FileVersions {
  readonly first: Version;
  readonly #all: Version[];
  readonly #texts: Texts;
  readonly #counts = new Map<string, Promise<Counts>>();
  #agentLines: Promise<Set<string>> | undefined;

  constructor(committed: FileState | null, texts: Texts) {
    this.first = { file: committed, position: COMMITTED, maker: "git", previous: null };
    this.#all = [this.first];
    this.#texts = texts;
  }

  /** Adds a version, unless the history before another correction had it too. */
  add(version: Version): Version {
    const { position, file } = version;
    const known = this.#all.find((it) => it.position === position && sameFile(it.file, file));
    if (!known) this.#all.push(version);
    return known ?? version;
  }

  /** The versions that have exactly these bytes, oldest first. */
  equalTo(file: FileState | null): Version[] {
    const same = this.#all.filter((it) => sameFile(it.file, file));
    return inOrder(same.length > 0 ? same : this.#all.filter((it) => it.file?.oid === file?.oid));
  }

  /**
   * The versions that are most like a file, oldest first. First they must have the agents' lines
   * that the file has gained `since` another, then be nearest in agents' lines, and then in all.
   */
  async nearest(file: FileState | null, since = file): Promise<Version[]> {
    const equal = this.equalTo(file);
    if (equal.length > 0) return equal;
    this.#agentLines ??= this.#findAgentLines();
    const agents = await this.#agentLines;
    const [own, had] = [await this.#countsOf(file), await this.#countsOf(since)];
    const gained = [...own.keys()].filter((line) => agents.has(line) && !had.has(line));

    let best: { score: number[]; versions: Version[] } = { score: [Infinity], versions: [] };
    for (const version of this.#all) {
      const its = await this.#countsOf(version.file);
      const differing = linesThatDiffer(own, its);
      const score = [
        gained.filter((line) => !its.has(line)).length,
        differing.filter((line) => agents.has(line)).length,
        differing.length,
      ];
      const order = score.map((it, at) => it - (best.score[at] ?? 0)).find((it) => it !== 0) ?? 0;
      if (order < 0) best = { score, versions: [version] };
      else if (order === 0) best.versions.push(version);
    }
    return inOrder(best.versions);
  }

  /** The lines that an agent has added to the file or deleted from it. */
  async #findAgentLines(): Promise<Set<string>> {
    const lines = new Set<string>();
    for (const { maker, file, previous } of this.#all) {
      if (maker !== "agent") continue;
      const before = await this.#countsOf(previous?.file ?? null);
      for (const line of linesThatDiffer(before, await this.#countsOf(file)))
        if (hasWord(line)) lines.add(line);
    }
    return lines;
  }

  #countsOf(file: FileState | null): Promise<Counts> {
    const key = file?.oid ?? "";
    const counts = this.#counts.get(key) ?? readLines(this.#texts, file).then(countLines);
    this.#counts.set(key, counts);
    return counts;
  }
}

const inOrder = (versions: Version[]) => versions.sort((a, b) => a.position - b.position);

function countLines(lines: readonly string[]): Counts {
  const counts = new Map<string, number>();
  for (const line of lines.map((it) => it.trimEnd())) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** The lines that one text has more often than the other. */
function linesThatDiffer(a: Counts, b: Counts): string[] {
  const differing: string[] = [];
  for (const [line, count] of a) if (b.get(line) !== count) differing.push(line);
  for (const line of b.keys()) if (!a.has(line)) differing.push(line);
  return differing;
}

/** The versions of each path, from the plan's steps as they stood before each correction, and now. */
export function versionsOf(
  committed: ReadonlyMap<string, FileState | null>,
  histories: readonly (readonly Step[])[],
  texts: Texts,
): Map<string, FileVersions> {
  const files = new Map(
    Array.from(committed, ([path, file]) => [path, new FileVersions(file, texts)]),
  );
  for (const steps of histories) {
    const newest = new Map<string, Version>();
    for (const { position, maker, changes } of steps) {
      for (const { path, after: file } of changes) {
        const versions = files.get(path);
        if (!versions) continue;
        const previous = newest.get(path) ?? versions.first;
        newest.set(path, versions.add({ file, position, maker, previous }));
      }
    }
  }
  return files;
}
