// Replays transcripts of Claude Code or Codex through the real hooks, and prints each one's tree.
//
//   node bench/labels.js [--command PATH/TO/agents.js] TRANSCRIPT...
//
// A transcript does not hold enough to rebuild the files, so each edit adds a line to its file.
// Edits made through the shell are not replayed.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readTranscript } from "./support/transcripts.js";

const built = fileURLToPath(new URL("../dist/agents.js", import.meta.url));
const { values, positionals } = parseArgs({
  options: { command: { type: "string", default: built } },
  allowPositionals: true,
});
if (positionals.length === 0) throw new Error("Name at least one transcript.");

for (const file of positionals) {
  const scratch = mkdtempSync(join(tmpdir(), "regraft-labels-"));
  try {
    const transcript = readTranscript(file);
    console.log(
      `${file} (${transcript.broken} lines are not JSON)\n${replay(transcript, scratch)}`,
    );
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function replay({ agent, cwd, turns }, scratch) {
  const folder = join(scratch, "project");
  const env = { PATH: process.env.PATH, HOME: scratch };
  const agents = (args, input) =>
    execFileSync(process.execPath, [resolve(values.command), ...args], {
      cwd: folder,
      env,
      input,
      encoding: "utf8",
    });
  const fire = (hook_event_name, fields) =>
    agents(
      ["hook", agent],
      JSON.stringify({ session_id: "replay", cwd: folder, hook_event_name, ...fields }),
    );

  execFileSync("git", ["init", "--quiet", folder], { env });
  agents(["connect", agent]);
  for (const [number, { prompt, reply, writes }] of turns.entries()) {
    fire("UserPromptSubmit", { prompt });
    for (const path of writes.map((written) => relative(cwd, resolve(cwd, written)))) {
      if (path.startsWith("..")) continue;
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      appendFileSync(join(folder, path), `${number}\n`);
    }
    if (reply !== null) fire("Stop", { last_assistant_message: reply });
  }
  return agents(["plan", "tree"]);
}
