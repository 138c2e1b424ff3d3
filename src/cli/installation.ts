import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Installation } from "../connect/install/launcher.js";

/** A path in the installed package. All of the bundle lies directly in its `dist` folder. */
export function packagePath(path: string): string {
  return join(__dirname, "..", path);
}

export function packageVersion(): string {
  return manifest().version;
}

export function thisInstallation(): Installation {
  const oldestNode = manifest().engines.node.replace(">=", "");
  return { node: process.execPath, script: packagePath("dist/agents.js"), oldestNode };
}

function manifest(): { version: string; engines: { node: string } } {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
}
