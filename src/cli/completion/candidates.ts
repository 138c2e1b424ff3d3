import type { Argument, Command, Option } from "commander";
import { AGENT_NAMES as ACTOR_AGENTS } from "../../actors/acp/agents.js";
import { AGENT_NAMES } from "../../connect/agents.js";
import { shownSummary } from "../../domain/plan/revisions.js";
import { SHELL_MODES } from "../../domain/step/protocol.js";
import type { Project } from "../../index.js";
import { DEFINITIONS, SETTING_KEYS } from "../../settings/definitions.js";
import type { Cli } from "../context.js";

export type Candidate = readonly [word: string, meaning?: string];

const bare = (words: readonly string[]) => words.map((word): Candidate => [word]);

/** By the name of a flag or an argument. */
const FIXED: Record<string, Candidate[]> = {
  agent: bare(AGENT_NAMES),
  actor: bare(ACTOR_AGENTS),
  shell: bare(SHELL_MODES),
  key: SETTING_KEYS.map((key) => [key, DEFINITIONS[key].about]),
};

async function decisions({ plans }: Project): Promise<Candidate[]> {
  const { decisions } = await plans.tree();
  // A turn comes before its parts. Of several conversations, the newest has the last word.
  const turns = new Map<string, string>();
  const inTurns = new Set<string | null>();
  for (const { decision_id, parent_id, turn, task } of decisions) {
    if (!turn) continue;
    if (!inTurns.has(parent_id)) turns.set(`turn:${turn.number}`, task);
    inTurns.add(decision_id);
  }
  return [
    ...decisions.map(({ decision_id, task }): Candidate => [decision_id, task]),
    ["last", "the newest decision that changed a file"],
    ...turns,
  ];
}

const STORED: Record<string, (project: Project) => Promise<Candidate[]>> = {
  decision: decisions,
  include: decisions,
  keep: decisions,
  use: async (project) => [["edits", "the edits in your folder"], ...(await decisions(project))],
  parent: decisions,
  "depends-on": decisions,
  plan: async ({ plans }) => (await plans.listStored()).map(({ plan_id, goal }) => [plan_id, goal]),
  correction: async ({ corrections }) =>
    (await corrections.list()).flatMap(({ correction_id, status, guidance }) =>
      correction_id ? [[correction_id, `${status}: ${guidance}`] as const] : [],
    ),
  to: async ({ plans }) => (await plans.log()).map((it) => [String(it.revision), shownSummary(it)]),
};

/** What the last of these words could become. */
export async function candidatesFor(
  cli: Cli,
  program: Command,
  words: readonly string[],
): Promise<readonly Candidate[]> {
  // Bash makes three words of `turn:3`, and replaces only what follows the colon.
  const whole = words
    .join("\0")
    .replace(/\0:(\0|$)/g, ":")
    .split("\0");
  const typed = whole.at(-1) ?? "";
  const kept = typed === words.at(-1) ? 0 : typed.lastIndexOf(":") + 1;
  const all = await candidatesAt(cli, program, whole.slice(0, -1), typed.startsWith("-"));
  return all
    .filter(([word]) => word.toLowerCase().startsWith(typed.toLowerCase()))
    .map(([word, meaning]) => [word.slice(kept), meaning]);
}

async function candidatesAt(
  cli: Cli,
  program: Command,
  before: readonly string[],
  isDashed: boolean,
): Promise<Candidate[]> {
  const { command, slot, isFlagValue } = positionAfter(program, before);
  const help = command.createHelp();
  if (isDashed && !isFlagValue) {
    return help.visibleOptions(command).map(({ long = "", description }) => [long, description]);
  }
  if (!slot) return help.visibleCommands(command).map((sub) => [sub.name(), sub.description()]);
  if (slot.argChoices) return bare(slot.argChoices);
  const lookUp = STORED[slot.name()];
  if (!lookUp) return FIXED[slot.name()] ?? [];
  // Nobody would see a warning here, so it must not use one up.
  const { openProject } = await import("../../index.js");
  const project = await openProject(cli.cwd, { env: cli.env, create: false });
  return Promise.resolve(lookUp(project)).finally(() => project.close());
}

/** What the word at the cursor would be to a command. */
interface Position {
  command: Command;
  /** The flag whose value it is, or else the argument. Neither, where no more is taken. */
  slot: Option | Argument | undefined;
  isFlagValue: boolean;
}

/** `before` holds the words between the program's name and the cursor's word. */
function positionAfter(program: Command, before: readonly string[]): Position {
  let command = program;
  let awaiting: Option | undefined;
  let taken = 0;
  for (const word of before) {
    const sub = command.commands.find((other) => other.name() === word);
    // Bash makes a word of the "=" in --flag=value.
    if (awaiting) awaiting = word === "=" ? awaiting : undefined;
    else if (word.startsWith("-")) {
      awaiting = command.options.find(
        ({ long, short, required }) => required && [long, short].includes(word),
      );
    } else if (sub) command = sub;
    else taken++;
  }
  return {
    command,
    slot: awaiting ?? command.registeredArguments[taken],
    isFlagValue: awaiting !== undefined,
  };
}
