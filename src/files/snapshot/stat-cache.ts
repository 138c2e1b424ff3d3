import { readFileSync, type Stats } from "node:fs";
import { unlessMissing } from "../system/errno.js";
import { replaceFile } from "../system/replace-file.js";

/** The `ctime` catches an edit whose `mtime` was put back. */
export function stampOf(stats: Stats): string {
  return `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

/** A file this young could change again within one tick of its file system's clock, unseen. */
export function isYoung({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2000 : 25);
}

/**
 * Remembers which bytes each file held, so that an unchanged file is not read again. Each entry
 * is checked against the file when it is used: an old or cut-off cache costs only time.
 */
export class StatCache {
  readonly #file: string;
  /** By path: a stamp, a space, and an object ID. */
  readonly #entries = new Map<string, string>();
  #changed = false;

  constructor(file: string) {
    this.#file = file;
    const fields = (unlessMissing(() => readFileSync(file, "utf8")) ?? "").split("\0");
    for (let at = 0; at + 2 < fields.length; at += 2) {
      this.#entries.set(fields[at] as string, fields[at + 1] as string);
    }
  }

  get(path: string, stats: Stats): string | undefined {
    const [stamp, oid] = this.#entries.get(path)?.split(" ") ?? [];
    return stamp === stampOf(stats) ? oid : undefined;
  }

  /** Call it before the file is read: the result records the bytes that `stats` stood for. */
  expect(path: string, stats: Stats): (oid: string) => void {
    const trusted = !isYoung(stats);
    return (oid) => {
      if (!trusted) return;
      this.#entries.set(path, `${stampOf(stats)} ${oid}`);
      this.#changed = true;
    };
  }

  /** Keeps the entries of these paths for later commands. Their objects must be on disk. */
  save(paths: { has(path: string): boolean }): void {
    if (!this.#changed) return;
    let text = "";
    for (const [path, entry] of this.#entries) {
      if (paths.has(path)) text += `${path}\0${entry}\0`;
    }
    replaceFile(this.#file, text);
    this.#changed = false;
  }
}
