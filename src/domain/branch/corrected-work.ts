// Gives a commit's files as they would be had the plan's corrections been its first choices.
//
//   the commit's file  ──nearest──▶  a version in the plan, at position p
//   the result = the commit's file + (the plan's file at p today − that version) + late changes
//
// A file that no correction changed stays exactly as it was committed.

import { type Change, type FileState, sameFile } from "../change.js";
import { present } from "../errors.js";
import { Conflict, type MergeFile } from "../rebase/conflict.js";
import { readLines, type Texts } from "../rebase/texts.js";
import { type Fitted, fitChange } from "./hunks.js";
import type { LateChange } from "./late-changes.js";
import { type FileVersions, type Step, UNCOMMITTED, type Version, versionsOf } from "./versions.js";

/** The files at the plan's paths. Null stands for no file. */
export type Files = ReadonlyMap<string, FileState | null>;

/** How much of the plan's work a commit holds. */
export interface Standing {
  files: Files;
  versions: ReadonlyMap<string, Version>;
  /** The positions whose work is in it. */
  held: ReadonlySet<number>;
  /** The highest of them. */
  reach: number;
}

export interface WorkParts {
  /** The files of the commit that the plan started from. */
  committed: Files;
  /** The steps before each correction, undo and redo, and those of today. */
  earlier: readonly (readonly Step[])[];
  steps: readonly Step[];
  late: readonly LateChange[];
  /** The paths that a correction, an undo or a redo has changed. */
  corrected: ReadonlySet<string>;
  /** If the folder never had the plan's work, a file that only resembles it does so by chance. */
  wasApplied: boolean;
  texts: Texts;
  merge: MergeFile;
}

export class CorrectedWork {
  readonly #parts: WorkParts;
  readonly #versions: ReadonlyMap<string, FileVersions>;
  readonly #today = new Map<string, { position: number; file: FileState | null }[]>();
  /** The positions at which a file has ever changed. */
  readonly #changing: ReadonlySet<number>;

  constructor(parts: WorkParts) {
    const { committed, earlier, steps, texts } = parts;
    const all = [...earlier, steps];
    this.#parts = parts;
    this.#versions = versionsOf(committed, all, texts);
    this.#changing = new Set(
      all.flat().flatMap((it) => (it.changes.length > 0 ? it.position : [])),
    );
    for (const path of committed.keys()) this.#today.set(path, []);
    for (const { position, changes } of steps)
      for (const { path, after } of changes) this.#today.get(path)?.push({ position, file: after });
  }

  /** Whether an agent's work is in these files. */
  async isIn(files: Files): Promise<boolean> {
    for (const [path, versions] of this.#versions) {
      const [nearest] = await this.#nearest(versions, files.get(path) ?? null, versions.first.file);
      if (nearest && hasAgentsWork(nearest)) return true;
    }
    return false;
  }

  /**
   * Where a commit stands, given its parent's standing. `position` is known for an imported commit.
   * The lines that a merge brings are others', so they say nothing of how far it has come.
   */
  async standingOf(
    files: Files,
    parent?: Standing,
    { position = UNCOMMITTED, isMerge = false } = {},
  ): Promise<Standing> {
    const versions = new Map(parent?.versions);
    const held = new Set(parent?.held);
    let reach = Math.max(parent?.reach ?? UNCOMMITTED, position);
    const take = (path: string, version: Version) => {
      versions.set(path, version);
      if (version.maker !== "git") reach = Math.max(reach, version.position);
      for (let it: Version | null = version; it; it = it.previous) held.add(it.position);
    };

    for (const [path, all] of this.#versions) {
      const [file, was] = [files.get(path) ?? null, parent?.files.get(path)];
      if (was !== undefined && sameFile(file, was)) continue;
      const nearest = await this.#nearest(all, file, isMerge ? file : was);
      const last = versions.get(path) ?? all.first;
      const next = nearest.find((it) => it.position >= last.position) ?? nearest.at(-1);
      take(path, nearest.includes(last) ? last : present(next, `a version of ${path}`));
    }
    // Turns that changed a file and changed it back have left no trace in it.
    for (const [path, version] of versions) {
      const same = this.#versions.get(path)?.equalTo(version.file);
      const later = same?.findLast((it) => it.maker !== "git" && it.position <= reach);
      if (later && later.position > version.position) take(path, later);
    }
    return { files, versions, held, reach };
  }

  async #nearest(versions: FileVersions, file: FileState | null, since = file) {
    if (this.#parts.wasApplied) return versions.nearest(file, since);
    const equal = versions.equalTo(file);
    return equal.length > 0 ? equal : [versions.first];
  }

  /** Whether a commit holds work of an agent's that its parent does not. */
  addsWork({ versions }: Standing, parent: Standing): boolean {
    return [...versions].some(([path, version]) =>
      hasAgentsWork(version, parent.versions.get(path)?.position),
    );
  }

  /** Whether a commit holds the decision at a position. One that changed no file goes by the order. */
  holds({ held, reach }: Standing, position: number): boolean {
    return this.#changing.has(position) ? held.has(position) : position <= reach;
  }

  /** A commit's files, corrected, and the paths in which its own lines clash with a correction. */
  async correct(standing: Standing): Promise<{ files: Files; clashes: string[] }> {
    const files = new Map(standing.files);
    const clashes: string[] = [];
    const isDue = ({ belongsAt }: LateChange) => this.holds(standing, belongsAt);
    for (const [path, version] of standing.versions) {
      if (!this.#parts.corrected.has(path)) continue;
      const planned = await this.#planned(path, version.position, isDue);
      const change = { path, before: version.file, after: planned.file };
      const fitted = await this.fit(change, files.get(path) ?? null);
      files.set(path, fitted.file);
      if (planned.clashes || fitted.clashes) clashes.push(path);
    }
    return { files, clashes };
  }

  /** The plan's file at a position today, with the late changes that are due and that fit on it. */
  async fileAt(
    path: string,
    position: number,
    isDue: (change: LateChange) => boolean = () => false,
  ): Promise<FileState | null> {
    return (await this.#planned(path, position, isDue)).file;
  }

  async #planned(
    path: string,
    position: number,
    isDue: (change: LateChange) => boolean,
  ): Promise<Fitted> {
    const { committed, late, texts } = this.#parts;
    const version = this.#today.get(path)?.findLast((it) => it.position <= position);
    let file = version ? version.file : (committed.get(path) ?? null);
    let clashes = false;
    for (const change of late) {
      if (change.path !== path || change.position <= position || !isDue(change)) continue;
      const fitted = await (change.isEdit
        ? fitChange(texts, change, file, "earlier")
        : this.fit(change, file));
      // A decision's change is made whole or not yet.
      if (change.isEdit || !fitted.clashes) file = fitted.file;
      clashes ||= change.isEdit && fitted.clashes;
    }
    return { file, clashes };
  }

  /**
   * A commit's file with all of the plan's work merged in. If it `isDirty` and holds only a part of
   * a step, the rest of that step is still to be committed, and was not turned down.
   */
  async finished({ files, versions }: Standing, path: string, isDirty: boolean) {
    const { texts, merge } = this.#parts;
    const [file, version] = [files.get(path) ?? null, present(versions.get(path), path)];
    const after = await this.fileAt(path, Infinity);
    if (isDirty && file && version.previous) {
      const sides = [version.previous.file, version.file].map((it) => readLines(texts, it));
      const known = new Set((await Promise.all(sides)).flat());
      const lines = await readLines(texts, file);
      if (lines.length > 0 && lines.every((line) => known.has(line))) return after;
    }
    return merge({ path, before: version.file, after }, file);
  }

  /** Makes a change on a file that it did not start from: by a merge, or else hunk by hunk. */
  async fit(change: Change, file: FileState | null): Promise<Fitted> {
    const merged = await this.#parts.merge(change, file);
    if (merged instanceof Conflict) return fitChange(this.#parts.texts, change, file, "near");
    return { file: merged, clashes: false };
  }

  /** A file with a change merged in, or as it is where that conflicts. */
  async merged(change: Change, file: FileState | null): Promise<FileState | null> {
    const merged = await this.#parts.merge(change, file);
    return merged instanceof Conflict ? file : merged;
  }

  /** Whether a file has a change in it already. */
  async has(file: FileState | null, change: Change): Promise<boolean> {
    const merged = await this.#parts.merge(change, file);
    return !(merged instanceof Conflict) && sameFile(merged, file);
  }
}

/** Whether an agent made this version, or one that it builds on, after some position. */
function hasAgentsWork(version: Version, after = UNCOMMITTED): boolean {
  for (let it: Version | null = version; it && it.position > after; it = it.previous)
    if (it.maker === "agent") return true;
  return false;
}
