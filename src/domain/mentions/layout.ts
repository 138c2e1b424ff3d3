import { type Change, type FileState, foldersAbove } from "../change.js";
import { folderOf, nameOf } from "../paths.js";

/** The folders that hold a path, innermost first, down to "". */
export function foldersAround(path: string): string[] {
  return [...foldersAbove(path).reverse(), ""];
}

/** A path that leaves the project keeps its "..", and so names no file. */
export function joined(...parts: string[]): string {
  const steps: string[] = [];
  for (const step of parts.join("/").split("/")) {
    if (step === ".." && steps.length > 0 && steps.at(-1) !== "..") steps.pop();
    else if (step !== "" && step !== ".") steps.push(step);
  }
  return steps.join("/");
}

export type Folders = ReadonlyMap<string, () => ReadonlyMap<string, FileState>>;

/** Which files a project has, kept up to date from changes. */
export class Layout {
  readonly #folders = new Map<string, Map<string, FileState>>();
  /** The folders that nothing has looked into yet. In a large project, that is nearly all. */
  readonly #unlisted = new Map<string, () => ReadonlyMap<string, FileState>>();
  readonly #foldersByName = new Map<string, Set<string>>();

  /** `folders` gives the files directly in each, by name. */
  constructor(folders: Folders = new Map()) {
    for (const [folder, list] of folders) {
      this.#unlisted.set(folder, list);
      this.#noteName(folder);
    }
  }

  apply(changes: readonly Change[]): void {
    for (const { path, after } of changes) {
      const folder = folderOf(path);
      const files = this.#filesOf(folder) ?? new Map<string, FileState>();
      if (after) files.set(nameOf(path), after);
      else files.delete(nameOf(path));
      this.#folders.set(folder, files);
      this.#noteName(folder);
    }
  }

  file(path: string): FileState | undefined {
    return this.#filesOf(folderOf(path))?.get(nameOf(path));
  }

  has(path: string): boolean {
    return this.file(path) !== undefined;
  }

  /** The first of these paths that is a file, as a list of one or none. */
  firstOf(paths: readonly string[]): string[] {
    const found = paths.find((path) => this.has(path));
    return found === undefined ? [] : [found];
  }

  /** The files directly in a folder, sorted. */
  filesIn(folder: string): string[] {
    return Array.from(this.#filesOf(folder)?.keys() ?? [], (name) => joined(folder, name)).sort();
  }

  /** The folders of this name, anywhere, that directly hold a file named `marker`. */
  foldersNamed(name: string, marker: string): string[] {
    const folders = [...(this.#foldersByName.get(name) ?? [])];
    return folders.filter((folder) => this.has(joined(folder, marker))).sort();
  }

  #filesOf(folder: string): Map<string, FileState> | undefined {
    const list = this.#unlisted.get(folder);
    if (list) this.#folders.set(folder, new Map(list()));
    this.#unlisted.delete(folder);
    return this.#folders.get(folder);
  }

  #noteName(folder: string): void {
    const name = nameOf(folder);
    this.#foldersByName.set(name, (this.#foldersByName.get(name) ?? new Set<string>()).add(folder));
  }
}
