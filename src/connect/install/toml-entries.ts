import { isDeepStrictEqual } from "node:util";
import { parse, TomlError } from "smol-toml";
import { CODEX_NOTIFY } from "../agents.js";
import { SERVER_VARIABLES } from "../server-variables.js";
import { type Entry, type Launch, newlineOf, SERVER_NAME, TOOL_TIMEOUT_SECONDS } from "./edit.js";

// No TOML library keeps comments and layout. So the text is changed by pattern, and each result
// is parsed, to see that it means what was intended and nothing else.

type Table = Record<string, unknown>;

/** In Codex's `notify`, these words end ours. What follows them is the user's own program. */
const NOTIFY_ARGS = ["hook", CODEX_NOTIFY, "--"];
const NOTIFY_START = /^[ \t]*(["']?)notify\1[ \t]*=[ \t]*\[/gm;
const NOTIFY_OURS = new RegExp(`^[^]*?["']${CODEX_NOTIFY}["']\\s*,\\s*["']--["'](\\s*, ?)?`);
const NOTIFY_NOTE = "# Added by `agents connect codex`";

/** Our words go in front of a `notify` that is there, so taking them out restores it exactly. */
export function notifyEntry(launch: Launch): Entry {
  const ours = [...launch, ...NOTIFY_ARGS];
  const without = (text: string) => {
    const words = notifyOf(text) ?? [];
    const at = words.indexOf(CODEX_NOTIFY);
    if (at < 0) return text;
    const theirs = words.slice(at + 2);
    return changeNotify(text, theirs, (list) => list.replace(NOTIFY_OURS, ""));
  };
  return {
    isIn: (text) => notifyOf(text)?.includes(CODEX_NOTIFY) ?? false,
    add(text) {
      const now = notifyOf(text);
      if (!now) return `notify = [${printed(ours)}] ${NOTIFY_NOTE}${newlineOf(text)}${text}`;
      if (ours.every((word, at) => now[at] === word)) return text;
      const bare = without(text);
      const theirs = notifyOf(bare) ?? [];
      const front = printed(ours) + (theirs.length > 0 ? ", " : "");
      return changeNotify(bare, [...ours, ...theirs], (list) => front + list);
    },
    remove: (text) => without(text).replace(`notify = [] ${NOTIFY_NOTE}${newlineOf(text)}`, ""),
  };
}

function notifyOf(text: string): unknown[] | undefined {
  const { notify } = read(text);
  if (notify === undefined || Array.isArray(notify)) return notify;
  throw new SyntaxError('"notify" is not a list');
}

/** `change` is given the text from just inside the list's bracket to the end of the file. */
function changeNotify(text: string, notify: unknown[], change: (list: string) => string): string {
  const candidates = Array.from(text.matchAll(NOTIFY_START), ({ index, 0: start }) => {
    const inside = index + start.length;
    return text.slice(0, inside) + change(text.slice(inside));
  });
  return theOneMeaning({ ...read(text), notify }, candidates, "notify");
}

const SERVER_KEY = `mcp_servers.${SERVER_NAME}`;
const SERVER_HEADER = new RegExp(`^\\[mcp_servers\\.${SERVER_NAME}\\].*`, "m");
/** The server's table or one under it, with the blank line before, down to its last key. */
const SERVER_TABLE = new RegExp(
  `(^\\r?\\n)?^\\[mcp_servers\\.${SERVER_NAME}[.\\]].*\\r?\\n?((^[ \\t]*(#.*)?\\r?\\n)*^[ \\t]*[^[#\\s].*\\r?\\n?)*`,
  "gm",
);

/** Our server in a project's `config.toml`. Keys that the user adds to it are kept. */
export function tomlServerEntry([command, ...first]: Launch): Entry {
  const args = [...first, "mcp"];
  return {
    isIn: (text) => serverOf(text) !== undefined,
    add(text) {
      const old = serverOf(text);
      const ours = { command, args, ...serverOptions(old ?? {}) };
      const table = [...(text === "" ? [] : [text]), `[${SERVER_KEY}]`, ""].join(newlineOf(text));
      const start = old ? text : theOneMeaning(withServer(text, {}), [table], SERVER_KEY);
      // A missing key goes to the top of the table, so the last one is set first.
      return Object.entries(ours).reduceRight(withServerKey, start);
    },
    remove(text) {
      if (!serverOf(text)) return text;
      return theOneMeaning(withServer(text, null), [text.replace(SERVER_TABLE, "")], SERVER_KEY);
    },
  };
}

/** What version 0.1.0 wrote. Any other number is the user's. */
const OLD_TIMEOUT_SECONDS = 3600;

/** Codex hands a server only the variables that it names, and by default gives a tool one minute. */
function serverOptions({ env_vars = [], tool_timeout_sec = OLD_TIMEOUT_SECONDS }: Table): Table {
  if (!Array.isArray(env_vars)) throw new SyntaxError(`"${SERVER_KEY}.env_vars" is not a list`);
  const named = env_vars.map((item) => item.name ?? item);
  return {
    env_vars: [...env_vars, ...SERVER_VARIABLES.filter((name) => !named.includes(name))],
    ...(tool_timeout_sec === OLD_TIMEOUT_SECONDS && { tool_timeout_sec: TOOL_TIMEOUT_SECONDS }),
  };
}

/** Sets one key of our server. A list that only grows keeps the text of its items. */
function withServerKey(text: string, [key, value]: [string, unknown]): string {
  const server = serverOf(text) ?? {};
  const old = server[key];
  if (isDeepStrictEqual(old, value)) return text;
  const shown = Array.isArray(value) ? `[${printed(value)}]` : JSON.stringify(value);
  const line = `${key} = ${shown}`;
  const inTable = (pattern: RegExp, change: (found: string) => string) =>
    text.replace(SERVER_TABLE, (table) => table.replace(pattern, change));
  const candidates = [
    inTable(new RegExp(`^${key} *=.*`, "m"), () => line),
    inTable(SERVER_HEADER, (header) => header + newlineOf(text) + line),
  ];
  if (Array.isArray(old) && Array.isArray(value)) {
    const more = printed(value.slice(old.length));
    const ends = Array.from(text.matchAll(/]/g), ({ index }) => index);
    const grown = (comma: string) =>
      ends.map((at) => text.slice(0, at) + comma + more + text.slice(at));
    candidates.unshift(...grown(", "), ...grown(""));
  }
  return theOneMeaning(withServer(text, { ...server, [key]: value }), candidates, SERVER_KEY);
}

function serverOf(text: string): Table | undefined {
  return (read(text).mcp_servers as Record<string, Table> | undefined)?.[SERVER_NAME];
}

function withServer(text: string, server: Table | null): Table {
  const settings = read(text);
  const { [SERVER_NAME]: _old, ...others } = (settings.mcp_servers ?? {}) as Table;
  return { ...settings, mcp_servers: server ? { ...others, [SERVER_NAME]: server } : others };
}

function theOneMeaning(wanted: Table, candidates: readonly string[], key: string): string {
  // A table of servers that is empty means the same as none.
  const meaning = (settings: Table) => structuredClone({ mcp_servers: {}, ...settings });
  const found = candidates.find((text) => {
    try {
      return isDeepStrictEqual(meaning(parse(text, OPTIONS)), meaning(wanted));
    } catch (error) {
      if (error instanceof TomlError) return false;
      throw error;
    }
  });
  if (found !== undefined) return found;
  throw new SyntaxError(`the way that it is written leaves no safe place to change "${key}"`);
}

const OPTIONS = { integersAsBigInt: "asNeeded" } as const;

function read(text: string): Table {
  try {
    return parse(text, OPTIONS);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    // The rest of its message quotes the file, which may hold a key.
    const problem = cause.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new SyntaxError(`${problem} on line ${cause.line}`, { cause });
  }
}

/** A JSON string is a TOML string too. */
function printed(words: readonly string[]): string {
  return words.map((word) => JSON.stringify(word)).join(", ");
}
