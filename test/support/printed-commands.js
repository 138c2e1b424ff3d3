// Takes the commands out of what the CLI has printed, and runs them as a user would paste them.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { run } from "../connect/user.js";
import { AGENTS } from "./cli.js";
import { makeFolder } from "./folder.js";
import { noTerminal, runInTerminal } from "./terminal.js";

/** The commands in backticks, and those that stand as next steps under a result. */
export function commandsIn(text) {
  const found = text.matchAll(/`((?:agents|git) [^`]+)`|^ {2}((?:agents|git) .+?)(?: {3}.*)?$/gm);
  return [...new Set(Array.from(found, ([, quoted, listed]) => quoted ?? listed))];
}

/**
 * Runs a command through a shell in a copy of a folder, so that each command of a hint starts from
 * the same state. It must succeed. A correction that is not confirmed must get to its question.
 */
export async function expectToWork(folder, command, placeholders) {
  const [bin, copy] = [makeFolder(), makeFolder()];
  const script = `#!/bin/sh\nexec "${process.execPath}" "${AGENTS}" "$@"\n`;
  writeFileSync(join(bin, "agents"), script, { mode: 0o755 });
  execFileSync("cp", ["-a", `${folder}/.`, copy]);
  const PATH = bin + delimiter + process.env.PATH;
  const filled = command.replace(/\b[A-Z]{2,}\b(?!-)|…/g, (word) => placeholders[word] ?? word);

  if (/^agents plan correct\b/.test(command) && !/--yes|--dry-run/.test(command)) {
    if (noTerminal) return copy;
    const question = command.includes(" -g ") ? "Go ahead?" : "Which decision is wrong?";
    await runInTerminal(copy, ["env", `PATH=${PATH}`, "sh", "-c", filled]).shows(question);
    return copy;
  }
  const identity = {
    GIT_COMMITTER_NAME: "Test",
    GIT_AUTHOR_NAME: "Test",
    EMAIL: "test@example.com",
  };
  const env = { ...process.env, ...identity, PATH };
  const { status, stderr } = await run(["/bin/sh", "-c", filled], { cwd: copy, env });
  expect(status, `${filled}\n${stderr}`).toBe(0);
  return copy;
}
