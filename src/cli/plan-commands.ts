import { type Command, Option } from "commander";
import { MODE_NAMES, STRATEGIES } from "../domain/correction/modes.js";
import { type Define, from } from "./define.js";
import {
  oneOf,
  repeated,
  wholeNumber,
  withApplyFlags,
  withPlanFlags,
  withStepFlags,
} from "./flags.js";

const MODES_HELP = `
Modes:
  redo      Reject the choice, and have it made again with your guidance.
  fix       Keep the choice, and amend it.
  add       Take nothing out. Your guidance becomes a new task under it.
  remove    Take it out with all that depended on it. No actor runs, unless
            --strategy in-place asks one to mend what used it.
  Their other names, which JSON uses, are revert, replace, append and rollback.

Strategies:
  in-place  One step edits the newest files, and its edit is filed back into
            the decisions.
  rebuild   Take the decision out with all that depended on it, and run those
            tasks again.
  auto      In place with a model or a coding agent, unless the decision is
            the root or has subtasks that must be planned again.

Examples:
  agents plan correct
  agents plan correct -g "Use FastAPI instead of Flask" --dry-run DEC-002
  agents plan correct -m fix -g "Listen on port 8080" DEC-002
  agents plan correct -g "Use Postgres" --use DEC-007 DEC-002
  agents plan correct -m add -g "Add a caching layer" --yes DEC-003`;

const PLAN = "a plan's ID, or the start of it (default: the latest active plan)";
const DECISION = "DEC-002, last, turn:3, FILE:LINE or a commit";

const NAMES_HELP = `
Wherever a decision is taken, you can name it as:
  DEC-002     its ID
  last        the newest decision that changed a file
  turn:3      a coding agent's third turn
  app.py:12   the decision that wrote this line
  HEAD~2      the decision whose lines this commit holds`;

const SEARCH_HELP = `
It looks in tasks, choices, prompts, replies, reasons, alternatives, paths,
commit IDs and added lines. A decision must hold every word.

Examples:
  agents plan search storage
  agents plan search body_html
  agents plan search "retry timeout" --all`;

const running = from(() => import("./commands/run.js"));
const correcting = from(() => import("./commands/correct.js"));
const undoing = from(() => import("./commands/undo.js"));
const inspecting = from(() => import("./commands/inspect.js"));
const recording = from(() => import("./commands/record.js"));
const history = from(() => import("./commands/history.js"));

const sub = (plan: Command, name: string, about: string) => plan.command(name).description(about);
const onPlan = (plan: Command, name: string, about: string) =>
  sub(plan, name, about).argument("[plan]", PLAN);

export function definePlanCommands(plan: Command, define: Define): void {
  defineRunning(plan.commandsGroup("Run:"), define);
  defineRecording(plan.commandsGroup("Record:"), define);
  defineInspecting(plan.commandsGroup("Look:"), define);
  defineCorrecting(plan.commandsGroup("Correct:"), define);
  defineSharing(plan.commandsGroup("Share:"), define);
  plan.commandsGroup("Help:").helpCommand(true);
}

function defineRunning(plan: Command, define: Define): void {
  const pausable = (command: Command) =>
    withStepFlags(command.option("--steps <n>", "pause after this many steps", wholeNumber));

  const run = sub(plan, "run", "make a plan from your files as they are, and run it");
  define(pausable(run.argument("<goal>", "what to build")), running("run"));
  define(pausable(onPlan(plan, "resume", "run the open decisions")), running("resume"));
  define(
    withPlanFlags(
      sub(plan, "import", "make a plan from commits, or from an agent's past sessions")
        .argument("[range]", "BASE..TIP, such as main..HEAD")
        .option(
          "--from <agent>",
          "instead read this folder's sessions of claude or codex (repeatable)",
          repeated,
        )
        .option("--transcript <file>", "with --from: read only this session's file")
        .option("--goal <text>", "what the work was for")
        .option("--bundle <file>", "instead take in a plan that `export --bundle` wrote"),
    ),
    history("importPlan"),
  );
  define(
    onPlan(plan, "apply", "merge a plan into your files, keeping your own edits")
      .option("--markers", "write conflict markers instead of refusing")
      .option("--again", "also write what was applied before and has left your files")
      .option("--force", "apply on another git branch than the plan's")
      .option("--branch <name>", "instead make a new branch of your commits, corrected")
      .option("--base <commit>", "with --branch: keep this commit's history as it is")
      .option("--all", "with --branch: also commit your other uncommitted changes")
      .option("--check", "with --branch: check each commit, and fold failing ones into the next")
      .option("--verify <command>", "the same, with this command as the check")
      .option("--setup <command>", "the command that readies a checkout for that check"),
    from(() => import("./commands/apply.js"))("apply"),
  );
  define(
    onPlan(plan, "archive", "end a plan; it can still be read"),
    from(() => import("./commands/archive.js"))("archive"),
  );
  define(
    sub(plan, "delete", "erase an archived plan and its audit trail")
      .argument("<plan>", "its ID")
      .option("-y, --yes", "do not ask for confirmation"),
    recording("erase"),
  );
}

function defineRecording(plan: Command, define: Define): void {
  const start = sub(plan, "new", "start a plan that records the work in your own folder");
  define(withPlanFlags(start.argument("<goal>", "what the work is for")), recording("newPlan"));
  define(
    sub(plan, "record", "store the changes since the last record or apply as a decision")
      .requiredOption("--task <text>", "what was to be done")
      .option("--choice <text>", "what was chosen (default: the task)")
      .option("--rationale <text>", "why")
      .option("--parent <id>", "the decision that it is a part of (default: the root)")
      .option("--depends-on <id>", "a decision that it builds on (repeatable)", repeated)
      .option("--outside", "no agent made these changes: never remove or redo them")
      .option("-p, --plan <plan>", PLAN)
      .addHelpText("after", NAMES_HELP),
    recording("record"),
  );
}

function defineInspecting(plan: Command, define: Define): void {
  define(sub(plan, "list", "list the plans of this folder"), inspecting("list"));
  define(onPlan(plan, "status", "show where a plan stands"), inspecting("status"));
  define(
    onPlan(plan, "tree", "show the decisions")
      .option("--unfold", "show each turn that changed nothing, and each outside change")
      .option("--all", "unfold, and include superseded ones"),
    inspecting("tree"),
  );
  define(
    sub(plan, "search", "find decisions by their words and their code, best first")
      .argument("<words>", "in quotes, if there are several")
      .argument("[plan]", PLAN)
      .option("--all", "include superseded ones")
      .option("--limit <n>", "show at most this many", wholeNumber, 20)
      .addHelpText("after", SEARCH_HELP),
    inspecting("search"),
  );
  define(
    sub(plan, "explain", "show a decision's choice, reasons and links").argument(
      "<decision>",
      DECISION,
    ),
    inspecting("explain"),
  );
  define(
    sub(plan, "blame", "show which decision wrote each line of a file")
      .argument("<file>", "a path, or PATH:LINE for one line")
      .option("-p, --plan <plan>", PLAN),
    history("blame"),
  );
  define(
    onPlan(plan, "diff", "show what a plan, correction or decision changed")
      .option("--correction <id>", "an attempt's ID, or a correction's for its latest attempt")
      .option("--decision <id>", DECISION)
      .option("--stat", "list the files only"),
    inspecting("diff"),
  );
  define(onPlan(plan, "log", "list the revisions"), inspecting("log"));
  define(onPlan(plan, "corrections", "show the audit trail"), inspecting("corrections"));
  define(
    onPlan(plan, "export", "write all decisions and the audit trail, as Markdown or JSON").option(
      "--bundle <file>",
      "instead write the whole plan, with its files, to import elsewhere",
    ),
    history("exportPlan"),
  );
}

function defineSharing(plan: Command, define: Define): void {
  const sharing = from(() => import("./commands/share.js"));
  const onRemote = (name: string, about: string) =>
    sub(plan, name, about).argument("[remote]", "a git remote's name or URL (default: origin)");
  define(
    onRemote("push", "send a whole plan to a git remote")
      .option("-p, --plan <plan>", PLAN)
      .option("-y, --yes", "do not ask for confirmation"),
    sharing("push"),
  );
  define(onRemote("pull", "take in the plans of a git remote"), sharing("pull"));
}

function defineCorrecting(plan: Command, define: Define): void {
  const confirmed = (command: Command) =>
    withStepFlags(
      command
        .option("-y, --yes", "do not ask for confirmation")
        .option("--markers", "in a removal, keep your own edits with conflict markers"),
    );

  const correct = sub(plan, "correct", "correct a decision, and what depended on it")
    .argument("[decision]", `${DECISION}; leave it out to pick one`)
    .option("-g, --guidance <text>", "what should be different, or - to read it from stdin")
    .addOption(
      new Option("--guidance-file <path>", "read the guidance from a file").conflicts("guidance"),
    )
    .addOption(oneOf("-m, --mode <mode>", "see below; redo unless given", MODE_NAMES))
    .addOption(
      oneOf("--strategy <strategy>", "see below; the setting unless given", [
        "auto",
        ...STRATEGIES,
      ]),
    )
    .option(
      "--use <work>",
      "take work that is done as the correction: edits, for those in the folder, or a later decision (repeatable)",
      repeated,
    )
    .option("--choice <text>", "with --use: the choice as it now stands")
    .option("-p, --plan <plan>", "the plan that holds the decision")
    .option("--dry-run", "only show what would change, and its cost")
    .option("--include <id>", "treat this decision as affected too (repeatable)", repeated)
    .option("--keep <id>", "neither redo nor review this decision (repeatable)", repeated)
    .addHelpText("after", NAMES_HELP)
    .addHelpText("after", MODES_HELP);
  define(confirmed(correct), correcting("correct"));

  const retry = sub(plan, "retry", "try a failed correction again")
    .argument("<correction>", "its ID")
    .option("--fresh", "reuse none of the steps that it had finished");
  define(confirmed(retry), correcting("retry"));
  define(
    sub(plan, "cancel", "cancel a correction that has not begun to execute").argument(
      "<correction>",
      "its ID",
    ),
    correcting("cancel"),
  );

  const undo = onPlan(plan, "undo", "take the last correction back, keeping later work");
  undo.option(
    "--to <revision>",
    "go back to a revision of the log, discarding all later work",
    wholeNumber,
  );
  define(withApplyFlags(undo), undoing("undo"));
  define(withApplyFlags(onPlan(plan, "redo", "take the last undo back")), undoing("redo"));
}
