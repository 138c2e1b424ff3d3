// A correction's target as it stands in the plan's files: its places, its names, and the filing of
// an edit back into it. All of this needs no model, and changes nothing.

import { type Change, type FileSet, filesBefore, sameFile } from "../../domain/change.js";
import type { Leftover } from "../../domain/correction/correction.js";
import type { CorrectionTarget } from "../../domain/correction/impact.js";
import { type DecisionRecord, isOutside } from "../../domain/decision/decision.js";
import { absorb, type Filed } from "../../domain/in-place/absorb.js";
import { FileHistory } from "../../domain/in-place/history.js";
import {
  absentFrom,
  findNames,
  type Occurrence,
  type Searched,
  tellingUses,
  wordsIn,
} from "../../domain/in-place/names.js";
import { findPlaces, namesRemoved, wordsWritten } from "../../domain/in-place/places.js";
import { isLockfile, type PathTest } from "../../domain/paths.js";
import { patched } from "../../domain/rebase/renames.js";
import type { Place } from "../../domain/step/protocol.js";
import type { Files } from "../../files/files.js";
import { isRegular } from "../../files/modes.js";
import type { Draft } from "../draft.js";
import { textsOf } from "../texts.js";

const MOST_LEFTOVERS = 50;
const MAX_LEFTOVER_LENGTH = 200;

export class InPlaceTarget {
  readonly #files: Files;
  readonly #draft: Draft;
  readonly #correction: CorrectionTarget;
  readonly #history: FileHistory;
  readonly #isSearched: PathTest;
  /** The files from before the target, in which none of its names stand. */
  #treeBefore = "";
  #names: ReadonlySet<string> = new Set();
  /** The words of the guidance, and of the target's choice. */
  #said: ReadonlySet<string> = new Set();
  /** The contents that have been searched for all of those names, and hold none. */
  readonly #withoutNames = new Set<string>();

  private constructor(files: Files, draft: Draft, correction: CorrectionTarget) {
    const { graph, isGenerated } = draft;
    const marked = graph.withDescendants([correction.target.id, ...correction.include]);
    for (const { id } of correction.used) marked.delete(id);
    this.#files = files;
    this.#draft = draft;
    this.#correction = correction;
    this.#history = new FileHistory(graph.live(), marked, textsOf(files));
    this.#isSearched = (path) => !isGenerated(path) && !isLockfile(path);
  }

  static async of(
    files: Files,
    draft: Draft,
    correction: CorrectionTarget,
    guidance: string,
  ): Promise<InPlaceTarget> {
    const self = new InPlaceTarget(files, draft, correction);
    const history = self.#history;
    const { trees } = files;
    self.#treeBefore = await trees.update(
      draft.tree,
      filesBefore(history.decisions.flatMap(({ changes }) => changes)),
    );
    self.#said = new Set(
      wordsIn(Buffer.from(`${guidance} ${correction.target.choice}`).toString("latin1")),
    );
    const words = await wordsWritten(history, self.#said, self.#isSearched);
    self.#names = await absentFrom(words, self.#searched(await trees.list(self.#treeBefore)));
    return self;
  }

  /** One for each line. */
  async places(): Promise<Place[]> {
    const uses = await this.#find(this.#names, this.#draft.tree);
    const places = await findPlaces(
      this.#history,
      tellingUses(uses, this.#names, this.#said),
      this.#isSearched,
    );
    return places.map((place) => ({ ...place, why: asUtf8(place.why) }));
  }

  /** What an edit, which leads from the draft's files to `tree`, has left over. */
  async leftoversIn(tree: string): Promise<Leftover[]> {
    const edit = await this.#files.trees.diff(this.#draft.tree, tree);
    return asLeftovers(
      await this.#find(await namesRemoved(this.#history, edit, this.#names, this.#said), tree),
    );
  }

  /**
   * Files the used decisions back, and then an edit of the newest files. Each goes into the decisions
   * before it, so the files after it, and all later work, stay as they are. Call it only once.
   */
  async file(edit: readonly Change[]): Promise<FiledWork> {
    const { graph } = this.#draft;
    const { target, keep, used } = this.#correction;
    const { marked, texts } = this.#history;
    const tree = await this.#files.trees.patch(this.#draft.tree, edit);
    const filed: Filed = {
      changes: new Map(),
      takers: new Set(),
      used: used.map(({ id }) => id),
      rests: [],
      tree,
    };
    const removed = new Set<string>();
    const mayTake = (decision: DecisionRecord) => !isOutside(decision) && !keep.has(decision.id);

    let decisions = this.#history.decisions;
    const rests = new Set<string>();
    const last = { ...target, id: "the edit", position: graph.lastPosition + 1, changes: edit };
    for (const part of [...used, last]) {
      const earlier = decisions.filter(({ position }) => Number(position) < Number(part.position));
      const history = used.length > 0 ? new FileHistory(earlier, marked, texts) : this.#history;
      const changes = part.changes.filter(({ before, after }) => !sameFile(before, after));
      if (changes.length > 0)
        for (const name of await namesRemoved(history, changes, this.#names, this.#said))
          removed.add(name);
      const absorbed = await absorb(
        history,
        target.id,
        changes,
        (it) => mayTake(it) && !rests.has(it.id),
      );

      for (const id of absorbed.takers) filed.takers.add(id);
      for (const [id, its] of absorbed.changes) filed.changes.set(id, its);
      // What is left of a part stays in its place, where later parts may have to rewrite it.
      filed.changes.set(part.id, absorbed.rest);
      rests.add(part.id);
      decisions = decisions.map((it) => ({
        ...it,
        changes: filed.changes.get(it.id) ?? it.changes,
      }));
    }
    for (const { id, position } of [...used, last]) {
      const changes = filed.changes.get(id) ?? [];
      if (changes.length > 0) filed.rests.push({ position: Number(position), changes });
      filed.changes.delete(id);
    }
    return {
      ...filed,
      removed_names: [...removed],
      leftovers: asLeftovers(await this.#find(removed, tree)),
    };
  }

  /** Only a file that has changed since the target can hold a name that the target introduced. */
  async #find(names: ReadonlySet<string>, tree: string): Promise<Occurrence[]> {
    const changed = await this.#files.trees.diff(this.#treeBefore, tree);
    const files = patched(
      new Map(),
      changed.filter(({ after }) => after && !this.#withoutNames.has(after.oid)),
    );
    const found = await findNames(names, this.#searched(files));
    if (names === this.#names) {
      const withNames = new Set(found.map(({ path }) => path));
      for (const [path, { oid, mode }] of files) {
        if (isRegular(mode) && this.#isSearched(path) && !withNames.has(path))
          this.#withoutNames.add(oid);
      }
    }
    return found;
  }

  #searched(files: FileSet): Searched {
    return { files, texts: this.#history.texts, isSearched: this.#isSearched };
  }
}

export interface FiledWork extends Filed {
  /** The names that the work has taken out of the target's lines, and where they still stand. */
  removed_names: string[];
  leftovers: Leftover[];
}

const asUtf8 = (bytes: string) => Buffer.from(bytes, "latin1").toString();

export function asLeftovers(found: readonly Occurrence[]): Leftover[] {
  return found.slice(0, MOST_LEFTOVERS).map(({ path, line, text }) => ({
    path,
    line,
    text: asUtf8(text).slice(0, MAX_LEFTOVER_LENGTH),
  }));
}
