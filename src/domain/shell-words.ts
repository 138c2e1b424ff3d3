// Splits a shell script into its simple commands. It expands nothing and runs nothing.

export interface Command {
  /** The program and its arguments, without their quotes. */
  words: string[];
  /** The files after `<`. */
  inputs: string[];
  /** Whether what it prints goes to a file. */
  isRedirected: boolean;
  /** How many subshells it is in. */
  depth: number;
}

const HERE_DOCUMENT = /(?<!<)<<-?\s*(['"]?)(\w+)\1(.*)\n(?:[\s\S]*?\n)??\t*\2$/gm;
const TOKEN =
  /#.*|(?<redirect>[\d&]?(?:>>|>&|>|<+))|(?<end>[;&|()\n])|(?<word>(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\.|[^\s;&|()<>'"\\])+)/g;
/** What may stand before a command's program. */
const PREFIX = /^(?:\w+=.*|[{!]|then|else|do|time|command|env)$/s;

export function commandsOf(script: string): Command[] {
  const commands: Command[] = [];
  let command: Command = { words: [], inputs: [], isRedirected: false, depth: 0 };
  let pending: string | undefined;
  const text = `${script.replace(HERE_DOCUMENT, "$3").replaceAll("\\\n", " ")}\n`;
  for (const { groups: { redirect, end, word } = {} } of text.matchAll(TOKEN)) {
    if (end) {
      if (command.words.length > 0) commands.push(command);
      const depth = Math.max(0, command.depth + Number(end === "(") - Number(end === ")"));
      // An empty command marks the end of a subshell, so that the next one does not seem part of it.
      command = { words: [], inputs: [], isRedirected: false, depth };
      if (end === ")") commands.push({ ...command, words: [] });
    } else if (word && pending) {
      if (pending === "<") command.inputs.push(unquoted(word));
      else if (/^[1&]?>>?$/.test(pending)) command.isRedirected = true;
    } else if (word && (command.words.length > 0 || !PREFIX.test(word))) {
      command.words.push(unquoted(word));
    }
    pending = redirect;
  }
  return commands;
}

function unquoted(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"|\\(.)/g,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\(["\\$`])/g, "$1") ?? "",
  );
}
