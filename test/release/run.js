import { execFile } from "node:child_process";
import { join } from "node:path";

export const commandOf = (root) => join(root, "dist/agents.js");

/** Runs the command of a built package, and gives its stdout. Any other exit status throws. */
export function run(root, args, { cwd, env, status = 0 } = {}) {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, ...env } };
    execFile(process.execPath, [commandOf(root), ...args], options, (error, stdout, stderr) => {
      const code = error ? (error.code ?? error.signal) : 0;
      if (code === status) resolve(stdout);
      else reject(new Error(`agents ${args.join(" ")} exited with ${code}:\n${stderr}`));
    }).stdin.end();
  });
}
