// Apart from `paths.ts`, so that start-up does not load picomatch.

import picomatch from "picomatch";
import type { PathTest } from "./paths.js";

/** As in `.gitignore`, a pattern with no slash matches in any folder, and a folder covers its files. */
export function generatedMatcher(patterns: readonly string[]): PathTest {
  if (patterns.length === 0) return () => false;
  const globs = patterns.map((pattern) => (pattern.includes("/") ? pattern : `**/${pattern}`));
  const matches = picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true });
  return (path) => matches(path);
}
