import type { DecisionGraph } from "../decision/graph.js";
import { FILE, type Key, type Target } from "./keys.js";
import type { NameChanges } from "./name-changes.js";

/**
 * The entries for `DecisionRecord.introduced`. Each is a sign and fields, separated by NUL:
 *
 *     + path keys          it defined these keys; the file's own key stands for all in it
 *     > path from          it moved the file here
 *     - path keys user     it took uses of these keys out of `user`, or else out of `path`
 *     ? path keys          it used these keys, which were not there
 *     ! path keys          it removed these keys, which may still have been in use
 */
export function entriesOf(edits: readonly NameChanges[]): string[] {
  const entries: string[][] = [];
  for (const { edit, defined, released, unresolved } of edits) {
    const { path, from, before } = edit;
    const keys = before ? defined : [FILE];
    if (keys.length > 0) entries.push(["+", path, keys.join(" ")]);
    if (from !== path) entries.push([">", path, from]);
    for (const [home, its] of keysByPath(released)) {
      entries.push(["-", home, its, ...(home === path ? [] : [path])]);
    }
    for (const [home, its] of keysByPath(unresolved.opened)) entries.push(["?", home, its]);
    if (unresolved.withdrawn.length > 0) entries.push(["!", path, unresolved.withdrawn.join(" ")]);
  }
  return entries.map((fields) => fields.join("\0"));
}

function keysByPath(targets: readonly Target[]): Map<string, string> {
  const keys = new Map<string, string>();
  for (const { path, key } of targets)
    keys.set(path, keys.has(path) ? `${keys.get(path)} ${key}` : key);
  return keys;
}

/** A decision's part in an entry. `other` is the entry's second path. */
interface Mark {
  readonly id: string;
  readonly other: string;
}

interface LiveMark extends Mark {
  readonly position: number;
}

/**
 * Knows which live decisions introduced each name, and which stopped using it. For example:
 *
 *     DEC-001   + a.py load      defines `load`
 *     DEC-002   > b.py a.py      moves the file
 *
 * Asked who introduced `load` in b.py, it finds no entry there, follows the move back to a.py, and
 * answers DEC-001. Asked about b.py itself, it answers DEC-002.
 */
export class NameIndex {
  readonly #graph: DecisionGraph;
  readonly #marks = new Map<string, Map<string, Mark>>();

  constructor(graph: DecisionGraph) {
    this.#graph = graph;
    for (const { id, introduced } of graph.all()) this.note(id, introduced);
  }

  note(id: string, entries: readonly string[]): void {
    for (const entry of entries) {
      const [sign = "", path = "", third = "", user = path] = entry.split("\0");
      const [keys, other] = sign === ">" ? [[FILE], third] : [third.split(" "), user];
      for (const key of keys) {
        const slot = `${sign}${path}\0${key}`;
        const marks = this.#marks.get(slot) ?? new Map<string, Mark>();
        this.#marks.set(slot, marks.set(`${id}\0${other}`, { id, other }));
      }
    }
  }

  /**
   * The decision that last brought in a target, or the scope or file around it. Null if it comes
   * from the base. `current` counts as live, and as last if it has no place yet.
   */
  introducer({ path, key }: Target, current: string): string | null {
    const parts = key.split("/");
    const keys = [FILE, ...parts.map((_, at) => parts.slice(0, at + 1).join("/"))];
    for (const { at, until, move } of this.#formerPaths(path, current)) {
      const marks = keys.flatMap((it) => this.#live("+", at, it, current));
      const last = latest(marks, until);
      if (last && (!move || last.position >= move.position)) return last.id;
      if (move && key === FILE) return move.id;
    }
    return null;
  }

  /** The decisions that took out a use of a target, each with the file that had the use. */
  formerUsers(target: Target, current: string): { id: string; user: string }[] {
    return this.#everywhere("-", target, current).map(({ id, other }) => ({ id, user: other }));
  }

  /** The decisions that used a target while it was not there. */
  earlyUsers(target: Target, current: string): string[] {
    return this.#everywhere("?", target, current).map(({ id }) => id);
  }

  /** The decisions that removed a target. */
  removers(target: Target, current: string): string[] {
    return this.#everywhere("!", target, current).map(({ id }) => id);
  }

  #everywhere(sign: string, { path, key }: Target, current: string): LiveMark[] {
    return [...this.#formerPaths(path, current)].flatMap(({ at, until }) =>
      this.#live(sign, at, key, current).filter(({ position }) => position <= until),
    );
  }

  /** A file's path and those it had before, each with the move that brought the file there. */
  *#formerPaths(path: string, current: string) {
    let [at, until] = [path, Number.POSITIVE_INFINITY];
    for (;;) {
      const move = latest(this.#live(">", at, FILE, current), until);
      yield { at, until, move };
      if (!move) return;
      [at, until] = [move.other, move.position - 1];
    }
  }

  #live(sign: string, path: string, key: Key, current: string): LiveMark[] {
    const live: LiveMark[] = [];
    for (const mark of this.#marks.get(`${sign}${path}\0${key}`)?.values() ?? []) {
      const node = this.#graph.find(mark.id);
      if (mark.id === current || node?.status === "live") {
        live.push({ ...mark, position: node?.position ?? this.#graph.lastPosition + 1 });
      }
    }
    return live;
  }
}

function latest(marks: readonly LiveMark[], until: number): LiveMark | undefined {
  return marks
    .filter(({ position }) => position <= until)
    .sort((a, b) => a.position - b.position)
    .at(-1);
}
