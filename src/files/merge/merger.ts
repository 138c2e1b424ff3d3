import { writeFileSync } from "node:fs";
import {
  type Change,
  type Edit,
  type FileSet,
  type FileState,
  sameFile,
} from "../../domain/change.js";
import { present } from "../../domain/errors.js";
import type { CellTexts } from "../../domain/in-place/history.js";
import type { PatchTexts } from "../../domain/ownership/from-git.js";
import { isNotebookPath } from "../../domain/paths.js";
import { Conflict, type MergeFile } from "../../domain/rebase/conflict.js";
import { type LineMerge, mergeLines } from "../../domain/rebase/line-merge.js";
import type { Sides, TreeMerger } from "../../domain/rebase/renames.js";
import type { Texts } from "../../domain/rebase/texts.js";
import { inTemporaryFolder, makeParents, onDisk, splitRecords } from "../disk.js";
import { gitFailed } from "../git/git.js";
import { isBinary, type ObjectStore } from "../git/objects.js";
import { ScratchObjects } from "../git/scratch.js";
import type { Trees } from "../git/trees.js";
import { gitMode, isOrdinary, isRegular, PLAIN } from "../modes.js";
import type { MergeRules, Side } from "../notebook/merge.js";

type Versions = readonly [base: Buffer, ours: Buffer, theirs: Buffer];

interface GitMerge {
  /** With conflict markers where they belong, and with git's two modes or a side's own. */
  files: Map<string, FileState>;
  clean: boolean;
  conflicts: string[];
  /** What the markers call the two sides. */
  labels: { ours: string; theirs: string };
}

const NAME = "file";
const MAX_IN_PROCESS_BYTES = 512 * 1024;
/** A larger file is data or a bundle, and is not searched for formatting or prose. */
const MAX_TEXT_BYTES = 2 * 1024 * 1024;

function mergeInProcess(texts: Versions): LineMerge {
  if (texts.some(({ length }) => length > MAX_IN_PROCESS_BYTES)) return "unsure";
  const [base, ours, theirs] = texts;
  return mergeLines(base.toString("latin1"), ours.toString("latin1"), theirs.toString("latin1"));
}

/** Permissions such as 0600, which git does not see. */
const isExact = (mode: number) => isRegular(mode) && !isOrdinary(mode);

/** A three-way merge of a value that has no parts. Null where both sides changed it. */
function pick<T>(base: T | undefined, ours: T, theirs: T): T | null {
  if (ours === theirs || theirs === base) return ours;
  return ours === base ? theirs : null;
}

/**
 * Three-way merges that end as `git cherry-pick` would. `git merge-file` is no use: it diffs
 * by another algorithm, so it takes some merges that git refuses, and the reverse.
 */
export class Merger {
  readonly #objects: ObjectStore;
  readonly #trees: Trees;
  readonly #likeGit: () => boolean;

  /** Unless `likeGit` says so, notebooks merge by cell instead. */
  constructor(objects: ObjectStore, trees: Trees, likeGit: () => boolean) {
    this.#likeGit = likeGit;
    this.#objects = objects;
    this.#trees = trees;
  }

  readonly merge: MergeFile = (change, current) => this.#merge(change, current, "theirs");

  /** The same onto the user's own file, whose outputs stay where both sides ran a notebook. */
  readonly mergeIntoOwn: MergeFile = (change, current) => this.#merge(change, current, "ours");

  async #merge(change: Change, current: FileState | null, prefer: Side): ReturnType<MergeFile> {
    const { path, before, after } = change;
    if (sameFile(current, before)) return after;
    if (sameFile(current, after) || sameFile(before, after)) return current;
    if (!current || !after) {
      return (await this.#sameCells(path, before, current ?? after)) ? null : new Conflict(path);
    }
    if (!isRegular(current.mode) || !isRegular(after.mode)) return new Conflict(path);

    const mode = pick(before?.mode, current.mode, after.mode);
    if (mode === null) return new Conflict(path);
    const oid = pick(before?.oid, current.oid, after.oid);
    if (oid !== null) return { oid, mode };
    const byCell = await this.#mergeNotebooks(change, current, prefer);
    if (byCell) return byCell.clean ? { oid: byCell.oid, mode } : new Conflict(path);
    const texts = await this.#textsOf(change, current);
    if (!texts) return new Conflict(path);
    const quick = mergeInProcess(texts);
    if (quick !== "unsure") {
      return "text" in quick
        ? { oid: this.#put(quick.text), mode }
        : new Conflict(path, quick.regions);
    }
    const byGit = await this.#mergeTexts(texts);
    return byGit.clean ? { oid: byGit.oid, mode } : new Conflict(path);
  }

  /** Whether all of these files are notebooks, and merge by cell. */
  async mergesByCell(path: string, files: readonly (FileState | null)[]): Promise<boolean> {
    return (await this.#notebooks(path, files)) !== null;
  }

  /** Reads and writes these versions of a notebook as the lines of their cells. Null unless all are valid. */
  async asCells(path: string, files: readonly FileState[]): Promise<CellTexts | null> {
    const found = await this.#notebooks(path, files);
    if (!found) return null;
    const { cellText, withCellText } = await import("../notebook/cell-text.js");
    const byId = new Map(files.map(({ oid }, at) => [oid, found.parsed[at]]));
    const of = ({ oid }: FileState) => present(byId.get(oid), "a version of the notebook");
    return {
      read: (file) => cellText(of(file)),
      write: (text, like) =>
        text === cellText(of(like))
          ? like.oid
          : this.#objects.put("blob", withCellText(of(like), text)),
    };
  }

  /** Null unless all three sides are valid notebooks. */
  readonly mergeCells: PatchTexts["mergeCells"] = async (path, { base, ours, theirs, like }) => {
    if (!isNotebookPath(path)) return null;
    const file = (text: string) => ({ oid: this.texts.put(text), mode: PLAIN });
    const change = { path, before: base === "" ? null : file(base), after: file(theirs) };
    const merged = await this.#mergeNotebooks(change, file(ours), "theirs");
    if (!merged?.clean) return merged;
    const model = file(like);
    const isSame = await this.#sameCells(path, { ...model, oid: merged.oid }, model);
    return isSame ? { ...merged, oid: model.oid } : merged;
  };

  /** Makes all of a notebook's edit on an earlier version. Null if any of it needs the later one. */
  async editEarlier(edit: Change, earlier: FileState): Promise<FileState | null> {
    const { path, before, after } = edit;
    const edited = await this.#mergeNotebooks(edit, earlier, "ours");
    if (!edited?.clean) return null;
    const file = { ...earlier, oid: edited.oid };
    const later =
      before &&
      (await this.#mergeNotebooks({ path, before: earlier, after: file }, before, "ours"));
    const isWhole =
      later?.clean && (await this.#sameCells(path, { ...file, oid: later.oid }, after));
    return isWhole ? file : null;
  }

  readonly texts: Texts = {
    read: async ({ oid, mode }) => {
      const bytes = isRegular(mode) ? await this.#objects.read(oid) : null;
      return !bytes || bytes.length > MAX_TEXT_BYTES || isBinary(bytes)
        ? null
        : bytes.toString("latin1");
    },
    put: (text) => this.#put(text),
  };

  /** What a `Rebase` needs in order to follow renames. `tree` is where its old history starts. */
  treeMerger(tree: string): TreeMerger {
    return {
      list: () => this.#trees.list(tree),
      hasUnionDriver: (attributes) => this.#hasUnionDriver(attributes),
      merge: (sides) => this.#mergeSides(sides),
    };
  }

  /**
   * The merge with conflict markers in it; null where the files are not text. `change` must be the
   * plan's and `current` the user's, since the markers call them so.
   */
  async withMarkers(change: Change, current: FileState): Promise<FileState | null> {
    const byCell = await this.#mergeNotebooks(change, current, "ours");
    if (byCell) return { oid: byCell.oid, mode: current.mode };
    const texts = await this.#textsOf(change, current);
    return texts && { oid: this.#put((await this.#marked(texts)).text), mode: current.mode };
  }

  async #marked(texts: Versions): Promise<{ text: string; clean: boolean }> {
    const text = await this.#mergeTexts(texts);
    const marked = (await this.#objects.read(text.oid))
      .toString("latin1")
      .replaceAll(`<<<<<<< ${text.labels.ours}`, "<<<<<<< yours")
      .replaceAll(`>>>>>>> ${text.labels.theirs}`, ">>>>>>> plan");
    return { text: marked, clean: text.clean };
  }

  /** Null unless all are valid notebooks. Their code is loaded only here. */
  async #notebooks(path: string, files: readonly (FileState | null)[]) {
    if (!isNotebookPath(path) || this.#likeGit()) return null;
    const { mergeNotebooks, parseNotebook, sameCells } = await import("../notebook/merge.js");
    const parsed = await Promise.all(
      files.map(async (file) =>
        file && isRegular(file.mode) ? parseNotebook(await this.#objects.read(file.oid)) : null,
      ),
    );
    return parsed.every((it) => it !== null) ? { mergeNotebooks, sameCells, parsed } : null;
  }

  async #sameCells(path: string, a: FileState | null, b: FileState | null): Promise<boolean> {
    const found = await this.#notebooks(path, [a, b]);
    const [first, second] = found?.parsed ?? [];
    return Boolean(first && second && found?.sameCells(first, second));
  }

  async #mergeNotebooks({ path, before, after }: Change, current: FileState, prefer: Side) {
    const found = await this.#notebooks(path, [current, after, ...(before ? [before] : [])]);
    const [ours, theirs, base = null] = found?.parsed ?? [];
    if (!found || !ours || !theirs) return null;
    const mergeText: MergeRules["mergeText"] = async (it) => {
      const texts = [Buffer.from(it.base), Buffer.from(it.ours), Buffer.from(it.theirs)] as const;
      const quick = mergeInProcess(texts);
      const { text, clean } =
        quick !== "unsure" && "text" in quick
          ? { ...quick, clean: true }
          : await this.#marked(texts);
      return { text: Buffer.from(text, "latin1").toString(), clean };
    };
    const merged = await found.mergeNotebooks({ base, ours, theirs }, { prefer, mergeText });
    return { oid: this.#objects.put("blob", merged.bytes), clean: merged.clean };
  }

  async #hasUnionDriver(attributes: FileSet): Promise<boolean> {
    for (const { oid, mode } of attributes.values()) {
      if (isRegular(mode) && (await this.#objects.read(oid)).includes("merge=union")) return true;
    }
    return false;
  }

  #put(text: string): string {
    return this.#objects.put("blob", Buffer.from(text, "latin1"));
  }

  /** Null where the files are not text. */
  async #textsOf({ before, after }: Edit, current: FileState): Promise<Versions | null> {
    if (!after || !isRegular(after.mode) || !isRegular(current.mode)) return null;
    const texts = await Promise.all([
      before && isRegular(before.mode) ? this.#objects.read(before.oid) : Buffer.alloc(0),
      this.#objects.read(current.oid),
      this.#objects.read(after.oid),
    ]);
    return texts.some(isBinary) ? null : texts;
  }

  async #mergeTexts([base, ours, theirs]: Versions) {
    const alone = (bytes: Buffer) =>
      new Map([[NAME, { oid: this.#objects.put("blob", bytes), mode: PLAIN }]]);
    const sides = { base: alone(base), ours: alone(ours), theirs: alone(theirs) };
    const { files, clean, labels } = await mergeWithGit(this.#objects, sides);
    return { oid: present(files.get(NAME), "the merged file").oid, clean, labels };
  }

  /** Git's merge, with exact permissions put back. Where they would be lost, that is a conflict. */
  async #mergeSides(sides: Sides): ReturnType<TreeMerger["merge"]> {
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

/** Has `git merge-tree` merge two sets of files, which it does with the code of `cherry-pick`. */
export function mergeWithGit(objects: ObjectStore, sides: Sides): Promise<GitMerge> {
  return ScratchObjects.over(objects, async (scratch) => {
    // Before 2.40 it takes no base, but finds the common parent of two commits.
    const base = await scratch.commit(sides.base);
    const { id: ours } = await scratch.commit(sides.ours, base);
    const { id: theirs } = await scratch.commit(sides.theirs, base);
    const flags = ["--write-tree", "--name-only", "--no-messages", "-z"];
    const args = ["-c", "core.fsync=none", "merge-tree", ...flags, ours, theirs];
    const { code, stdout, stderr } = await withAttributes(scratch, sides.attributes, args);
    const [tree, ...conflicts] = splitRecords(stdout);
    if (tree === undefined || (code !== 0 && code !== 1)) throw gitFailed(args, stderr);

    const files = await scratch.trees.list(tree);
    for (const { oid } of files.values()) scratch.keep(oid);
    return { files, clean: code === 0, conflicts, labels: { ours, theirs } };
  });
}

/** Git reads attributes from a folder. They can name only its built-in drivers, never a command. */
function withAttributes(scratch: ScratchObjects, attributes: FileSet | undefined, args: string[]) {
  if (!attributes?.size) return scratch.git.attempt(args);
  return inTemporaryFolder(async (folder) => {
    for (const [path, { oid, mode }] of attributes) {
      if (!isRegular(mode)) continue;
      makeParents(folder, path);
      writeFileSync(onDisk(folder, path), await scratch.read(oid));
    }
    return scratch.git.withWorkTree(folder).attempt(args);
  });
}
