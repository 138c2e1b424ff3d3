import type { ErrorCode, ErrorDetails } from "../domain/errors.js";
import type { Cli } from "./context.js";

/** The next step after each kind of error, for those that did not come with one. */
const HINTS: Record<ErrorCode, (details: ErrorDetails) => string> = {
  usage: () => "Add --help to see how the command is used.",
  invalid_value: () => "Add --help to see how the command is used.",
  invalid_guidance: () =>
    'Say in a sentence or two what should be different: -g "Use FastAPI instead of Flask".',
  invalid_setting: () =>
    "Correct the value. `agents config` shows each setting and where it comes from.",
  invalid_transition: seeCorrections,
  unknown_plan: () => "See the plans with `agents plan list`.",
  unknown_decision: ({ plan_id }) => `See the decisions with \`${command("tree", plan_id)}\`.`,
  unknown_correction: seeCorrections,
  unknown_attempt: seeCorrections,
  ambiguous_id: () => "Give more characters of the ID.",
  no_active_plan: () =>
    'Record your agent with `agents connect claude`, which also offers to import its past sessions. Or start a plan with `agents plan run "GOAL"`, or see earlier ones with `agents plan list`.',
  plan_not_active: () =>
    'An archived plan can only be read. Start a new one with `agents plan run "GOAL"`.',
  decision_not_in_plan: ({ plan_id }) => `Leave the plan out, or name ${plan_id}.`,
  decision_not_live: ({ plan_id, replacement_id }) =>
    replacement_id
      ? `Correct ${replacement_id} instead.`
      : `See the live decisions with \`${command("tree", plan_id)}\`.`,
  wrong_status: ({ plan_id }) =>
    `See where each correction stands with \`${command("corrections", plan_id)}\`.`,
  wrong_worktree: () => "Run the command there. `git worktree list` shows where that is.",
  wrong_branch: () => "Switch back to that branch.",
  no_actor: () => "Pass --actor, or set one with `agents config set actor SPEC`.",
  missing_key: () => "Set the key in the environment, and run the command again.",
  agent_missing: () => "Install the agent, or pass another --actor.",
  confirmation_required: () => "See what it would do with --dry-run, and go ahead with --yes.",
  outside_decision: () => "Edit those files yourself, or correct a decision that an agent made.",
  cannot_keep: () => "Leave out that --keep. `--mode fix` amends a decision, and takes out less.",
  no_edits: () => "Make the change first, or leave out --use to have the actor make it.",
  no_correction_started: () => "Start one with `agents plan correct`.",
  nothing_to_undo: ({ plan_id }) => `See what has happened with \`${command("log", plan_id)}\`.`,
  nothing_to_redo: ({ plan_id }) => `See what has happened with \`${command("log", plan_id)}\`.`,
  unknown_revision: ({ plan_id }) => `See the revisions with \`${command("log", plan_id)}\`.`,
  unknown_file: ({ plan_id }) =>
    `See the files that it changes with \`${command("diff --stat", plan_id)}\`.`,
  no_repository: () => "Run the command in a git repository.",
  invalid_range: () => "Give two commits as BASE..TIP, such as main..HEAD.",
  invalid_transcript: () => "Leave out --transcript to import all sessions of this folder.",
  no_sessions: () =>
    "Run the command in the folder where the agent worked, or name a session's file with --transcript.",
  branch_exists: () => "Name a new branch.",
  invalid_bundle: () => "Nothing of it was stored. Ask its sender to export or push it again.",
  bundle_too_large: () =>
    "Nothing of it was stored. Ask its sender for a smaller plan, or for an export as text.",
  invalid_agent_settings: () => "Nothing was changed. Mend that file, and run the command again.",
  tracked_agent_settings: () =>
    "Nothing was changed. Add them to it yourself, or stop tracking it with `git rm --cached FILE`. Then run the command again.",

  actor_failed: () => "",
  bad_answer: () => "",
  bad_key: () => "Check the API key.",
  unknown_model: () => "Check the model's name in --actor.",
  model_unavailable: () => "Wait a little.",
  logged_out: () => "Start the agent by itself, and log in.",
  rate_limited: () => "The work can be resumed once the limit lifts, or now with another --actor.",
  reply_cut_off: () => "",
  endless_loop: () => "",
  budget_exceeded: () => "Raise --budget, or grant the same again.",
  limit_exceeded: () => "`agents config` shows the limits.",
  review_cycle: () =>
    "Correct again with --keep for one of them, or with guidance that settles it.",
  verify_failed: () => "Pass --no-verify to go ahead without the check.",
  regenerate_failed: () => "Mend the command with `agents config set regenerate COMMAND`.",
  declined: () => "Nothing was changed. Run the command again when you are ready.",
  git_failed: () => "Check that `git status` works in this folder.",
  remote_failed: () => "Check your access to the remote, whose address `git remote -v` shows.",
  missing_object: () =>
    "The store is damaged, and your files are untouched. `agents doctor` says what is affected, and how to mend it.",
  file_failed: () =>
    "Check the permissions of that path and the free space, and run the command again.",
  store_failed: () =>
    "Check the free space and the permissions of the store, and run the command again. `agents doctor` checks both.",
  store_too_new: () => "Upgrade Regraft. The store was left untouched.",
  bundle_too_new: () => "Upgrade Regraft. Nothing of it was stored.",
  internal: () =>
    "This is a bug in Regraft. Run the command again with REGRAFT_DEBUG=1, and report what it prints.",

  conflict: ({ plan_id }) =>
    `Run \`${command("apply --markers", plan_id)}\` and settle the conflicts by hand.`,
  plan_busy: () => "Wait for that to end, or stop it, and run the command again.",

  interrupted: () => "",
};

function seeCorrections({ plan_id }: ErrorDetails): string {
  const see = `See the corrections and their attempts with \`${command("corrections", plan_id ?? "PLAN")}\`.`;
  return plan_id ? see : `${see} \`agents plan list\` shows the plans.`;
}

function command(name: string, plan_id?: string): string {
  return `agents plan ${name}${plan_id ? ` ${plan_id}` : ""}`;
}

/** The command that tries a correction again. Without a terminal, nobody could confirm it. */
export function retryCommand({ isInteractive }: Cli, correction_id: string): string {
  return `agents plan retry ${correction_id}${isInteractive ? "" : " --yes"}`;
}

/** `resumeWith` is the command that carries on with work which has stopped halfway. */
export function hintFor(
  error: { code: ErrorCode; hint?: string | null; details?: ErrorDetails },
  resumeWith?: string,
): string {
  const first = error.hint ?? HINTS[error.code](error.details ?? {});
  const then = resumeWith ? `Finished steps are kept: go on with \`${resumeWith}\`.` : "";
  return [first, then].filter(Boolean).join(" ") || "Run the command again.";
}
