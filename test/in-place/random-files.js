// Random files and random edits of them, as plain values. A file is `{text, mode}`, where each
// character of the text is one byte. A number that picks something is taken modulo what there is.
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";

const [PLAIN, EXECUTABLE, PRIVATE, SYMLINK] = [0o100644, 0o100755, 0o100600, 0o120000];

const numbered = (name, count, end) =>
  Array.from({ length: count }, (_, at) => `${name} ${at}${end}`).join("");

export const BASE = {
  "unix.txt": { text: numbered("unix", 12, "\n"), mode: PLAIN },
  "dos.txt": { text: numbered("dos", 8, "\r\n"), mode: PLAIN },
  "lib/open.txt": { text: `${numbered("caf\xe9", 4, "\n")}no line end`, mode: PLAIN },
};

/** Few, so that edits meet. Some are folders of others. */
const NAMES = ["a", "b", "a/x", "lib", "lib/open.txt", "lib/deep/y", "unix.txt"];

const pick = fc.nat(47);
const KINDS = {
  ...{ lines: 14, ending: 2, crlf: 1, empty: 1, add: 4, delete: 2, rename: 2 },
  ...{ binary: 1, symlink: 1, text: 1, chmod: 3, swap: 1 },
};
const anEdit = fc.record({
  kind: fc.oneof(
    ...Object.entries(KINDS).map(([kind, weight]) => ({ weight, arbitrary: fc.constant(kind) })),
  ),
  ...{ file: pick, line: pick, deleted: fc.nat(2), added: fc.nat(2) },
});
export const someEdits = (maxLength) => fc.array(anEdit, { minLength: 1, maxLength, size: "max" });

export const picked = (items, number) => items[number % items.length];

/** The files after some edits. The new lines name their `author`, but for a few that anyone writes. */
export function edited(start, edits, author) {
  const files = { ...start };
  for (const [at, edit] of edits.entries()) makeEdit(files, edit, `${author}.${at}`);
  return files;
}

function makeEdit(files, { kind, file, line, deleted, added }, tag) {
  const path = picked(Object.keys(files).sort(), file);
  const name = picked(NAMES, line);
  const fresh = { text: numbered(tag, 4, "\n"), mode: PLAIN };
  /** Whatever stands at a path, or in its way, goes. */
  const put = (where, state) => {
    for (const other of Object.keys(files)) {
      if (other.startsWith(`${where}/`) || where.startsWith(`${other}/`)) delete files[other];
    }
    files[where] = state;
  };
  if (kind === "add" || path === undefined) return put(name, fresh);

  const old = files[path];
  const rewrite = (text) => old.mode !== SYMLINK && put(path, { ...old, text });
  switch (kind) {
    case "lines": {
      const lines = old.text.match(/[^\n]*\n|[^\n]+/g) ?? [];
      const end = old.text.includes("\r\n") ? "\r\n" : "\n";
      const written = line % 4 === 0 ? `}${end}`.repeat(added) : numbered(tag, added, end);
      return rewrite(lines.toSpliced(line % (lines.length + 1), deleted, written).join(""));
    }
    case "ending":
      return rewrite(old.text.endsWith("\n") ? old.text.replace(/\r?\n$/, "") : `${old.text}\n`);
    case "crlf":
      return rewrite(old.text.replace(/\r?\n/g, old.text.includes("\r") ? "\n" : "\r\n"));
    case "empty":
      return rewrite("");
    case "binary":
      return rewrite(`\x89PNG\0\xff\n${tag}\n`);
    case "text":
      // A symlink's own bytes, so that nothing changes but its kind.
      return put(path, old.mode === SYMLINK ? { ...old, mode: PLAIN } : fresh);
    case "symlink":
      return put(path, { text: picked(["unix.txt", "nowhere"], line), mode: SYMLINK });
    case "chmod":
      return (
        old.mode !== SYMLINK &&
        put(path, { ...old, mode: picked([PLAIN, EXECUTABLE, PRIVATE], line) })
      );
    case "delete":
      return delete files[path];
    case "rename":
      delete files[path];
      return put(name, old);
    case "swap":
      return put(path.includes("/") ? dirname(path) : `${path}/x`, fresh);
    default:
      throw new Error(`Unknown edit ${kind}.`);
  }
}

export const oidOf = (text) =>
  createHash("sha1").update(`blob ${text.length}\0${text}`, "latin1").digest("hex");

/** Each file as a stored change holds it. */
export const statesOf = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, { text, mode }]) => [path, { oid: oidOf(text), mode }]),
  );

/** Makes a folder hold just these files. */
export function putOnDisk(folder, files) {
  for (const name of readdirSync(folder).filter((it) => it !== ".git"))
    rmSync(join(folder, name), { recursive: true });
  for (const [path, { text, mode }] of Object.entries(files)) {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if (mode === SYMLINK) symlinkSync(text, file);
    else {
      writeFileSync(file, text, "latin1");
      chmodSync(file, mode & 0o777);
    }
  }
}
