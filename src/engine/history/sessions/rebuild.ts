// Works out the files of a plan after each past turn, and between the turns.

import { type FileState, sameFile } from "../../../domain/change.js";
import {
  BASE,
  type Order,
  placeBefore,
  versionsInOrder,
} from "../../../domain/past-turns/order.js";
import {
  endOf,
  type Keep,
  type PastEdit,
  type PastTurn,
} from "../../../domain/past-turns/past-turn.js";
import { showsPartly, type Text, withTexts } from "../../../domain/past-turns/tool-edit.js";
import { type FileEvidence, type Traced, trace } from "../../../domain/past-turns/trace.js";
import { PLAIN } from "../../../files/modes.js";
import type { Engine } from "../../engine.js";
import { type Anchors, changedAt, type End, START } from "./anchors.js";

/** New contents are put on disk each time that there are this many, to keep memory low. */
const MOST_UNSAVED_BYTES = 4 * 1024 * 1024;

const hasOnlyCrlf = (text: Text | undefined) =>
  typeof text === "string" && text.includes("\r\n") && !/(?<!\r)\n/.test(text);
const withLf = (text: string) => text.replaceAll("\r\n", "\n");
const withCrlf = (text: string) => text.replace(/\r?\n/g, "\r\n");

export class Rebuild {
  /** In the order in which they become decisions. */
  readonly turns: readonly PastTurn[];
  /** The files that change at each place of the order. Those of the base are what differs from the end. */
  readonly files = new Map<number, Map<string, FileState | null>>();
  /** The edits that could not be given to their turns, or only in part. */
  readonly lost = new Set<PastEdit>();
  /** How many edits were of files that belong to the project. */
  editCount = 0;
  readonly #engine: Engine;
  readonly #end: End;
  readonly #keep: Keep;
  readonly #order: Order;
  readonly #edits = new Map<string, PastEdit[]>();
  readonly #done = new Set<string>();
  /** For the deletion that is half of a rename: the other half, and the text that was renamed. */
  readonly #renames = new Map<PastEdit, PastEdit>();
  readonly #renamed = new Map<PastEdit, () => Text>();
  #unsavedBytes = 0;

  constructor(engine: Engine, turns: readonly PastTurn[], end: End, keep: Keep) {
    this.#engine = engine;
    this.#end = end;
    this.#keep = keep;
    this.turns = turns.toSorted((a, b) => endOf(a) - endOf(b));
    const ends = this.turns.map(endOf);
    const owners = new Map<string, number>();
    for (const [turn, { edits }] of this.turns.entries()) {
      for (const edit of edits) {
        owners.set(edit.id, turn);
        this.#add(edit);
        if (edit.from === undefined) continue;
        const deletion = {
          ...edit,
          path: edit.from,
          from: undefined,
          edit: () => ({ after: null }),
        };
        this.#renames.set(deletion, edit);
        this.#add(deletion);
      }
    }
    for (const edits of this.#edits.values()) edits.sort((a, b) => a.at - b.at);
    this.#order = {
      turnOf: ({ id }) => owners.get(id) ?? 0,
      turnsBy: (time) => ends.findLastIndex((at) => at <= time) + 1,
    };
  }

  #add(edit: PastEdit): void {
    if (!this.#edits.has(edit.path)) this.#edits.set(edit.path, []);
    this.#edits.get(edit.path)?.push(edit);
  }

  get since(): number {
    return this.turns.reduce((first, { began_at }) => Math.min(first, began_at), this.#end.at);
  }

  /** Whether a version of a file has a turn's work in it. */
  readonly holdsWork = async (path: string, file: FileState | null): Promise<boolean> => {
    const edits = this.#edits.get(path) ?? [];
    const text = edits.length > 0 ? await this.#read(file) : undefined;
    if (!text) return false;
    return edits.some(({ edit }) => showsPartly(withLf(text), withTexts(edit(), withLf)));
  };

  async run(anchors: Anchors): Promise<void> {
    // The contents of a file that is ignored must not reach the store by way of a transcript.
    const gone = [...this.#edits.keys()].filter((path) => !this.#end.files.has(path));
    const isThere = (path: string) => changedAt(this.#engine, path) < Number.POSITIVE_INFINITY;
    const ignored = await this.#engine.files.listing.ignoredAmong(
      gone.filter((it) => !isThere(it)),
    );
    for (const path of [...gone.filter(isThere), ...ignored])
      if (!anchors.versionsOf(path).some(({ file }) => file)) this.#edits.delete(path);

    for (const path of [...this.#edits.keys(), ...anchors.paths])
      await this.#rebuild(path, anchors);
  }

  async #rebuild(path: string, anchors: Anchors): Promise<void> {
    if (this.#done.has(path)) return;
    this.#done.add(path);
    const edits = this.#edits.get(path) ?? [];
    // What a file held when it was renamed is learnt from its new name.
    for (const edit of edits) {
      const target = this.#renames.get(edit)?.path;
      if (target !== undefined) await this.#rebuild(target, anchors);
    }
    const traced = edits.length > 0 ? await this.#rebuildEdited(path, edits, anchors) : [];
    for (const [at, edit] of edits.entries()) {
      if (this.#renames.has(edit)) continue;
      this.editCount++;
      const found = traced[at]?.();
      if (!found || found.isPartial) this.lost.add(edit);
    }
    if (!traced.some(Boolean)) await this.#followCommits(path, anchors);
  }

  async #rebuildEdited(path: string, edits: PastEdit[], anchors: Anchors): Promise<Traced> {
    const last = this.#end.files.get(path) ?? null;
    const end = await this.#read(last);
    if (end === undefined) return [];
    // Tools and commits may have LF where the folder has CRLF.
    const isCrlf = hasOnlyCrlf(end);
    const plain = (text: string) => (isCrlf ? withLf(text) : text);
    const versions = anchors.versionsOf(path);
    const commits = versions.map(({ at, isFromGit, file }) => ({
      ...{ at, isFromGit },
      read: () => this.#read(file).then((text) => text && plain(text)),
    }));
    const editOf = (past: PastEdit) => {
      const renamed = this.#renamed.get(this.#renames.get(past) ?? past);
      return withTexts(renamed ? { before: renamed(), after: null } : past.edit(), plain);
    };
    const file: FileEvidence = {
      start: await commits.find(({ at }) => at === START)?.read(),
      end: end && plain(end),
      commits: commits.filter(({ at }) => at !== START),
      edits: edits.map((past) => ({ ...past, edit: () => editOf(past) })),
    };
    const traced = await trace(file, this.#keep);
    if (!traced.some(Boolean)) return traced;
    for (const [at, past] of edits.entries()) {
      const found = traced[at];
      if (!found || past.from === undefined) continue;
      this.#renamed.set(past, () => found().before);
      traced[at] = () => ({ before: null, after: found().after });
    }

    const { mode = PLAIN } = last ?? versions.findLast(({ file }) => file)?.file ?? {};
    const changed_at = changedAt(this.#engine, path);
    for await (const [place, text] of versionsInOrder({ ...file, changed_at }, traced, this.#order))
      this.#set(
        place,
        path,
        text === null ? null : await this.#write(isCrlf ? withCrlf(text) : text, mode),
      );
    return traced;
  }

  /** A file that no tool edited changes when HEAD does, and then when it was last written. */
  async #followCommits(path: string, anchors: Anchors): Promise<void> {
    const last = this.#end.files.get(path) ?? null;
    const changed_at = changedAt(this.#engine, path);
    if (changed_at < this.since) return;
    const isCrlf = hasOnlyCrlf(await this.#read(last));
    const versions = anchors.versionsOf(path);
    let [place, current]: [number, FileState | null | undefined] = [BASE, undefined];
    for (const version of [...versions, { at: changed_at, file: last, isFromGit: false }]) {
      const text = isCrlf && (await this.#read(version.file));
      const file =
        text && version.file ? await this.#write(withCrlf(text), version.file.mode) : version.file;
      if (current !== undefined && sameFile(file, current)) continue;
      if (current !== undefined)
        place = Math.max(place, placeBefore(this.#order.turnsBy(version.at), version.isFromGit));
      this.#set(place, path, file);
      current = file;
    }
  }

  #set(place: number, path: string, file: FileState | null): void {
    this.files.set(place, (this.files.get(place) ?? new Map()).set(path, file));
  }

  /** Undefined for what is not text. */
  async #read(file: FileState | null): Promise<Text | undefined> {
    return file && ((await this.#engine.files.merger.texts.read(file)) ?? undefined);
  }

  async #write(text: string, mode: number): Promise<FileState> {
    const { objects, merger } = this.#engine.files;
    const oid = merger.texts.put(text);
    this.#unsavedBytes += text.length;
    if (this.#unsavedBytes > MOST_UNSAVED_BYTES) {
      await objects.flush();
      this.#unsavedBytes = 0;
    }
    return { oid, mode };
  }
}
