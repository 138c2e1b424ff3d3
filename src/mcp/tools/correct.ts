import * as z from "zod";
import { MODE_NAMES } from "../../domain/correction/modes.js";
import { checksByHand } from "../../domain/correction/warnings.js";
import { present, RegraftError } from "../../domain/errors.js";
import { shownSummary } from "../../domain/plan/revisions.js";
import { counted, listed } from "../../domain/text.js";
import type { CorrectionEntry, CorrectionResult, Project } from "../../index.js";
import {
  type BeforeRollback,
  decisionsAround,
  readBeforeRollback,
  redoInstructions,
} from "../redo-instructions.js";
import { CHANGES_FILES, decisionId, planId, READS, tool } from "../tool.js";
import {
  appliedLines,
  clipped,
  decisionLine,
  filesLines,
  outcomeLine,
  section,
  uncheckedLines,
  warningLines,
  whyReached,
} from "../words.js";

const aim = {
  decision_id: decisionId,
  include: z.array(decisionId).optional().describe("More decisions to treat as affected"),
  keep: z.array(decisionId).optional().describe("Decisions to leave alone, despite their links"),
};
const guidance = z.string().describe("What the user wants instead, in their words");
const actorMode = z.enum(MODE_NAMES).exclude(["remove", "rollback"]).optional();

export const previewCorrection = tool({
  name: "preview_correction",
  title: "Preview a correction",
  description:
    "What correcting a decision would remove, what would need a check, and why. It changes nothing.",
  input: z.strictObject({
    ...aim,
    mode: z
      .enum(MODE_NAMES)
      .optional()
      .describe(
        "remove (the default) previews correct_decision, and the others correct_with_actor",
      ),
  }),
  annotations: READS,
  async run({ decision_id, mode = "remove", ...overrides }, { project }) {
    const { impact, plan_id, warnings, strategy } = await project.corrections.generateDryRunReport(
      {
        ...overrides,
        target_decision_id: decision_id,
        mode,
        guidance: "A preview. The impact does not depend on the guidance.",
      },
      { markers: true },
    );
    const listedBelow = checksByHand(impact.reasons);
    const decisions = await decisionsAround(project.plans, plan_id);
    const lines = (ids: readonly string[]) =>
      ids
        .flatMap((id) => decisions.find((decision) => decision.decision_id === id) ?? [])
        .map((it) => `- ${decisionLine(it, 60)}.${whyReached(impact, it.decision_id)}`);
    const { affected_decisions, excluded_decisions, affected_files, risk_level } = impact;
    return [
      `${counted(affected_decisions.length, "decision")} affected, ${excluded_decisions.length} kept. Risk: ${risk_level}. Nothing has changed yet.`,
      ...(affected_files.length > 0 ? [`Files: ${listed(affected_files, 20)}.`] : []),
      ...warningLines(warnings.filter((text) => !listedBelow.includes(text))),
      ...section("To redo:", lines(affected_decisions)),
      ...section(
        strategy === "in-place" ? "Kept, and adapted if need be:" : "Kept, but to check:",
        lines(impact.review_decisions),
      ),
    ];
  },
});

export const correctDecision = tool({
  name: "correct_decision",
  title: "Correct a decision",
  description:
    "Removes a decision and all that depended on it from the files, keeps all other work, and hands you the tasks to redo and to check. To change a choice, start_correction is quicker. Record any unrecorded edits of yours first.",
  input: z.strictObject({ ...aim, guidance }),
  annotations: CHANGES_FILES,
  async run({ decision_id, ...input }, { project, signal }) {
    let before: BeforeRollback | undefined;
    const result = await project.corrections.correct(
      { ...input, target_decision_id: decision_id, mode: "rollback" },
      {
        // Until the agent has redone the work, no check could pass.
        verify: false,
        markers: true,
        apply: true,
        signal,
        // This is under the plan's lock, so it sees just what is then removed.
        async confirm(report) {
          before = await readBeforeRollback(project, report);
          return true;
        },
      },
    );
    assertApplied(result);
    await project.turns.noteAsOwn(result.correction_id);
    return redoInstructions(project, present(before, "the impact"), result);
  },
});

export const correctWithActor = tool({
  name: "correct_with_actor",
  title: "Have the actor correct a decision",
  description:
    "Like correct_decision, but the actor that the user has set for the plan redoes the work, outside this chat. It can take minutes and spends that actor's tokens, so use it only when the user asks for it.",
  input: z.strictObject({
    ...aim,
    guidance,
    mode: actorMode.describe(
      "redo (the default) rejects the choice, fix amends it, add adds a task under it. The rest are their other names",
    ),
  }),
  annotations: { ...CHANGES_FILES, openWorldHint: true },
  async run({ decision_id, ...input }, { project, signal, onProgress }) {
    const result = await project.corrections.correct(
      { ...input, target_decision_id: decision_id },
      { signal, onProgress },
    );
    assertApplied(result);
    await project.turns.noteAsOwn(result.correction_id);
    const { correction_id, new_decisions, reviews, verify } = result;
    const made = (await decisionsAround(project.plans, result.plan_id)).filter(({ decision_id }) =>
      new_decisions.includes(decision_id),
    );
    return [
      `Correction ${correction_id} is done, and there is nothing for you to redo or record. The project's check: ${verify.replace("_", " ")}.`,
      outcomeLine(present(result.outcome, "the outcome")),
      ...(verify === "not_run" ? await uncheckedLines(project, result.plan_id) : []),
      ...filesLines(result.apply),
      ...warningLines(result.warnings),
      ...section(
        "New:",
        made.map((decision) => `- ${decisionLine(decision)}`),
      ),
      ...section(
        "Reviewed:",
        reviews.map((it) => `- ${it.decision_id}: ${it.verdict}. ${clipped(it.reason, 120)}`),
      ),
    ];
  },
});

function assertApplied(result: CorrectionResult): void {
  const { status, correction_id, error_code, error_message, error_hint } = result;
  if (status === "applied") return;
  throw new RegraftError(
    error_code ?? "interrupted",
    `Correction ${correction_id} ${status === "failed" ? status : "was cancelled"}, and the files are as they were. ${error_message ?? ""}`.trim(),
    { hint: error_hint ?? undefined, correction_id },
  );
}

export const undoCorrection = tool({
  name: "undo_correction",
  title: "Undo a correction",
  description:
    "Takes the newest correction back: what it removed returns, and its guidance no longer holds. Later work is kept. If that is in the way, nothing changes.",
  input: z.strictObject({ plan_id: planId }),
  annotations: CHANGES_FILES,
  async run({ plan_id }, { project }) {
    const { plans } = project;
    const newest = await newestInForce(project, plan_id);
    // Edits that were made in the folder are taken out of it at once.
    const plan = await plans.undo(newest?.plan_id ?? plan_id, {
      apply: newest?.use.length ? true : undefined,
    });
    const undo = present((await plans.log(plan.plan_id))[plan.revision - 1], "the undo");
    if (undo.correction_id) await project.turns.noteAsOwn(undo.correction_id);
    return [
      `Undone: ${clipped(shownSummary(undo), 300)}`,
      outcomeLine(plan.outcome),
      ...filesLines(plan.apply),
      ...warningLines(plan.warnings),
    ];
  },
});

/** Hooks start a recorded plan, which then is the current one. A correction in the chat may be in another. */
async function newestInForce(
  { plans, corrections }: Project,
  plan_id?: string,
): Promise<CorrectionEntry | undefined> {
  const entries = await corrections.list(plan_id);
  for (const plan of plan_id === undefined ? await plans.listStored() : []) {
    if (plan.status !== "active" || plan.capture) continue;
    entries.push(...(await corrections.list(plan.plan_id)).filter(({ use }) => use.length > 0));
  }
  return entries
    .filter(
      ({ correction_id, status, undone_at }) => correction_id && status === "applied" && !undone_at,
    )
    .sort((a, b) => a.created_at.getTime() - b.created_at.getTime())
    .at(-1);
}

export const applyPlan = tool({
  name: "apply_plan",
  title: "Apply the plan",
  description:
    "Merges the plan into the files on disk, and keeps the user's own edits. It is needed only when another tool says so. On a conflict it writes nothing.",
  input: z.strictObject({
    markers: z.boolean().optional().describe("On a conflict, write conflict markers instead"),
    again: z
      .boolean()
      .optional()
      .describe("Also write what was applied and has left the files. Only if the user asks"),
    plan_id: planId,
  }),
  annotations: { ...CHANGES_FILES, idempotentHint: true },
  run: async ({ markers, again, plan_id }, { project }) =>
    appliedLines(await project.plans.apply(plan_id, { markers, again })),
});
