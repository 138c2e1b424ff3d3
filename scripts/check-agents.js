// Runs test/real-agents against the real coding agents, which it installs outside the checkout.
// The tests get a network with nothing but loopback, and none of the caller's environment, so no
// agent can reach a vendor or a key. Arguments go to vitest: `npm run test:agents -- -t gemini`.
import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { transformSync } from "esbuild";

const checkout = join(import.meta.dirname, "..");
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "regraft-test-agents");
const bin = join(cache, "bin");

const table = readFileSync(join(checkout, "src/actors/acp/agents.ts"), "utf8");
const { code } = transformSync(table, { loader: "ts" });
const { AGENTS } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

/** Gives the `node_modules` of a package, in a folder that is named as Regraft names an adapter's. */
function install({ package: name, version, program }) {
  const folder = join(cache, `${program}-${version}`);
  const done = join(folder, "installed");
  if (!existsSync(done)) {
    console.log(`Installing ${name} ${version} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    const flags = ["--ignore-scripts", "--no-engine-strict", "--no-audit", "--no-fund"];
    execFileSync("npm", ["install", ...flags, "--prefix", folder, `${name}@${version}`], {
      cwd: folder,
      stdio: "inherit",
    });
    writeFileSync(done, "");
  }
  return join(folder, "node_modules");
}

if (process.platform !== "linux") throw new Error("This check needs Linux's network namespaces.");
rmSync(bin, { recursive: true, force: true });
mkdirSync(bin, { recursive: true });

install(AGENTS.claude.start.adapter);
const codex = install(AGENTS.codex.start.adapter);
const gemini = install({ package: "@google/gemini-cli", version: "0.72.0", program: "gemini" });
// The package `opencode-ai` only picks one of these, in an install script.
const build = `opencode-linux-${process.arch}`;
const opencode = install({ package: build, version: "1.19.5", program: "opencode" });
// So does `@github/copilot`, each time that it starts.
const copilotBuild = `@github/copilot-linux-${process.arch}`;
const copilot = install({ package: copilotBuild, version: "1.0.102", program: "copilot" });

symlinkSync(join(codex, ".bin/codex"), join(bin, "codex"));
// OpenCode would download ripgrep for its searches, and Codex brings one.
const vendor = join(codex, `@openai/codex-linux-${process.arch}/vendor`);
symlinkSync(join(vendor, readdirSync(vendor)[0], "codex-path/rg"), join(bin, "rg"));
symlinkSync(join(copilot, copilotBuild, "copilot"), join(bin, "copilot"));
symlinkSync(join(gemini, ".bin/gemini"), join(bin, "gemini"));
symlinkSync(join(opencode, build, "bin/opencode"), join(bin, "opencode"));
symlinkSync(process.execPath, join(bin, "node"));
symlinkSync(join(checkout, "dist/agents.js"), join(bin, "agents"));

const vitest = join(checkout, "node_modules/.bin/vitest");
const { status, error } = spawnSync(
  "unshare",
  [
    ...["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
    ...[vitest, "run", "--config", "test/real-agents/vitest.config.js", ...process.argv.slice(2)],
  ],
  {
    cwd: checkout,
    env: {
      PATH: `${bin}:/usr/bin:/bin:/usr/sbin:/sbin`,
      CI: "true",
      NO_COLOR: "1",
      VITEST_AGENT_CACHE: cache,
    },
    stdio: "inherit",
  },
);
if (error) throw error;
process.exitCode = status ?? 1;
