import { shellWord } from "../../domain/text.js";
import type { AgentName } from "../agents.js";
import type { Events } from "../hooks/dialect.js";
import { allOf, type Entry, type Launch, SERVER_NAME, TOOL_TIMEOUT_SECONDS } from "./edit.js";
import { type JsonDialect, JsonText } from "./json-text.js";

/**
 * In seconds, for hooks that the agent would otherwise stop before a snapshot is saved, or before
 * the check of a correction ends. Codex allows no more.
 */
const TIMEOUTS: Partial<Record<AgentName, Record<string, number>>> = {
  claude: { SessionEnd: 10 },
  codex: { Interrupt: 3, SessionEnd: 3 },
  copilot: { Stop: 600 },
};

/** Command hooks, in the form that all agents with such hooks share. */
export function hooksEntry(
  agent: AgentName,
  events: Events,
  launch: Launch,
  dialect: JsonDialect,
): Entry {
  const command = [...launch, "hook", agent].map(shellWord).join(" ");
  const ours = commandPattern(agent);

  const entries = Object.entries(events).map(([event, matcher]): Entry => {
    const find = (json: JsonText) =>
      pathsOfHooks(json, event).find((path) => ours.test(String(json.get([...path, "command"]))));
    return {
      isIn: (text) => find(new JsonText(text, dialect)) !== undefined,
      add(text) {
        const json = new JsonText(text, dialect);
        const path = find(json);
        if (!path) {
          const timeout = TIMEOUTS[agent]?.[event];
          const hooks = [{ type: "command", command, ...(timeout && { timeout }) }];
          const group = { ...(matcher && { matcher }), hooks };
          return String(json.set(["hooks", event, -1], group));
        }
        const known = json.get([...groupOf(path), "matcher"]);
        // The matcher of a shared group is the user's too, so our hook moves to a group of its own.
        if (matcher && known && known !== matcher && !isAlone(json, path))
          return this.add(String(json.remove(path)));
        const renewed = json.set([...path, "command"], command);
        const ownsMatcher = matcher && isAlone(json, path);
        return String(ownsMatcher ? renewed.set([...groupOf(path), "matcher"], matcher) : renewed);
      },
      remove(text) {
        const json = new JsonText(text, dialect);
        const path = find(json);
        if (!path) return text;
        return this.remove(String(json.remove(isAlone(json, path) ? groupOf(path) : path)));
      },
    };
  });
  return allOf(...entries);
}

/** It must also know a hook that another installation wrote, or the user. */
function commandPattern(agent: AgentName): RegExp {
  return new RegExp(`\\b(agents|regraft)(\\.js)?['"]? hook ${agent}$`);
}

/** The commands of our hooks in the text of an agent's settings, each once. */
export function hookCommandsIn(text: string, agent: AgentName): string[] {
  const json = new JsonText(text, { comments: true });
  const commands = Object.keys(Object(json.get(["hooks"])))
    .flatMap((event) => pathsOfHooks(json, event))
    .map((path) => String(json.get([...path, "command"])));
  return [...new Set(commands)].filter((command) => commandPattern(agent).test(command));
}

/** Our server under the `mcpServers` of some object. Keys that the user adds to it are kept. */
export function serverEntry(
  within: readonly string[],
  [command, ...args]: Launch,
  dialect: JsonDialect,
  flags: readonly string[] = [],
): Entry {
  const path = [...within, "mcpServers", SERVER_NAME];
  const isIn = (text: string) => new JsonText(text, dialect).get(path) !== undefined;
  return {
    isIn,
    add: (text) =>
      String(
        new JsonText(text, dialect)
          .set([...path, "command"], command)
          .set([...path, "args"], [...args, "mcp", ...flags]),
      ),
    remove: (text) => (isIn(text) ? String(new JsonText(text, dialect).remove(path)) : text),
  };
}

/**
 * A time limit for that entry, and the variables that the agent would hold back. Values that the
 * user has set there are kept.
 */
export function serverOptions(variables: readonly string[], dialect: JsonDialect): Entry {
  const server = ["mcpServers", SERVER_NAME];
  const options: [Path, unknown][] = [
    [[...server, "timeout"], TOOL_TIMEOUT_SECONDS * 1000],
    ...variables.map((name): [Path, string] => [[...server, "env", name], `$${name}`]),
  ];
  return {
    // The server works without them, and they leave with its entry.
    isIn: () => true,
    remove: (text) => text,
    add: (text) =>
      String(
        options.reduce(
          (json, [path, value]) => (json.get(path) === undefined ? json.set(path, value) : json),
          new JsonText(text, dialect),
        ),
      ),
  };
}

type Path = (string | number)[];

function pathsOfHooks(json: JsonText, event: string): Path[] {
  return itemsOf(json, ["hooks", event]).flatMap((group) => itemsOf(json, [...group, "hooks"]));
}

function itemsOf(json: JsonText, path: Path): Path[] {
  const list = json.get(path);
  return Array.isArray(list) ? list.map((_, at) => [...path, at]) : [];
}

function groupOf(hook: Path): Path {
  return hook.slice(0, -2);
}

function isAlone(json: JsonText, hook: Path): boolean {
  return itemsOf(json, hook.slice(0, -1)).length === 1;
}
