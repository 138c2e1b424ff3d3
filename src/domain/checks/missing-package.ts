// Tells a check that fails because nothing is installed from one whose tests fail.
//
// Only the first is beyond an actor. So a name that the output calls missing counts only if it is
// known to be a package or a tool, and not code that has yet to be written.

import type { ProjectFiles } from "./likely-commands.js";

const MODULE =
  /(?:Cannot find (?:module|package)|Could not resolve|Failed to resolve import) ["']((?:@[\w.-]+\/)?\w[\w.-]*)["'/]/g;
const PYTHON_MODULE = /No module named '?(\w+)'?$/gm;
const PROGRAM = /([^\s:]+): (?:(?:command )?not found|No such file or directory)$/gm;
const MODULE_BY_PATH = /Cannot find module '((?:\.+\/)*node_modules\/[^']+)'/g;
const REQUIREMENT = /(?:^\s*|["'])(\w+)/g;
const NOTHING_INSTALLED = /node_modules (?:missing|state file)|Run `bundle install`/;
const INSTALLED_PATH = /(^|\/)(node_modules|\.?venv)(\/|$)/;

export interface Evidence {
  command: string;
  output: string;
  /** The files that were checked. */
  files: ProjectFiles;
  /** The names of the packages and tools that are installed in the user's own folder. */
  installed: ReadonlySet<string>;
}

/** The programs that a shell has said it cannot find. */
export function missingPrograms(output: string): string[] {
  return namesIn(output, PROGRAM);
}

/** The words of a shell command, among which are its programs and the files that it names. */
export function wordsOf(command: string): string[] {
  return command.split(/[\s"'=;&|<>()]+/);
}

/** What the check lacks, or null if it may have failed for any other reason. */
export function missingPackage({ command, output, files, installed }: Evidence): string | null {
  const words = wordsOf(command);
  const texts = [...files.manifests];
  const packageFiles = texts.filter(([path]) => /(^|\/)package\.json$/.test(path));
  const pythonFiles = texts.filter(([path]) => /\.(toml|txt|in|cfg|py)$|Pipfile$/.test(path));
  const pythonNames = new Set(
    pythonFiles.flatMap(([, text]) =>
      namesIn(text.toLowerCase().replaceAll("-", "_"), REQUIREMENT),
    ),
  );
  const isNodePackage = (name: string) =>
    installed.has(name) || packageFiles.some(([, text]) => text.includes(`"${name}":`));
  const isPythonPackage = (name: string) =>
    installed.has(name) ||
    command.includes(`-m ${name}`) ||
    pythonNames.has(name.toLowerCase()) ||
    pythonNames.has(`py${name.toLowerCase()}`);
  const isTool = (name: string) => {
    if (name.includes("/")) return INSTALLED_PATH.test(name);
    // A tool's name may differ from its package's, as `tsc` does from `typescript`.
    const isInScript = packageFiles.some(
      ([, text]) => /ependencies"\s*:\s*\{\s*"/.test(text) && wordsOf(text).includes(name),
    );
    return isInScript || installed.has(name) || pythonNames.has(name);
  };

  return (
    namesIn(output, MODULE).find(isNodePackage) ??
    namesIn(output, MODULE_BY_PATH)[0] ??
    namesIn(output, PYTHON_MODULE).find(isPythonPackage) ??
    namesIn(output, /([^\s:]+): (?:command )?not found$/gm).find(
      (name) => !name.includes("/") && words.includes(name),
    ) ??
    missingPrograms(output).find(isTool) ??
    (NOTHING_INSTALLED.test(output) ? "the project's packages" : null)
  );
}

function namesIn(output: string, pattern: RegExp): string[] {
  // Only short lines are read, since a pattern would take too long on a bundle that was printed.
  return output
    .split(/\r?\n/)
    .filter((line) => line.length < 1_000)
    .flatMap((line) => Array.from(line.matchAll(pattern), ([, name = ""]) => name));
}
