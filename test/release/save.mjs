// Saves the surface of a release, which the test then holds every later build to.
//
//   node test/release/save.mjs FOLDER NAME
//
// FOLDER is a copy of the release after `npm run build`, or the installed package.
import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { collectSurface } from "./surface.js";

const [folder, name] = process.argv.slice(2);
if (!name) throw new Error("Usage: node test/release/save.mjs FOLDER NAME");
const root = realpathSync(folder);
const file = join(import.meta.dirname, "surfaces", `${name}.json`);

// Like a test, the release sees none of the caller's keys, settings or git config.
const home = realpathSync(mkdtempSync(join(tmpdir(), "regraft-surface-")));
for (const variable of Object.keys(process.env)) {
  if (variable !== "PATH") delete process.env[variable];
}
Object.assign(process.env, { HOME: home, TMPDIR: home, GIT_CONFIG_NOSYSTEM: "1" });

try {
  const surface = await collectSurface(root, join(root, "dist/types/index.d.ts"));
  const unused = Object.entries(surface.offers)
    .filter(([place, names]) => place.startsWith("command ") && names.includes("--format=json"))
    .map(([place]) => place.replace("command ", ""))
    .filter((command) => !surface.offers[`JSON of ${command}`]);
  if (unused.length > 0) {
    throw new Error(`The JSON of ${unused.join(", ")} was not collected. Add it to results.js.`);
  }
  writeFileSync(file, JSON.stringify(surface, null, 2));
  const cwd = join(import.meta.dirname, "../..");
  execFileSync(join(cwd, "node_modules/.bin/biome"), ["format", "--write", file], { cwd });
} finally {
  rmSync(home, { recursive: true, force: true });
}
