import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import picomatch from "picomatch";
import { isGitPath } from "../../domain/git-path.js";
import { unlessMissing } from "../../system/errno.js";
import type { Checkout } from "./checkout.js";
import { ToolError } from "./tool.js";

/** The rules of one .gitignore file. */
interface Rules {
  folder: string;
  patterns: Ignore;
}

export interface Found {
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
