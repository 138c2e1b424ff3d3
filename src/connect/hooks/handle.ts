import { spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { messageOf } from "../../domain/errors.js";
import type { Speaker } from "../../domain/recording.js";
import { openProject, type Project } from "../../index.js";
import type { Environment } from "../../system/environment.js";
import { unlessMissing } from "../../system/errno.js";
import { Fields } from "../../system/fields.js";
import { AGENT_TITLES, type AgentName } from "../agents.js";
import { connectedToCodex } from "../codex-home.js";
import { capture } from "./capture.js";
import { CLAUDE } from "./claude.js";
import { CODEX, readNotification } from "./codex.js";
import { COPILOT } from "./copilot.js";
import type { Dialect, Report } from "./dialect.js";
import { GEMINI } from "./gemini.js";
import { addNotes, readNotes } from "./notes.js";
import { OPENCODE } from "./opencode.js";
import { takeReconnectAdvice } from "./outdated.js";
import { route } from "./route.js";

// These functions throw only for a failure that the project could not note.

const DIALECTS: Record<AgentName, Dialect> = {
  claude: CLAUDE,
  codex: CODEX,
  copilot: COPILOT,
  gemini: GEMINI,
  opencode: OPENCODE,
};

/** How long an agent may take from the end of a command to the start of its hook. */
const HOOK_START_MS = 500;

interface World {
  cwd: string;
  env: Environment;
}

/** Records what a hook was told. Gives what to answer the agent, or null for nothing. */
export async function handleHook(
  agent: AgentName,
  json: string,
  world: World,
): Promise<object | null> {
  const { env } = world;
  const dialect = DIALECTS[agent];
  const parsed = Fields.ifJson(json);
  if (parsed && dialect.isForeign?.(parsed)) return null;
  const folder = (dialect.folderVariable && env[dialect.folderVariable]) || world.cwd;
  const what = `A hook of ${AGENT_TITLES[agent]}`;
  const home = { cwd: folder, env };
  return noting(what, home, async (project) => {
    // Parsing again throws, now that the failure can be noted.
    const payload = parsed ?? Fields.parse(json);
    const report = await reportOf(payload, dialect);
    if (!report) return null;
    const speaker = speakerOf(project, agent, payload, report);
    const news = await route(project, report, {
      speaker,
      dialect,
      cwd: payload.optional("cwd") ?? folder,
      transcript:
        payload.optional("transcript_path") ?? dialect.transcriptOf?.(speaker.conversation, env),
      open: (cwd, work) => noting(what, { cwd, env }, work),
    });
    const isStart = report.type === "turn_started";
    const systemMessage =
      isStart &&
      project.turns.notingFailure("The installed hooks were not checked", () =>
        takeReconnectAdvice(project, agent),
      );
    if (!news && !systemMessage) return null;
    const hookEventName = payload.text("hook_event_name");
    const usual = { hookSpecificOutput: { hookEventName, additionalContext: news } };
    return {
      ...(systemMessage && { systemMessage }),
      ...(news && (dialect.answer?.(news) ?? usual)),
    };
  });
}

function speakerOf(project: Project, agent: AgentName, payload: Fields, report: Report): Speaker {
  const { turnField, parentField } = DIALECTS[agent];
  const turn_id = turnField && payload.optional(turnField);
  const subagent = payload.optional("agent_id");
  const parent = parentField && payload.optional(parentField);
  if (!parent || !subagent)
    return { agent, conversation: payload.text("session_id"), turn_id, subagent };
  // The parent may be a subagent itself.
  const { root = parent } = readNotes(project, { agent, conversation: parent });
  if (report.type === "subagent_started")
    addNotes(project, { agent, conversation: subagent }, { root });
  return { agent, conversation: root, turn_id, subagent };
}

/** A call of the shell also tells when a command ran, whatever else it tells. */
async function reportOf(payload: Fields, dialect: Dialect): Promise<Report | null> {
  const report = await dialect.read(payload);
  if (payload.optional("tool_name") !== dialect.shellTool) return report;
  const to = performance.timeOrigin;
  const from = to - payload.sum("duration_ms") - HOOK_START_MS;
  const command = payload.has("duration_ms") ? { from, to } : { to };
  return { ...(report?.type === "files_touched" && report), type: "files_touched", command };
}

/** Codex's `notify`. Its words are the user's own program, if there is one, and then the payload. */
export async function handleNotify(words: readonly string[], { env }: World): Promise<void> {
  // First, so that the user's program runs whatever becomes of the recording.
  const chainFailure = await startUserProgram(words, env);
  const payload = Fields.parse(words.at(-1) ?? "");
  const cwd = payload.text("cwd");
  const real = unlessMissing(() => realpathSync(cwd)) ?? cwd;
  const around = connectedToCodex(env).filter((folder) => `${real}/`.startsWith(`${folder}/`));
  if (around.length === 0) {
    if (chainFailure) throw new Error(chainFailure);
    return;
  }
  await noting("The notify of Codex", { cwd, env }, async (project) => {
    // A repository inside a connected folder is a project of its own.
    if (!around.includes(project.folder)) return;
    if (chainFailure) await project.turns.noteFailure(chainFailure);
    const report = readNotification(payload);
    if (!report) return;
    const speaker = {
      agent: "codex",
      conversation: payload.text("thread-id"),
      turn_id: payload.optional("turn-id"),
    };
    await capture(project, report, { speaker, dialect: CODEX, cwd, isEcho: true });
  });
}

/** Starts the user's program as Codex would, with no waiting. Gives the cause if it cannot. */
async function startUserProgram([program, ...args]: readonly string[], env: Environment) {
  if (program === undefined || args.length === 0) return null;
  try {
    const child = spawn(program, args, { env, stdio: "ignore" });
    child.unref();
    await once(child, "spawn");
    return null;
  } catch (error) {
    return `Your own notify program for Codex could not be started: ${messageOf(error)}`;
  }
}

async function noting<T>(
  what: string,
  { cwd, env }: World,
  work: (project: Project) => Promise<T>,
): Promise<T | null> {
  const project = await openProject(cwd, { env, create: false });
  try {
    return await work(project);
  } catch (error) {
    await project.turns.noteFailure(`${what} failed: ${messageOf(error)}`);
    return null;
  } finally {
    await project.close();
  }
}
