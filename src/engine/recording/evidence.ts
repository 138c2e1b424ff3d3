// What the reports of the open turns prove about each changed file.
//
// While a turn runs, the user mostly keeps out of its way. Once it is interrupted, or waits for a
// subagent, the user takes over. Such a turn owns a file only as far as its reports go:
//
//     the turn writes a.txt      "1\n"        a copy is kept
//     Esc, and a hand edit       "1\n2\n"     the turn owns "1\n", and "2\n" is outside

import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { type Change, type FileState, sameFile } from "../../domain/change.js";
import { ranCommandAt } from "../../domain/recording.js";
import { onDisk } from "../../files/disk.js";
import type { RecorderState } from "../../store/recorders.js";
import { unlessMissing } from "../../system/errno.js";
import type { Engine } from "../engine.js";
import { type ActiveConversation, isAtWork, keyOf, openTurns } from "./conversations.js";
import { storeCopy } from "./copies.js";

/** The clock that stamps files can be a tick behind the one that stamps events. */
const TICK_MS = 20;

/** Turns that were interrupted with no event, each with the time of that where it is known. */
export type Stopped = ReadonlyMap<ActiveConversation, number | undefined>;

export class Evidence {
  readonly #engine: Engine;
  readonly #state: RecorderState;
  readonly #stopped: Stopped;
  readonly #alone: ActiveConversation | undefined;

  /** `alone` is the only turn that can have been at work, if there is one. */
  constructor(engine: Engine, state: RecorderState, stopped: Stopped, alone?: ActiveConversation) {
    this.#engine = engine;
    this.#state = state;
    this.#stopped = stopped;
    this.#alone = alone;
  }

  /** Whether a turn that is alone at work owns even the changes of which nothing was reported. */
  canPresume(turn: ActiveConversation): boolean {
    const { reads, writes, commands = [], waiting, reports_all } = turn.open;
    if (!this.#stopped.has(turn)) return !(waiting && reports_all);
    const reports = reads.length + writes.length + commands.length;
    return reports === 0 && !waiting && this.#stopped.get(turn) === undefined;
  }

  /**
   * Gives the paths that each turn has written, by its key, and its versions of the files that
   * were changed again after it. `applied` is the folder as it was last recorded.
   */
  async weigh(changes: readonly Change[], applied: string) {
    const writes = new Map<string, string[]>();
    const overwritten = new Map<ActiveConversation, Change[]>();
    for (const turn of openTurns(this.#state)) {
      const [own, earlier]: [string[], Change[]] = [[], []];
      writes.set(keyOf(turn), own);
      overwritten.set(turn, earlier);
      if (turn === this.#alone && this.canPresume(turn)) continue;
      for (const change of changes) {
        const { path, before, after } = change;
        if (this.#wrote(turn, change)) {
          own.push(path);
          continue;
        }
        const file = this.#lastVersion(turn, change);
        if (file === undefined || sameFile(file, before) || sameFile(file, after)) continue;
        // A version from before git changed the file would seem to take git's lines out.
        if (sameFile(before, await this.#engine.files.trees.fileAt(applied, path)))
          earlier.push({ path, before, after: file });
      }
    }
    return { writes, overwritten };
  }

  #isTakenOver(turn: ActiveConversation): boolean {
    return this.#stopped.has(turn) || turn.open.waiting === true;
  }

  /** Whether the file is as the turn left it. */
  #wrote(turn: ActiveConversation, { path, after }: Change): boolean {
    const { writes, copies = [], active_at, waiting } = turn.open;
    if (writes.includes(path)) {
      const copy = copies.find(([other]) => other === path);
      if (!copy || !this.#isTakenOver(turn) || copy[1] === (after?.oid ?? null)) return true;
    }
    if (turn === this.#alone && this.#stopped.has(turn) && !waiting) {
      const end = Math.max(active_at, this.#stopped.get(turn) ?? 0);
      return this.#changedAt(path) < end - TICK_MS;
    }
    // Another conversation's hooks may not report its commands.
    const relatives = openTurns(this.#state, turn);
    const others = openTurns(this.#state).filter((other) => !relatives.includes(other));
    if (!turn.open.commands || others.some(({ open }) => isAtWork(open))) return false;
    const commands = relatives.flatMap((other) =>
      (other.open.commands ?? []).map((span) => ({ ...span, owner: keyOf(other) })),
    );
    // A tool's write that is still in the file is better evidence than a time.
    const isTools = relatives.some(({ open }) =>
      open.copies?.some(([other, oid]) => other === path && oid === (after?.oid ?? null)),
    );
    return !isTools && ranCommandAt(this.#changedAt(path), commands) === keyOf(turn);
  }

  /** Undefined where none is known, or another turn's lines may be in it. */
  #lastVersion(turn: ActiveConversation, change: Change): FileState | null | undefined {
    if (!this.#isTakenOver(turn)) return undefined;
    const { path, before, after } = change;
    const claim = this.#state.claims.find(([other]) => other === path)?.[1];
    if (claim && claim.owner !== keyOf(turn)) return undefined;
    const copy = turn.open.copies?.find(([other]) => other === path);
    if (!copy) return claim?.file;
    const writers = openTurns(this.#state).filter(({ open }) => open.writes.includes(path));
    const [[, oid], mode] = [copy, (before ?? after)?.mode];
    if (writers.length > 1 || mode === undefined) return undefined;
    if (oid === null) return null;
    return storeCopy(this.#engine, oid) ? { oid, mode } : undefined;
  }

  /** A file that is gone went no later than the last change of the folder above it. */
  #changedAt(path: string): number {
    const stats = unlessMissing(() => lstatSync(onDisk(this.#engine.location.root, path)));
    if (stats) return stats.ctimeMs;
    return path === "." ? Number.POSITIVE_INFINITY : this.#changedAt(dirname(path));
  }
}
