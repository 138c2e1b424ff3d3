// Finds how a disk spells a path. One that ignores case or Unicode form opens `Button.js` when it
// is asked for `button.js`, so only a folder's listing tells which of the two is there.

import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { foldersAbove } from "../../domain/change.js";
import { hasErrno } from "../../system/errno.js";
import { decodePath, onDisk } from "../disk.js";
import { LOCAL_STORE } from "../location.js";

/** The same for any two names that some disk takes for one. */
export const folded = (name: string) => name.toLowerCase().toUpperCase().normalize("NFD");

/** Some disks change a name's Unicode form as they store it, so a change of form is no rename. */
export const sameCase = (a: string, b: string) => a === b || a.normalize() === b.normalize();

const NOT_ASCII = /[^ -~]/;

/** Says which paths of a project's folder the disk could spell in another way. */
export function ambiguousIn(root: string): (path: string) => boolean {
  const ignoresCase = [".git", LOCAL_STORE].some((it) => existsSync(join(root, it.toUpperCase())));
  return (path) => ignoresCase || NOT_ASCII.test(path);
}

/** It lists each folder once, so it does not see later changes. */
export class Spelling {
  readonly #root: string;
  readonly #folders = new Map<string, { spelled: string; names: Set<string> }>();

  constructor(root: string) {
    this.#root = root;
  }

  /** The parts that do not exist stay as they are given. */
  of(path: string): string {
    const start = path.lastIndexOf("/") + 1;
    const { spelled, names } = this.#folder(path.slice(0, start));
    const name = path.slice(start);
    const isAlias = !names.has(name) && existsSync(onDisk(this.#root, path));
    const wanted = isAlias && folded(name);
    return spelled + ((isAlias && [...names].find((it) => folded(it) === wanted)) || name);
  }

  /**
   * Gives each file of the disk one name among the `listed` and the `known` paths. With `Button.js`
   * on the disk, a listed `button.js` becomes `Button.js`. A known `button.js` is `renamed`, unless
   * `Button.js` is known too: an older plan may hold one file under both names.
   */
  reconcile(
    listed: readonly string[],
    known: readonly string[],
    isAmbiguous = (_: string) => true,
  ) {
    const held = known.filter(isAmbiguous).map((path) => [path, this.of(path)] as const);
    const names = new Map<string, string>();
    let knownFolders: Set<string> | undefined;
    /** A plan may have both `Docs` and `docs`, whose files such a disk keeps in one folder. */
    const sharesFolder = (path: string, spelled: string) => {
      const other = foldersAbove(spelled).find((folder) => !path.startsWith(`${folder}/`));
      knownFolders ??= new Set(known.flatMap(foldersAbove));
      return other && knownFolders.has(other) && basename(path) === basename(spelled);
    };
    for (const [path, spelled] of held) if (path === spelled) names.set(spelled, path);
    for (const [path, spelled] of held) {
      if (!names.has(spelled) && (sameCase(path, spelled) || sharesFolder(path, spelled)))
        names.set(spelled, path);
    }
    const renamed = new Set(held.flatMap(([path, spelled]) => (names.has(spelled) ? [] : path)));
    const paths = listed.map((path) => {
      if (!isAmbiguous(path)) return path;
      const spelled = this.of(path);
      const name = names.get(spelled) ?? (sameCase(path, spelled) ? path : spelled);
      names.set(spelled, name);
      return name;
    });
    return { paths, renamed };
  }

  /** `prefix` is empty, or ends in a slash. */
  #folder(prefix: string) {
    const folder = this.#folders.get(prefix) ?? {
      spelled: prefix && `${this.of(prefix.slice(0, -1))}/`,
      names: new Set(this.#list(prefix)),
    };
    this.#folders.set(prefix, folder);
    return folder;
  }

  #list(prefix: string): string[] {
    try {
      return readdirSync(onDisk(this.#root, prefix), "buffer").map(decodePath);
    } catch (error) {
      // Whoever goes on to read a file there finds out that it is missing or unreadable.
      if (hasErrno(error, "ENOENT", "ENOTDIR", "ELOOP", "EACCES", "EPERM")) return [];
      throw error;
    }
  }
}
