// The tools that list and search files, and the walk of the checkout that they share.

import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import ignore, { type Ignore } from "ignore";
import picomatch from "picomatch";
import * as z from "zod";
import { interrupted, messageOf } from "../../domain/errors.js";
import { isGitPath } from "../../domain/paths.js";
import { counted } from "../../domain/text.js";
import { unlessMissing } from "../../system/errno.js";
import { shorten, tail } from "../excerpt.js";
import { type Checkout, ToolError } from "./checkout.js";
import { inspectFile, splitLines } from "./files.js";
import { defineTool, linesThatFit } from "./tool.js";

const MAX_FILES = 400;

export const listTool = defineTool({
  name: "list_files",
  description: 'List the files of the project or a folder, at any depth. A glob is like "*.py".',
  input: z.object({
    path: z.string().optional(),
    glob: z.string().optional(),
  }),
  activity: ({ path, glob }) => `list ${glob ?? path ?? "files"}`,
  run: ({ path, glob }, { checkout }) => listFiles(checkout, MAX_FILES, path, glob),
});

/** Where not all fit, deep folders are folded into a count, so that the shape still shows. */
export function listFiles(checkout: Checkout, limit: number, path?: string, glob?: string): string {
  const names = findFiles(checkout, path, glob).map(({ location }) => checkout.nameOf(location));
  if (names.length === 0) return "No files.";

  let lines = names;
  let depth = names.reduce((deepest, name) => Math.max(deepest, name.split("/").length), 0);
  while (lines.length > limit && --depth > 0) {
    const folded = foldAt(depth, names);
    if (folded.length === 1) break;
    lines = folded;
  }
  const shown = linesThatFit(lines, limit);
  if (shown.length === names.length) return shown.join("\n");
  return `${shown.join("\n")}\n[Cut: there are ${names.length} files. List a folder or a glob.]`;
}

function foldAt(depth: number, names: string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of names) {
    const parts = name.split("/");
    const entry = parts.length > depth ? `${parts.slice(0, depth).join("/")}/` : name;
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  return Array.from(counts, ([entry, count]) =>
    entry.endsWith("/") ? `${entry} (${counted(count, "file")})` : entry,
  );
}

const MAX_MATCHES = 100;
const MAX_MATCH_LENGTH = 240;
const MS_PER_FILE = 2000;

export const searchTool = defineTool({
  name: "search",
  description:
    "Find lines by JavaScript regular expression, in the project or a path, with `context` lines around each.",
  input: z.object({
    pattern: z.string().min(1),
    path: z.string().optional(),
    glob: z.string().optional(),
    ignore_case: z.boolean().optional(),
    context: z.int().min(0).optional(),
  }),
  activity: ({ pattern }) => `search ${pattern}`,
  async run({ pattern, path, glob, ignore_case, context = 0 }, { checkout, signal }) {
    const findIn = matcherFor(pattern, ignore_case ? "i" : "");
    let shown: string[] = [];
    let room = MAX_MATCHES;
    for (const { location, isLink } of findFiles(checkout, path, glob)) {
      // Lets other steps, and an interrupt, get through during a long search.
      await setImmediate();
      if (signal.aborted) throw interrupted();
      const file = isLink ? null : inspectFile(location);
      if (file === null || "problem" in file) continue;

      const lines = splitLines(file.bytes);
      const matches = findIn(lines);
      if (matches.length === 0) continue;
      const found = matchLines(checkout.nameOf(location), lines, matches.slice(0, room), context);
      const all = [...shown, ...found];
      const fitting = linesThatFit(all, all.length);
      if (fitting.length > shown.length) checkout.noteRead(location);
      shown = fitting;
      room -= matches.length;
      if (shown.length < all.length) return `${shown.join("\n")}\n[Cut. Narrow the search.]`;
      if (room < 0)
        return `${shown.join("\n")}\n[Cut at ${MAX_MATCHES} matches. Narrow the search.]`;
    }
    return shown.join("\n") || "No matches.";
  },
});

/** What a search of the whole project would show, or null if that passes one of the limits. */
export function searchWithin(
  checkout: Checkout,
  pattern: RegExp,
  context: number,
  limits: { files: number; characters: number },
): string | null {
  const files = findFiles(checkout);
  if (files.length > limits.files) return null;
  let text = "";
  for (const { location, isLink } of files) {
    const file = isLink ? null : inspectFile(location);
    if (file === null || "problem" in file) continue;
    const lines = splitLines(file.bytes);
    const matches = lines
      .map((line, at): Match => [at, line.search(pattern)])
      .filter(([, column]) => column >= 0);
    for (const line of matchLines(checkout.nameOf(location), lines, matches, context))
      text += `${line}\n`;
    if (text.length > limits.characters) return null;
  }
  return text;
}

/** The index of a line, and where in it the pattern first matches. */
type Match = [index: number, column: number];

/** Only the first of adjacent lines names its file: "a.py:7: x", then "8: y". */
function matchLines(name: string, lines: string[], matches: Match[], context: number): string[] {
  const columns = new Map(matches);
  const shown: string[] = [];
  let last = Number.NEGATIVE_INFINITY;
  for (const [index] of matches) {
    const end = Math.min(index + context, lines.length - 1);
    for (let at = Math.max(index - context, last + 1, 0); at <= end; last = at++) {
      const text = around(lines[at] ?? "", columns.get(at) ?? 0);
      shown.push(`${at === last + 1 ? "" : `${name}:`}${at + 1}: ${text}`);
    }
  }
  return shown;
}

/** Of a long line, the part that holds the match, so that an edit can quote it. */
function around(line: string, column: number): string {
  const start = Math.min(column - MAX_MATCH_LENGTH / 2, line.length - MAX_MATCH_LENGTH);
  return start > 0
    ? `…${shorten(tail(line, line.length - start), MAX_MATCH_LENGTH)}`
    : shorten(line, MAX_MATCH_LENGTH);
}

/** A script's timeout is the only way to stop a pattern that backtracks without end. */
const MATCH = new Script(
  "lines.map((line, i) => [i, line.search(regex)]).filter((it) => it[1] >= 0)",
);

function matcherFor(pattern: string, flags: string): (lines: string[]) => Match[] {
  const scope = createContext({ regex: compile(pattern, flags), lines: [] });
  return (lines) => {
    scope.lines = lines;
    try {
      return MATCH.runInContext(scope, { timeout: MS_PER_FILE });
    } catch (cause) {
      throw new ToolError("That pattern takes too long to match. Use a simpler one.", { cause });
    }
  };
}

function compile(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch (cause) {
    throw new ToolError(messageOf(cause), { cause });
  }
}

/** The rules of one .gitignore file. */
interface Rules {
  folder: string;
  patterns: Ignore;
}

interface Found {
  location: string;
  isLink: boolean;
}

/**
 * The files at or under a path, sorted. It follows no symlink and leaves out what git ignores,
 * unless the path itself is ignored: then the caller plainly wants to look there.
 */
export function findFiles(checkout: Checkout, path = ".", glob?: string): Found[] {
  const start = checkout.locate(path);
  const stats = unlessMissing(() => statSync(start));
  if (stats === null) throw new ToolError(`${path} does not exist.`);
  if (!stats.isDirectory()) return [{ location: start, isLink: false }];

  const inherited = rulesAbove(checkout.root, start);
  const found = [...walk(start, isIgnored(inherited, start, true) ? [] : inherited)];
  if (!glob) return found;
  const matches = picomatch(glob, { dot: true, basename: !glob.includes("/") });
  return found.filter(
    ({ location }) => matches(relative(start, location)) || matches(checkout.nameOf(location)),
  );
}

function* walk(folder: string, inherited: Rules[]): Generator<Found> {
  const rules = [...inherited, ...rulesIn(folder)];
  const entries = readdirSync(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const location = join(folder, entry.name);
    if (isGitPath(entry.name) || isIgnored(rules, location, entry.isDirectory())) continue;
    if (entry.isDirectory()) yield* walk(location, rules);
    else yield { location, isLink: entry.isSymbolicLink() };
  }
}

function rulesIn(folder: string): Rules[] {
  const file = join(folder, ".gitignore");
  if (!unlessMissing(() => lstatSync(file))?.isFile()) return [];
  // Without the option, a file named "..." is refused as a path.
  const patterns = ignore({ ignorecase: false, allowRelativePaths: true });
  return [{ folder, patterns: patterns.add(readFileSync(file, "utf8")) }];
}

function rulesAbove(root: string, folder: string): Rules[] {
  const names = relative(root, folder).split(sep).filter(Boolean);
  return names.flatMap((_, depth) => rulesIn(join(root, ...names.slice(0, depth))));
}

/** The deepest file with a rule on the path decides. */
function isIgnored(rules: Rules[], location: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(
      relative(folder, location) + (isFolder ? "/" : ""),
    );
    if (ignored || unignored) return ignored;
  }
  return false;
}
