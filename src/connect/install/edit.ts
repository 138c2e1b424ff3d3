/** A program and its first arguments, which together run `agents`. */
export type Launch = readonly [program: string, ...args: string[]];

/** Regraft's name among an agent's MCP servers. */
export const SERVER_NAME = "regraft";

/** How long an agent is to wait for a tool. A correction has many steps, each with its own limit. */
export const TOOL_TIMEOUT_SECONDS = 86_400;

/**
 * One of our entries in a settings file, as changes to its text. A missing file is the empty text.
 * Each function throws a `SyntaxError` for text that it cannot safely change.
 */
export interface Entry {
  isIn(text: string): boolean;
  /** Adds it, or brings it up to date. Where it is up to date, the text stays as it is. */
  add(text: string): string;
  remove(text: string): string;
}

/** What connecting changes in one file. */
export interface Edit {
  file: string;
  /** What the file gets, such as "hooks". */
  holds: string;
  entry: Entry;
  /** Another connected folder needs the entry too, so disconnecting this one leaves it. */
  isShared?: boolean;
}

export function allOf(...entries: Entry[]): Entry {
  return {
    isIn: (text) => entries.every((entry) => entry.isIn(text)),
    add: (text) => entries.reduce((so, entry) => entry.add(so), text),
    remove: (text) => entries.reduceRight((so, entry) => entry.remove(so), text),
  };
}

/** The line ending that a text uses. */
export function newlineOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** Whole lines, which stay together, at the end of a file. */
export function linesEntry(...lines: string[]): Entry {
  const block = lines.map((line) => `${line}\n`).join("");
  const offsetIn = (text: string) => `\n${text}`.indexOf(`\n${block}`);
  return {
    isIn: (text) => offsetIn(text) >= 0,
    add(text) {
      if (offsetIn(text) >= 0) return text;
      return text === "" || text.endsWith("\n") ? text + block : `${text}\n${block}`;
    },
    remove(text) {
      const at = offsetIn(text);
      return at < 0 ? text : text.slice(0, at) + text.slice(at + block.length);
    },
  };
}
