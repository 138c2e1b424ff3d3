import { findProgram } from "../../actors/search-path.js";
import type { Environment } from "../../system/environment.js";
import { packagePath } from "../installation.js";
import type { View } from "../output.js";
import { paragraphs, type Suggestion, suggestions } from "../terminal/layout.js";

export interface DemoResult {
  folder: string;
  plan_id: string;
  attempt_id: string;
  replayed: boolean;
}

/** Corrections that the transcript has answers for. */
const MORE_CORRECTIONS: Suggestion[] = [
  ['agents plan correct -g "Use a JSON file instead of SQLite" DEC-004', "correct another choice"],
  [
    'agents plan correct -m add -g "Add a command that exports the todos as CSV" DEC-001',
    "add to the plan",
  ],
];

const quoted = (word: string) =>
  /^[\w./:@-]+$/.test(word) ? word : `"${word.replace(/["$`\\]/g, "\\$&")}"`;

/** A command line, as it would be typed. */
export function typed(args: readonly string[]): string {
  return ["agents", ...args].map(quoted).join(" ");
}

export function demoView(result: DemoResult, env: Environment): View {
  const alias = `alias agents='node ${quoted(packagePath("dist/agents.js"))}'`;
  return {
    data: result,
    rich: (screen) =>
      paragraphs(
        ["", screen.paint("magenta", "The folder is yours to go on trying commands in:")],
        suggestions(screen, [
          [`cd ${quoted(result.folder)}`, "go there"],
          !findProgram("agents", env) && [alias, "since `agents` is not on your PATH"],
          ["agents plan tree --all", "see what was superseded, too"],
          ["agents plan corrections", "read the audit trail"],
          ...(result.replayed ? MORE_CORRECTIONS : []),
        ]),
      ),
  };
}
