// The files that a shell script printed, or that its searches showed.

import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { commandsOf } from "../domain/shell-words.js";

/** A search that shows more files than this was not read file by file. */
export const MOST_SHOWN = 500;

/** Programs that print the files that they are given, each with its options that take a value. */
const PRINTERS = new Map([
  ["cat", /^$/],
  ["nl", /^-[bdfhilnsvw]$/],
  ["head", /^(?:-[nc]|--lines|--bytes)$/],
  ["tail", /^(?:-[nc]|--lines|--bytes)$/],
  ["sed", /^(?:-[nrE]*[ef]|--expression|--file)$/],
]);
const SEARCH_VALUE =
  /^(?:-[A-Za-z]*[efgtTmABC]|--(?:regexp|file|i?glob|type(?:-not)?|(?:in|ex)clude(?:-dir)?|max-(?:count|depth)|(?:after-|before-)?context))$/;
/** An option that gives the pattern or the script, which is otherwise the first operand. */
const GIVES_PATTERN = /^(?:-[A-Za-z]*[ef]$|--(?:regexp|expression|file)(?:=|$))/;

/** Some of the paths are guesses, and may name no file. */
export function readBy(script: string, start: string, output: string): string[] {
  const paths: string[] = [];
  /** The working folder of each subshell that is open. */
  const folders = [start];
  for (const { words, inputs, depth, isRedirected } of commandsOf(script)) {
    while (folders.length <= depth) folders.push(folders.at(-1) ?? start);
    folders.length = depth + 1;
    let folder = folders[depth] ?? start;
    let [program = "", ...args] = words;
    program = basename(program);
    if (program === "git") {
      while (args[0] === "-C" || args[0] === "--no-pager") {
        if (args.shift() === "-C") folder = resolve(folder, args.shift() ?? "");
      }
      program = `git ${args.shift()}`;
    }

    let found: string[] = [];
    const takesValue = PRINTERS.get(program);
    if (program === "cd") {
      const next = resolve(folder, args.at(-1) ?? "~");
      // Claude Code tells the folder in which the command ended, so this move may be made already.
      if (existsSync(next) || !folder.endsWith(resolve("/", args.at(-1) ?? "~")))
        folders[depth] = next;
    } else if (/^(?:ba|z)?sh$/.test(program) && /^-l?c$/.test(args[0] ?? "")) {
      found = readBy(args[1] ?? "", folder, output);
    } else if (isRedirected) {
      continue;
    } else if (takesValue) {
      const isEdit = program === "sed" && args.some((arg) => /^(?:-[nrE]*i|--in-place)/.test(arg));
      if (!isEdit) found = [...inputs, ...operandsOf(args, takesValue, program === "sed")];
    } else if (/^(?:rg|[ef]?grep|git grep)$/.test(program) && !args.includes("--files")) {
      found = shownBy(args, output);
    }
    paths.push(...found.map((path) => resolve(folder, path)));
  }
  return paths;
}

function operandsOf(args: readonly string[], takesValue: RegExp, hasPattern: boolean): string[] {
  const operands = args.filter(
    (arg, at) => !arg.startsWith("-") && !takesValue.test(args[at - 1] ?? "-"),
  );
  return hasPattern && !args.some((arg) => GIVES_PATTERN.test(arg)) ? operands.slice(1) : operands;
}

function shownBy(args: readonly string[], output: string): string[] {
  const has = (option: RegExp) => args.some((arg) => option.test(arg));
  if (output.trim() === "" || has(/^(?:-[A-Za-z]*q[A-Za-z]*|--quiet)$/)) return [];
  const operands = operandsOf(args, SEARCH_VALUE, true);
  // Other commands print bare paths too, so those count only where the search was asked for them.
  const isBare = has(/^(?:-[A-Za-z]*l[A-Za-z]*|--files-with-matches|--name-only|--heading)$/);
  return [
    ...(operands.length === 1 ? operands : []),
    ...(isBare ? output.split("\n", MOST_SHOWN) : []),
    ...namedIn(output),
  ];
}

/** What stands before the first colon of each line. A count of 0 shows nothing of its file. */
export function namedIn(output: string): string[] {
  const names = Array.from(output.matchAll(/^([^:\n]{1,300}):(?!0$)/gm), ([, name = ""]) => name);
  return [...new Set(names)].slice(0, MOST_SHOWN);
}
