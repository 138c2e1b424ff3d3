import { type Edit, type FileState, sameFile } from "../domain/change.js";
import { CONFLICT, type MergeFile } from "../domain/divergence.js";
import { present } from "../domain/errors.js";
import { type LineMerge, mergeLines } from "../domain/line-merge.js";
import type { FileSet, Sides, Surroundings } from "../domain/renames.js";
import { gitMode, isOrdinary, isRegular, PLAIN } from "./modes.js";
import { isBinary, type ObjectStore } from "./object-store.js";
import { mergeWithGit } from "./tree-merge.js";
import type { Trees } from "./trees.js";

type Texts = readonly [base: Buffer, ours: Buffer, theirs: Buffer];

const NAME = "file";
const MAX_IN_PROCESS_BYTES = 512 * 1024;

function mergeInProcess(texts: Texts): LineMerge {
  if (texts.some(({ length }) => length > MAX_IN_PROCESS_BYTES)) return "unsure";
  const [base, ours, theirs] = texts;
  return mergeLines(base.toString("latin1"), ours.toString("latin1"), theirs.toString("latin1"));
}

/** Permissions such as 0600, which git does not see. */
const isExact = (mode: number) => isRegular(mode) && !isOrdinary(mode);

/** A three-way merge of a value that has no parts. */
function pick<T>(base: T | undefined, ours: T, theirs: T): T | typeof CONFLICT {
  if (ours === theirs || theirs === base) return ours;
  return ours === base ? theirs : CONFLICT;
}

/**
 * Three-way merges that end as `git cherry-pick` would. `git merge-file` does not serve: it diffs
 * by another algorithm, so it takes some merges that git refuses, and the reverse.
 */
export class Merger {
  readonly #objects: ObjectStore;
  readonly #trees: Trees;

  constructor(objects: ObjectStore, trees: Trees) {
    this.#objects = objects;
    this.#trees = trees;
  }

  readonly merge: MergeFile = async ({ before, after }, current) => {
    if (sameFile(current, before)) return after;
    if (sameFile(current, after) || sameFile(before, after)) return current;
    if (!current || !after) return CONFLICT;
    if (!isRegular(current.mode) || !isRegular(after.mode)) return CONFLICT;

    const mode = pick(before?.mode, current.mode, after.mode);
    if (mode === CONFLICT) return CONFLICT;
    const oid = pick(before?.oid, current.oid, after.oid);
    if (oid !== CONFLICT) return { oid, mode };
    const texts = await this.#textsOf({ before, after }, current);
    if (!texts) return CONFLICT;
    const quick = mergeInProcess(texts);
    if (quick === "conflict") return CONFLICT;
    if (quick !== "unsure") return { oid: this.#put(quick.text), mode };
    const byGit = await this.#mergeTexts(texts);
    return byGit.clean ? { oid: byGit.oid, mode } : CONFLICT;
  };

  /** What a `Divergence` needs in order to follow renames. `tree` is where its old line starts. */
  around(tree: string): Surroundings {
    return {
      list: () => this.#trees.list(tree),
      unites: (attributes) => this.#unites(attributes),
      merge: (sides) => this.#mergeSides(sides),
    };
  }

  /** The merge with conflict markers in it; null where the files are not text. */
  async withMarkers(edit: Edit, current: FileState): Promise<FileState | null> {
    const texts = await this.#textsOf(edit, current);
    if (!texts) return null;
    const text = await this.#mergeTexts(texts);
    const marked = (await this.#objects.read(text.oid))
      .toString("latin1")
      .replaceAll(`<<<<<<< ${text.labels.ours}`, "<<<<<<< yours")
      .replaceAll(`>>>>>>> ${text.labels.theirs}`, ">>>>>>> plan");
    return { oid: this.#put(marked), mode: current.mode };
  }

  async #unites(attributes: FileSet): Promise<boolean> {
    for (const { oid, mode } of attributes.values()) {
      if (isRegular(mode) && (await this.#objects.read(oid)).includes("merge=union")) return true;
    }
    return false;
  }

  #put(text: string): string {
    return this.#objects.put("blob", Buffer.from(text, "latin1"));
  }

  /** Null where the files are not text. */
  async #textsOf({ before, after }: Edit, current: FileState): Promise<Texts | null> {
    if (!after || !isRegular(after.mode) || !isRegular(current.mode)) return null;
    const texts = await Promise.all([
      before && isRegular(before.mode) ? this.#objects.read(before.oid) : Buffer.alloc(0),
      this.#objects.read(current.oid),
      this.#objects.read(after.oid),
    ]);
    return texts.some(isBinary) ? null : texts;
  }

  async #mergeTexts([base, ours, theirs]: Texts) {
    const alone = (bytes: Buffer) =>
      new Map([[NAME, { oid: this.#objects.put("blob", bytes), mode: PLAIN }]]);
    const sides = { base: alone(base), ours: alone(ours), theirs: alone(theirs) };
    const { files, clean, labels } = await mergeWithGit(this.#objects, sides);
    return { oid: present(files.get(NAME), "the merged file").oid, clean, labels };
  }

  /** Git's merge, with exact permissions put back. Where they would be lost, that is a conflict. */
  async #mergeSides(sides: Sides): ReturnType<Surroundings["merge"]> {
    const { files, clean, conflicts } = await mergeWithGit(this.#objects, sides);
    if (!clean) return { conflicts };
    const modesAt = (path: string) =>
      [sides.base, sides.ours, sides.theirs].map((side) => side.get(path)?.mode);

    const lost = [...sides.base.keys()].filter((path) => {
      const modes = new Set(modesAt(path).filter((mode) => mode !== undefined));
      return !files.has(path) && modes.size > 1 && [...modes].some(isExact);
    });
    for (const [path, file] of files) {
      const [base, ours, theirs] = modesAt(path);
      const wanted = (theirs === base ? ours : theirs) ?? ours ?? file.mode;
      if (gitMode(wanted) === gitMode(file.mode)) files.set(path, { ...file, mode: wanted });
      else if (isExact(wanted)) lost.push(path);
    }
    return lost.length > 0 ? { conflicts: lost } : { files };
  }
}
