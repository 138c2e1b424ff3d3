// OpenCode has no command hooks. It loads this plugin, which calls `agents hook opencode` for it.
import { shellWord } from "../../domain/text.js";
import { PLUGIN_TOOLS } from "../hooks/opencode.js";
import { type Entry, type Launch, SERVER_NAME } from "./edit.js";

const HEADING = "// Records OpenCode's turns with Regraft.";

const isOurs = (text: string) => text.startsWith(HEADING);

/** The whole file is ours. */
export function pluginEntry(launch: Launch): Entry {
  return {
    isIn: isOurs,
    add(text) {
      if (text !== "" && !isOurs(text)) throw new SyntaxError("it is not Regraft's plugin");
      return pluginFor(launch);
    },
    remove: (text) => (isOurs(text) ? "" : text),
  };
}

/** The command that the plugin calls, as a shell would be given it. */
export function pluginCommandsIn(text: string): string[] {
  if (!isOurs(text)) return [];
  const launch: unknown[] = JSON.parse(/^const \[program, .*? = (\[.*\]);$/m.exec(text)?.[1] ?? "");
  return [[...launch.map(String), "hook", "opencode"].map(shellWord).join(" ")];
}

/** It only gathers what OpenCode spreads over many events, since upgrades do not renew it. */
function pluginFor(launch: Launch): string {
  return `${HEADING} \`agents connect opencode\` writes this file.
import { spawn } from "node:child_process";

const [program, ...args] = ${JSON.stringify(launch)};
const TOOLS = ${JSON.stringify(PLUGIN_TOOLS)};

export const Regraft = async ({ client, directory }) => {
  /** The turn that is under way in each session. A subagent has a session of its own. */
  const turns = new Map();
  const toolStarts = new Map();
  let lastCall = Promise.resolve();

  const run = (payload) =>
    new Promise((resolve, reject) => {
      // Detached, so that the Ctrl-C which ends OpenCode does not end the recording of it.
      const options = { cwd: directory, stdio: ["pipe", "pipe", "ignore"], detached: true };
      const child = spawn(program, [...args, "hook", "opencode"], options);
      let answer = "";
      child.stdout.setEncoding("utf8").on("data", (text) => (answer += text));
      child.on("error", reject).on("close", () => resolve(answer));
      child.stdin.on("error", reject).end(JSON.stringify(payload));
    });

  /** Calls the hook after all earlier calls, and gives its answer. It never fails. */
  const tell = (hook_event_name, { speaker }, fields) => {
    lastCall = lastCall
      .then(() => run({ hook_event_name, cwd: directory, ...speaker, ...fields }))
      .then((answer) => JSON.parse(answer || "{}"))
      .catch((error) => ({ systemMessage: \`Regraft could not record this: \${error.message}\` }))
      .then((answer) => {
        const body = { message: answer.systemMessage, variant: "warning" };
        if (body.message) client.tui.showToast({ body }).catch(() => console.error(body.message));
        return answer;
      });
    return lastCall;
  };

  const speakerOf = async (id, turn_id) => {
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    if (!parent) return { session_id: id, turn_id };
    return { session_id: parent, ...turns.get(parent)?.speaker, agent_id: id };
  };

  return {
    async config(config) {
      const server = { type: "local", command: [program, ...args, "mcp"] };
      config.mcp = { ...config.mcp, ${SERVER_NAME}: { ...server, ...config.mcp?.${SERVER_NAME} } };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      // What the user types while the agent is at work belongs to the same turn.
      if (!turns.get(sessionID)?.isBusy)
        turns.set(sessionID, { speaker: await speakerOf(sessionID, message.id), steps: [] });
      const texts = parts.map(({ text, prompt, synthetic }) => ({ text: text ?? prompt, synthetic }));
      const answer = await tell("chat.message", turns.get(sessionID), { parts: texts });
      const text = answer.hookSpecificOutput?.additionalContext;
      const id = \`\${parts.at(-1)?.id}0\`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, callID }) {
      if (TOOLS.includes(tool)) toolStarts.set(callID, Date.now());
    },

    async "tool.execute.after"({ tool, callID, sessionID, args: tool_input }, result) {
      const duration_ms = Date.now() - toolStarts.get(callID);
      if (!toolStarts.delete(callID) || !turns.has(sessionID)) return;
      const fields = { tool_name: tool, tool_input, tool_response: result?.output, duration_ms };
      await tell("tool.execute.after", turns.get(sessionID), fields);
    },

    async event({ event: { type, properties } }) {
      const { part, status, error, sessionID = part?.sessionID } = properties ?? {};
      const turn = turns.get(sessionID);
      if (!turn) return;
      if (status?.type === "busy") Object.assign(turn, { isBusy: true, error: undefined });
      if (type === "session.error") turn.error = error;
      if (part?.type === "text" && part.time?.end) turn.reply = part.text;
      if (part?.type === "step-finish") turn.steps.push(part.tokens);
      if (type !== "session.idle") return;
      turns.delete(sessionID);
      await tell(type, turn, { reply: turn.reply, error: turn.error, steps: turn.steps });
    },

    // OpenCode does not wait for \`event\`, but it does wait for this before it exits.
    async dispose() {
      for (const turn of turns.values()) tell("dispose", turn);
      turns.clear();
      await lastCall;
    },
  };
};
`;
}
