// The files that an agent read through the shell, or that a search showed it.

import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Fields } from "../../system/fields.js";
import { MOST_SHOWN, namedIn, readBy } from "../../system/shell-reads.js";
import type { Report } from "./dialect.js";

/** A call of a shell tool, in the words of any of the agents. */
export function shellReads(payload: Fields): Report | null {
  const input = payload.at("tool_input");
  const folder = resolve(
    cwdOf(payload),
    input.optional("workdir") ?? input.optional("dir_path") ?? "",
  );
  return reportOf(readBy(input.optional("command") ?? "", folder, outputOf(payload)));
}

/** A call of Claude Code's `Grep`. Its lines name no file if it was given only one. */
export function grepReads(payload: Fields): Report | null {
  const response = payload.at("tool_response");
  const content = response.optional("content") ?? "";
  const only = content && payload.at("tool_input").optional("path");
  const paths = [...response.texts("filenames"), ...namedIn(content), ...(only ? [only] : [])];
  return reportOf(paths.map((path) => resolve(cwdOf(payload), path)));
}

/** A call of Gemini CLI's search, which heads each file's lines with its path from where it looked. */
export function headedSearchReads(payload: Fields): Report | null {
  const input = payload.at("tool_input");
  const place = resolve(cwdOf(payload), input.optional("dir_path") ?? input.optional("path") ?? "");
  const output = payload.at("tool_response").optional("llmContent") ?? "";
  const paths = Array.from(output.matchAll(/^File: (.+)$/gm), ([, path = ""]) => path);
  return reportOf(paths.flatMap((path) => [resolve(place, path), place]));
}

/** A call of a search whose result starts lines with the paths, alone or before a colon. */
export function listedSearchReads(payload: Fields): Report | null {
  const output = outputOf(payload);
  const paths = [...output.split("\n", MOST_SHOWN), ...namedIn(output)];
  return reportOf(paths.map((path) => resolve(cwdOf(payload), path)));
}

function outputOf(payload: Fields): string {
  const response = payload.at("tool_response");
  return (
    payload.optional("tool_response") ??
    response.optional("stdout") ??
    response.optional("llmContent")?.replace(/^Output: /m, "") ??
    payload.at("tool_result").optional("text_result_for_llm") ??
    ""
  );
}

const cwdOf = (payload: Fields) => payload.optional("cwd") ?? "";

function reportOf(paths: readonly string[]): Report | null {
  const reads = [...new Set(paths)].filter(
    (path) => !path.includes("/.git/") && existsSync(path) && statSync(path).isFile(),
  );
  return reads.length > 0 ? { type: "files_touched", reads } : null;
}
