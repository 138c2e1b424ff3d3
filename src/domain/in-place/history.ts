import type { Change, FileState } from "../change.js";
import type { DecisionRecord } from "../decision/decision.js";
import { present } from "../errors.js";
import { linesOf } from "../rebase/histogram.js";
import { Weave } from "../rebase/weave.js";
/** Access to the contents of files. Each character stands for one byte, so nothing is ever altered. */
export interface Texts {
  /** Null for a binary file, a symlink or a submodule. */
  read(file: FileState): Promise<string | null>;
  /** Gives the ID of the new bytes. */
  write(text: string): Promise<string>;
  notebooks: {
    /** Whether all of these files are notebooks, and merge by cell. */
    mergesByCell(path: string, files: readonly (FileState | null)[]): Promise<boolean>;
    /** Makes all of an edit on an earlier version. Null if any of it needs the later one. */
    editEarlier(edit: Change, earlier: FileState): Promise<FileState | null>;
    /** Null unless all of these files are notebooks, and merge by cell. */
    asCells(path: string, files: readonly FileState[]): Promise<CellTexts | null>;
  };
}

/** Versions of a notebook as the lines of their cells, which no save or run changes. */
export interface CellTexts {
  read(file: FileState): string;
  /** Gives the ID of a notebook with these cells, and all else from `like`. */
  write(text: string, like: FileState): string;
}

/** One change of a path. `at` is the index of its decision in the order. */
export interface Version extends Change {
  at: number;
}

const READ_AT_ONCE = 32;
const MOST_COMPARED = 400;

/**
 * The history of each file from a correction's target on. The lines of the `marked` decisions, which
 * are the target and its subtasks, can be followed through later edits and renames.
 */
export class FileHistory {
  readonly decisions: readonly DecisionRecord[];
  readonly marked: ReadonlySet<string>;
  readonly texts: Texts;
  /** For each path that has changed since the first marked decision, oldest first. */
  readonly versions = new Map<string, Version[]>();
  readonly #weaves = new Map<string, Promise<Weave | null>>();
  #markedPaths: Promise<ReadonlySet<string>> | undefined;

  /** `decisions` are live, and in order. */
  constructor(decisions: readonly DecisionRecord[], marked: ReadonlySet<string>, texts: Texts) {
    this.decisions = decisions.slice(decisions.findIndex(({ id }) => marked.has(id)));
    this.marked = marked;
    this.texts = texts;
    for (const [at, { changes }] of this.decisions.entries()) {
      for (const change of changes) {
        if (!this.versions.has(change.path)) this.versions.set(change.path, []);
        this.versions.get(change.path)?.push({ ...change, at });
      }
    }
  }

  decisionAt(at: number): DecisionRecord {
    return present(this.decisions[at], `the decision at ${at}`);
  }

  isMarked(at: number): boolean {
    return this.marked.has(this.decisions[at]?.id ?? "");
  }

  /** The paths that the marked decisions changed, and all that those have been renamed to. */
  markedPaths(): Promise<ReadonlySet<string>> {
    this.#markedPaths ??= this.#findMarkedPaths();
    return this.#markedPaths;
  }

  async #findMarkedPaths(): Promise<Set<string>> {
    const paths = new Set<string>();
    for (const [at, { changes }] of this.decisions.entries()) {
      if (this.isMarked(at)) for (const { path } of changes) paths.add(path);
      else if (changes.some(({ path, after }) => !after && paths.has(path))) {
        for (const [to, from] of await findRenames(changes, this.texts))
          if (paths.has(from)) paths.add(to);
      }
    }
    return paths;
  }

  /** Null unless the path has changed, and is a text file now. Lines from before have the version -1. */
  weave(path: string): Promise<Weave | null> {
    const weave = this.#weaves.get(path) ?? this.#build(path, Infinity);
    this.#weaves.set(path, weave);
    return weave;
  }

  async #build(path: string, until: number): Promise<Weave | null> {
    const all = this.versions.get(path)?.filter(({ at }) => at < until) ?? [];
    const versions = all.slice(
      Math.max(
        0,
        all.findLastIndex(({ before }) => !before),
      ),
    );
    const [first] = versions;
    if (!first) return this.#startingFrom(this.versions.get(path)?.[0]?.before);
    const from = first.before
      ? undefined
      : (await findRenames(this.decisionAt(first.at).changes, this.texts)).get(path);
    let weave = await (from === undefined
      ? this.#startingFrom(first.before)
      : this.#build(from, first.at));
    for await (const [{ at }, text] of readEach(versions, ({ after }) => after, this.texts)) {
      weave = text === null ? null : (weave ?? new Weave(at));
      weave?.apply(weave.diff(text ?? ""), at, this.isMarked(at));
    }
    return weave;
  }

  async #startingFrom(file?: FileState | null): Promise<Weave | null> {
    const text = file ? await this.texts.read(file) : null;
    return text === null ? null : weaveOf(text);
  }
}

/** A file that no decision has changed. */
export function weaveOf(text: string): Weave {
  const weave = new Weave(-1);
  weave.apply(weave.diff(text), -1);
  return weave;
}

/** Each item with the text of its file, in order. A few are read at once, since each read is a round trip to git. */
export async function* readEach<T>(
  items: readonly T[],
  fileOf: (item: T) => FileState | null,
  texts: Pick<Texts, "read">,
): AsyncGenerator<[T, string | null]> {
  for (let at = 0; at < items.length; at += READ_AT_ONCE) {
    const read = async (item: T): Promise<[T, string | null]> => {
      const file = fileOf(item);
      return [item, file && (await texts.read(file))];
    };
    yield* await Promise.all(items.slice(at, at + READ_AT_ONCE).map(read));
  }
}

/** For each added path, the deleted one that had the same bytes, or else at least half of its lines. */
export async function findRenames(
  changes: readonly Change[],
  texts: Texts,
): Promise<Map<string, string>> {
  const deleted = changes.flatMap(({ path, before, after }) =>
    before && !after ? { path, file: before } : [],
  );
  const added = changes.flatMap(({ path, before, after }) =>
    after && !before ? { path, file: after } : [],
  );
  const byBytes = new Map(deleted.map(({ path, file }) => [file.oid, path]));
  const compared = deleted.length * added.length <= MOST_COMPARED ? deleted : [];
  const linesIn = async (file: FileState) => new Set(linesOf((await texts.read(file)) ?? ""));

  const renames = new Map<string, string>();
  for (const { path, file } of added) {
    let [from, best] = [byBytes.get(file.oid), 0.5];
    if (from === undefined && compared.length > 0) {
      const now = await linesIn(file);
      for (const old of compared) {
        const was = await linesIn(old.file);
        const shared = [...was].filter((line) => now.has(line));
        const share = shared.length / Math.max(was.size, now.size);
        if (share >= best) [from, best] = [old.path, share];
      }
    }
    if (from !== undefined) renames.set(path, from);
  }
  return renames;
}
