// Reads the turns out of a transcript of Claude Code or Codex, as their hooks would have told them.
import { readFileSync } from "node:fs";

const NO_PROMPT = /^(<local-command|<bash-|<task-notification|\[Request interrupted)/;
const PATCHED = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;

/**
 * Each turn is `{ at, prompt, reply, writes, edits }`. The reply is null if the turn was interrupted.
 * `edits` are those that succeeded, each `{ path, added, deleted }` with its lines.
 */
export function readTranscript(file) {
  const lines = readFileSync(file, "utf8").split("\n").filter(Boolean);
  const records = lines.flatMap(parsed);
  const meta = records.find(({ type }) => type === "session_meta");
  return {
    agent: meta ? "codex" : "claude",
    cwd: meta?.payload.cwd ?? records.find(({ cwd }) => cwd).cwd,
    turns: meta ? codexTurns(records) : claudeTurns(records),
    isSubagent: typeof meta?.payload.source === "object",
    broken: lines.length - records.length,
  };
}

/** Taking secrets out of a published transcript can leave a line that is no longer JSON. */
function parsed(line) {
  try {
    return [JSON.parse(line)];
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

function claudeTurns(records) {
  const turns = [];
  for (const record of records) {
    const { type, message, isMeta, isSidechain, isCompactSummary, toolUseResult } = record;
    if (toolUseResult?.structuredPatch) turns.at(-1)?.edits.push(claudeEdit(toolUseResult));
    if (!message || isMeta || isSidechain || isCompactSummary) continue;
    const { content } = message;
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const text = blocks.flatMap((block) => block.text ?? []).join("\n");
    const turn = turns.at(-1);
    if (type === "user" && text && !NO_PROMPT.test(text)) {
      turns.push(newTurn(record, asTyped(text)));
    } else if (type === "assistant" && turn) {
      const calls = blocks.filter((block) => block.type === "tool_use");
      turn.reply = calls.length > 0 ? null : text || turn.reply;
      for (const { name, input } of calls) {
        if (/^(Write|Edit|MultiEdit)$/.test(name)) turn.writes.push(input.file_path);
      }
    }
  }
  return turns;
}

const newTurn = ({ timestamp }, prompt) => ({
  at: timestamp,
  prompt,
  reply: null,
  writes: [],
  edits: [],
});

function editOf(path, lines) {
  const side = (sign) => lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
  return { path, added: side("+"), deleted: side("-") };
}

function claudeEdit({ type, filePath, content, structuredPatch }) {
  if (type === "create") return { path: filePath, added: content.split("\n"), deleted: [] };
  return editOf(
    filePath,
    structuredPatch.flatMap(({ lines }) => lines),
  );
}

function codexEdits(patch) {
  const [, ...parts] = patch.split(/^\*\*\* (?:Add|Update|Delete) File: /m);
  return parts.map((part) => {
    const [path, ...lines] = part.split("\n");
    return editOf(/^\*\*\* Move to: (.+)/.exec(lines[0])?.[1] ?? path, lines);
  });
}

/** A hook is told a slash command as it was typed. */
function asTyped(text) {
  const part = (name) =>
    new RegExp(`<command-${name}>(.*?)</command-${name}>`, "s").exec(text)?.[1];
  return part("name") ? `${part("name")} ${part("args") ?? ""}`.trim() : text;
}

function codexTurns(records) {
  const turns = [];
  const patches = new Map();
  for (const record of records) {
    const { payload } = record;
    const turn = turns.at(-1);
    if (payload?.type === "user_message") {
      turns.push(newTurn(record, payload.message));
    } else if (turn && payload?.type === "task_complete") {
      turn.reply = payload.last_agent_message ?? "";
    } else if (turn && payload?.name === "apply_patch" && payload.input) {
      turn.writes.push(...Array.from(payload.input.matchAll(PATCHED), ([, path]) => path));
      patches.set(payload.call_id, payload.input);
    } else if (patches.has(payload?.call_id) && payload.output?.includes("Success.")) {
      turn.edits.push(...codexEdits(patches.get(payload.call_id)));
    }
  }
  return turns;
}
