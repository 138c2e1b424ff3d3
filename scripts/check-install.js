// Installs the package outside the checkout, from a tarball and from a git URL, and uses each copy:
// the command against a model server on loopback, the page that it serves, and the library with the
// manual's own examples. The git URL sees only what is committed.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const checkout = join(import.meta.dirname, "..");
const tool = (name) => join(checkout, "node_modules/.bin", name);
const scratch = mkdtempSync(join(tmpdir(), "regraft-install-"));

function run(cwd, [command, ...args], env = {}) {
  console.log(`$ ${command} ${args.join(" ")}`);
  execFileSync(command, args, { cwd, stdio: "inherit", env: { ...process.env, ...env } });
}

function checkCommand(bin) {
  run(scratch, [join(bin, "regraft"), "--version"]);
  const test = (...args) =>
    run(checkout, [tool("vitest"), "run", ...args], { VITEST_AGENTS: join(bin, "agents") });
  test("test/cli/story");
  test("test/ui/serves");
}

/** Only Node's types are at hand, so a dependency's type that showed through would not resolve. */
function checkLibrary(app) {
  const manual = readFileSync(join(checkout, "docs/library.md"), "utf8");
  const examples = Array.from(manual.matchAll(/^```ts\n(.*?)^```/gms), ([, code]) => code);
  writeFileSync(join(app, "manual.mts"), examples.join("\n"));
  const types = ["--types", "node", "--typeRoots", join(checkout, "node_modules/@types")];
  run(app, [
    tool("tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    ...types,
    "manual.mts",
  ]);
  const folder = join(scratch, "empty");
  mkdirSync(folder);
  run(folder, [process.execPath, join(app, "manual.mjs")], {
    XDG_CACHE_HOME: join(scratch, "cache"),
  });
}

try {
  run(checkout, ["npm", "pack", "--silent", "--pack-destination", scratch]);
  const tarball = join(scratch, readdirSync(scratch)[0]);
  run(checkout, [tool("publint"), "run", "--strict", tarball]);
  run(scratch, ["npm", "install", "--global", "--prefix", join(scratch, "global"), tarball]);
  checkCommand(join(scratch, "global/bin"));
  chmodSync(scratch, 0o755);
  run(checkout, [
    process.execPath,
    "scripts/check-ordinary-user.js",
    join(scratch, "global/bin/agents"),
  ]);

  const app = join(scratch, "app");
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), '{"private": true}');
  run(app, ["npm", "install", `git+file://${checkout}`]);
  checkCommand(join(app, "node_modules/.bin"));
  checkLibrary(app);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
