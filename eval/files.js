// A set of files is a Map from each path to its bytes.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const STORES = [".git", ".regraft"];

export function readFiles(folder, under = "") {
  const entries = readdirSync(join(folder, under), { withFileTypes: true }).flatMap((entry) => {
    const path = join(under, entry.name);
    if (STORES.includes(path)) return [];
    if (entry.isDirectory()) return [...readFiles(folder, path)];
    return entry.isFile() ? [[path, readFileSync(join(folder, path))]] : [];
  });
  return new Map(entries);
}

export function writeFiles(folder, files) {
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A correction brings no ignored file back from its checkout, so neither side is judged on any. */
export function deleteIgnored(folder) {
  execFileSync("git", ["init", "--quiet"], { cwd: folder });
  execFileSync("git", ["clean", "-qfdX"], { cwd: folder });
}

/** The files whose name or text matches. */
export function pathsMatching(files, pattern) {
  const found = [...files].filter(([path, bytes]) => pattern.test(`${path}\n${bytes}`));
  return found.map(([path]) => path);
}

/** Each line that matches, as PATH:LINE. */
export function linesMatching(files, pattern) {
  return [...files].flatMap(([path, bytes]) =>
    `${bytes}`.split("\n").flatMap((line, at) => (pattern.test(line) ? [`${path}:${at + 1}`] : [])),
  );
}

export const digestOf = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");
