// Imports made-up transcripts of Claude Code, of 200 MB each, and prints the command's peak memory.
//
//   node bench/large-transcripts.js [SHAPE...]
import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../dist/agents.js", import.meta.url));
const BYTES = 200e6;
const FILES = 20;

/** Each makes the calls of one turn. */
const SHAPES = {
  /** Commands that print 40 KB, and an edit. */
  output(session) {
    for (let call = 0; call < 10; call++) {
      const stdout = `test ${call} passed in a moment, like the rest\n`.repeat(1_000);
      session.tool("Bash", { command: "npm test" }, { stdout }, stdout);
    }
    session.edit();
  },
  /** Only edits, each with the whole file of 60 KB. */
  edits(session) {
    for (let call = 0; call < 10; call++) session.edit();
  },
  /** One line holds it all. */
  line(session) {
    session.edit();
    session.raw('{"type":"user","message":{"content":[{"type":"tool_result","content":"');
    for (let size = 0; size < BYTES; size += 1e6) session.raw("x".repeat(1e6));
    session.raw('"}]}}\n');
  },
};

for (const shape of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SHAPES)) {
  const scratch = mkdtempSync(join(tmpdir(), "regraft-large-"));
  try {
    console.log(shape, measure(SHAPES[shape], scratch));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function measure(playTurn, scratch) {
  const [cwd, transcript, probe] = ["project", "session.jsonl", "probe.cjs"].map((it) =>
    join(scratch, it),
  );
  const env = { PATH: process.env.PATH, HOME: scratch };
  execFileSync("git", ["init", "--quiet", cwd], { env });
  const session = startSession(cwd, transcript);
  for (let turn = 1; session.size < BYTES; turn++) {
    session.add("user", `Do step ${turn}`);
    playTurn(session);
    session.add("assistant", "Changed the step.");
  }
  session.end();

  writeFileSync(probe, 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));');
  const args = ["plan", "import", "--from", "claude", "--transcript", transcript, "-f", "json"];
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ["-r", probe, COMMAND, ...args], {
    cwd,
    env,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  const { turns, edits, lost_edits } = JSON.parse(stdout).imported;
  return {
    ...{ turns, edits, lost_edits, seconds: Math.round((performance.now() - start) / 1000) },
    peak_mb: Math.round((Number(stderr.trim().split("\n").at(-1)) * 1024) / 1e6),
  };
}

function startSession(cwd, transcript) {
  const descriptor = openSync(transcript, "w");
  const lineOf = (at) => `export const value${at} = compute("the input of number ${at}");\n`;
  const texts = Array(FILES).fill(Array.from({ length: 1_000 }, (_, at) => lineOf(at)).join(""));
  const pathOf = (at) => join(cwd, `file-${at}.js`);
  let [count, edits] = [0, 0];
  const session = {
    size: 0,
    raw(text) {
      session.size += writeSync(descriptor, text);
    },
    add(type, content, fields) {
      const timestamp = new Date(Date.UTC(2026, 0) + ++count * 1000).toISOString();
      const record = { type, uuid: String(count), timestamp, cwd, message: { content }, ...fields };
      session.raw(`${JSON.stringify(record)}\n`);
    },
    tool(name, input, toolUseResult, content = "") {
      const id = `call-${count}`;
      session.add("assistant", [{ type: "tool_use", id, name, input }]);
      session.add("user", [{ type: "tool_result", tool_use_id: id, content }], { toolUseResult });
    },
    edit() {
      const [file, line] = [edits % FILES, Math.floor(edits++ / FILES)];
      const [old_string, new_string] = [`number ${line}"`, `step ${edits}"`];
      const input = { file_path: pathOf(file), old_string, new_string };
      session.tool("Edit", input, { originalFile: texts[file] });
      texts[file] = texts[file].replace(old_string, new_string);
    },
    end() {
      closeSync(descriptor);
      for (const [at, text] of texts.entries()) writeFileSync(pathOf(at), text);
    },
  };
  return session;
}
