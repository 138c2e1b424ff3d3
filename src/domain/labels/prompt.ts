// Finds the user's own words in a prompt, among what the agent wrapped around them and what was pasted.

import { counted } from "../text.js";
import { asLabel, FENCE } from "./sentences.js";

/** Elements that an agent or an editor adds to a prompt. */
const ADDED =
  /<(system[-_]reminder|ide_\w+|environment_context|user_instructions|hook_context|local-command-\w+|command-message|additional_data|attached_files)>(?:(?!<\1>).)*?<\/\1>/gs;
const IMAGE = /\[Image: source: [^\]\n]*\]|<image name=[^>\n]*>\s*(?:<\/image>)?/g;

/** An ordinary prompt comes back as it is. */
export function ownWords(prompt: string): string {
  const words = withoutLogs(unwrapped(prompt));
  return words === prompt ? prompt : words.trim() || prompt;
}

function unwrapped(prompt: string): string {
  const text = prompt
    .replace(ADDED, "")
    .replace(/^# (?:Context from my IDE|Files mentioned by).*?^## My request for Codex:/ms, "")
    .replace(IMAGE, "[Image]")
    .trim();
  const inside = (tag: string) => new RegExp(`<${tag}>(.*?)</${tag}>`, "s").exec(text)?.[1]?.trim();
  if (text.startsWith("<command-")) {
    return `${inside("command-name") ?? ""} ${inside("command-args") ?? ""}`.trim();
  }
  if (text.startsWith("<task-notification>")) return inside("summary") ?? text;
  if (text.startsWith("<user_query>")) return inside("user_query") ?? text;
  // Claude Code writes this prompt itself when the user approves a plan.
  const title = /^Implement the following plan:\s+#+ (?:(?:Implementation )?Plan: )?(.+)/.exec(
    text,
  );
  if (title) return `Implement the plan: ${title[1]}`;
  const [, pasted = "", rest = ""] =
    /^((?:\[(?:Image|Pasted text)[^\]\n]*\]\s*)+)(.*)/s.exec(text) ?? [];
  return pasted ? `${rest} ${pasted.trim()}`.trim() : text;
}

/** Lines that a program printed, or that started it. */
const LOG_LINE = new RegExp(
  [
    /^\s*(?:[❯➜$] |\S+@\S+[:$] ?\S*\$ )/,
    /^\s*(?:\[|time=)?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )?\d\d:\d\d:\d\d/,
    /^\s*\[[\w:. /-]{2,30}\](?!\()/,
    /^\s*(?:at \S.*(?::\d+|\))$|File ".*", line \d+|Traceback \(|goroutine \d+|Caused by: |--> )/,
    /^\s*(?:Uncaught )?[\w.]*(?:Error|Exception|Warning)(?: \[\w+\])?: /,
    /^\s*(?:error|warning|fatal|panic|remote|hint|note)(?:\[\w+\]| \w+\d)?: /,
    /^\s*(?:(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|FAIL(?:ED)?|PASS(?:ED)?)\b|npm (?:ERR!|error|warn)|E {3}|ok {2}|[✓✔✗✕×●] )/,
    /^\s*(?:=== RUN|--- (?:FAIL|PASS)|exit (?:status|code) \d|make(?:\[\d\])?: |\d* +\| |[=_]{5,} \S)/,
    /^\s*[\w./@-]+\.\w+(?::\d+:|\(\d+,\d+\))|^\s+\d+:\d+ +(?:error|warning)/,
    /\b\d+% \(\d+\/\d+\)|(?:\b\w+=\S+ ){3}|" [1-5]\d\d \d/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const FAILURE = /error|exception|fatal|panic|fail/i;
const OPENING = /^(\S.{7,300}?)(?:(?<=[:?."]) (?=[[❯$]|\S+: |\S+ \d)|(?= {3}))(.*)/;
const MIN_LOG_LINES = 3;
const MAX_LINE = 500;

/**
 * Puts a count in the place of each pasted log. A log reaches from a line that looks printed over
 * all lines around it that do not look typed. Where that leaves no words, its error stands for it.
 */
function withoutLogs(text: string): string {
  const lines = text.split(/\r?\n/);
  if (lines.length < MIN_LOG_LINES) return text;
  const printed = printedLines(lines);
  if (!printed.includes(true)) return text;
  // A log often starts on the line of the words that bring it in.
  const [, opening, start] = (!printed[0] && OPENING.exec(lines[0] ?? "")) || [];
  if (opening && start && (start.startsWith("  ") || LOG_LINE.test(start.slice(0, MAX_LINE)))) {
    lines.splice(0, 1, opening, start);
    printed.splice(0, 1, false, true);
  }

  const runs: { lines: string[]; printed: number; isTyped: boolean }[] = [];
  let isCode = false;
  for (const [at, line] of lines.entries()) {
    const isFence = FENCE.test(line);
    if (isFence) isCode = !isCode;
    const isAmidLog = printed[at - 1] && printed[at + 1];
    const standsApart = at === 0 || (at === lines.length - 1 && !lines[at - 1]?.trim());
    const isTyped =
      !isCode && !isFence && !printed[at] && !isAmidLog && looksTyped(line, standsApart);
    if (runs.at(-1)?.isTyped !== isTyped) runs.push({ lines: [], printed: 0, isTyped });
    const run = runs.at(-1) as (typeof runs)[number];
    if (line.trim() && !isFence) run.lines.push(line.trim());
    if (printed[at]) run.printed++;
  }
  const logs = new Set(runs.filter((run) => run.printed >= 2 && run.lines.length >= MIN_LOG_LINES));
  if (logs.size === 0) return text;

  const count = (run: { lines: string[] }) => `[${counted(run.lines.length, "pasted line")}]`;
  const [log] = logs;
  const typed = runs.filter((run) => !logs.has(run)).flatMap((run) => run.lines);
  if (log && typed.length === 0) {
    const errors = log.lines.filter((line) => FAILURE.test(line));
    const telling = errors.find((line) => /(?:error|exception|fatal|panic)\S*: /i.test(line));
    return `${asLabel(telling ?? errors[0] ?? log.lines[0] ?? "")} ${count(log)}`;
  }
  // The words come first, since a row of the tree shows only the start.
  return [...typed, count({ lines: [...logs].flatMap((run) => run.lines) })].join(" ");
}

const MIN_ALIKE = 10;
const MIN_FENCED = 30;

/** A log in a format of its own still shows by many lines that differ only in their numbers. */
function printedLines(lines: readonly string[]): boolean[] {
  const shapes = lines.map((line) =>
    /^\s*(?:[-*|#]|\d+[.)] )/.test(line) || !/\d/.test(line)
      ? ""
      : line.slice(0, 40).replace(/\d+/g, "0").slice(0, 20),
  );
  const counts = new Map<string, number>();
  for (const shape of shapes.filter(Boolean)) counts.set(shape, (counts.get(shape) ?? 0) + 1);
  const printed = lines.map(
    (line, at) =>
      (counts.get(shapes[at] ?? "") ?? 0) >= MIN_ALIKE || LOG_LINE.test(line.slice(0, MAX_LINE)),
  );
  const fences = lines.flatMap((line, at) => (FENCE.test(line) ? at : []));
  for (let at = 0; at < fences.length; at += 2) {
    const [from = 0, to = lines.length] = fences.slice(at, at + 2);
    if (to - from > MIN_FENCED) printed.fill(true, from, to);
  }
  return printed;
}

/** Mostly plain words. Amid other lines it takes a few of them to tell. */
function looksTyped(line: string, standsApart: boolean): boolean {
  if (/^(?:\s{2}|\t)|\S {3,}\S/.test(line)) return false;
  const tokens = line.trim().split(/\s+/);
  const words = tokens.filter((token) => /^[("]?[\p{L}'’，。？]+[)",.:;?!]*$/u.test(token)).length;
  if (standsApart) return words * 2 >= tokens.length && words > 0;
  if (/^\S+: /.test(line)) return false;
  return words * 3 >= tokens.length * 2 && (words >= 4 || /\?$|\b(?:fix|please|why)\b/i.test(line));
}
