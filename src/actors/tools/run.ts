// The tool that runs a shell command, and explains a failure that confinement may have caused.
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import type { ShellMode } from "../../domain/step/protocol.js";
import type { Outcome } from "../../system/supervise.js";
import { oneLine, withoutMiddle } from "../excerpt.js";
import { MAX_OUTPUT_MIB, type Shell } from "../shell/shell.js";
import { ToolError } from "./checkout.js";
import { findFiles } from "./find.js";
import { defineTool, type Tool } from "./tool.js";

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 600;
const MAX_SHOWN = 16_000;

const REACH = {
  confined: "It has no network, and writes only there and in temporary folders.",
  network: "It has the network, and writes only there and in temporary folders.",
  free: "It is not confined: change nothing outside the project.",
};

/** Whether a call is an attempt to run a command, under our name for it or a familiar one. */
export function isShellCall(toolName: string): boolean {
  return /^(run_command|run_shell_command|exec_command|shell|bash|sh)$/i.test(toolName);
}

export function runTool(shell: Shell): Tool {
  return defineTool({
    name: "run_command",
    description: `Run a shell command in the project. ${REACH[shell.mode]} Nothing outlives the call.`,
    input: z.object({
      command: z
        .string()
        .min(1)
        .refine((text) => !text.includes("\0"), "must not hold a NUL character"),
      timeout_seconds: z
        .number()
        .positive()
        .optional()
        .describe(`Default: ${DEFAULT_SECONDS}. At most ${MAX_SECONDS}.`),
    }),
    activity: ({ command }) => `run ${command}`,
    async run({ command, timeout_seconds = DEFAULT_SECONDS }, { checkout, signal, report }) {
      const seconds = Math.min(timeout_seconds, MAX_SECONDS);
      checkout.edits.watchAll(() => findFiles(checkout).map(({ location }) => location));
      const outcome = await shell.run(command, checkout.root, seconds * 1000, signal);
      const printed = Buffer.concat([outcome.stdout, outcome.stderr]).toString();
      const output = withoutMiddle(stripVTControlCharacters(printed).trimEnd(), MAX_SHOWN);
      if (outcome.code === 0 && outcome.exceeded === null) return output || "[No output.]";

      const lines = [output, `[${describeFailure(outcome, seconds)}]`];
      const denial = denialIn(output, shell.mode);
      if (denial !== null) {
        const text = `\`${oneLine(command, 80)}\` failed, it seems because ${denial.cause}.`;
        report({ type: "warning", text: `${text} ${denial.remedy}` });
        lines.push(`[Note that ${denial.cause}. Do not look for a way around that.]`);
      }
      throw new ToolError(lines.join("\n").trimStart());
    },
  });
}

function describeFailure({ code, signal, exceeded }: Outcome, seconds: number): string {
  if (exceeded === "time") return `Stopped after ${seconds} s.`;
  if (exceeded === "output") return `Stopped for printing more than ${MAX_OUTPUT_MIB} MiB.`;
  return code === null ? `Ended by ${signal}.` : `Exit code ${code}.`;
}

/** Something that confinement keeps a command from doing. */
interface Denial {
  modes: ShellMode[];
  /** How programs say that they ran into it. */
  signs: RegExp;
  cause: string;
  remedy: string;
}

const DENIALS: Denial[] = [
  {
    modes: ["confined"],
    signs:
      /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED)\b|network is unreachable|connection refused|could(n't| not) (resolve|connect)|(failure|error) (in name resolution|resolving)|name or service not known|nodename nor servname|failed to connect/i,
    cause: "commands have no network",
    remedy: "Pass --shell network to allow it.",
  },
  {
    modes: ["confined", "network"],
    signs: /\b(EROFS|EPERM)\b|read-only file system|operation not permitted/i,
    cause: "commands cannot change anything outside the checkout",
    remedy: "Pass --shell free to allow it.",
  },
];

/** A guess from a failed command's output: the kernel does not tell us what it refused. */
function denialIn(output: string, mode: ShellMode): Denial | null {
  return DENIALS.find(({ modes, signs }) => modes.includes(mode) && signs.test(output)) ?? null;
}
