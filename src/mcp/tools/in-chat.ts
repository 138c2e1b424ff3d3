// The two tools by which the calling agent makes a correction in place, itself.

import * as z from "zod";
import { type CorrectionMode, MODE_NAMES } from "../../domain/correction/modes.js";
import { RegraftError } from "../../domain/errors.js";
import { leftoversForActor, placeLines } from "../../domain/in-place/words.js";
import { ADDS, tool } from "../tool.js";
import { decisionLine, outcomeLine, section, uncheckedLines, warningLines } from "../words.js";

const MOST_DEPENDENTS = 12;
const MOST_LEFTOVERS = 20;

const JOBS: Partial<Record<CorrectionMode, string>> = {
  revert:
    "The user rejects this choice. Make the files as if the new one had been made from the start",
  replace: "The user wants this amended. Change what the guidance calls for",
  rollback: "The user wants this gone. Take it out, and mend what used it",
};

export const startCorrection = tool({
  name: "start_correction",
  title: "Start a correction",
  description:
    "Call this first when the user says that an earlier choice or turn was wrong. It changes no file, and tells you where that work stands now. Then edit as usual, and call finish_correction.",
  input: z.strictObject({
    decision_id: z
      .string()
      .describe(
        'Such as DEC-003, "last" for the newest decision that changed a file, turn:3, FILE:LINE or a commit',
      ),
    guidance: z.string().describe("What the user wants instead, in their words"),
    mode: z
      .enum(MODE_NAMES)
      .exclude(["add", "append"])
      .optional()
      .describe(
        "redo (the default) rejects the choice, fix amends it, remove takes it out. The rest are their other names",
      ),
  }),
  annotations: ADDS,
  async run({ decision_id, guidance, mode }, { project, signal, onProgress }) {
    const { report, target, dependents } = await project.corrections.start(
      {
        target_decision_id: decision_id,
        guidance,
        mode,
      },
      { signal, onProgress },
    );
    const verify = await project.plans.verifyCommand(report.plan_id);
    const check = verify === null ? "" : ` It runs \`${verify}\`, so you need not.`;
    return [
      `Correcting ${decisionLine(target)}`,
      `${JOBS[report.mode]}, in code, tests and docs, and leave no trace of the old way. Make no other edit until you have called finish_correction.${check}`,
      ...section("Its lines now, and those that use its names:", placeLines(report.places)),
      ...section(
        "Later work that builds on it:",
        dependents.slice(0, MOST_DEPENDENTS).map((it) => `- ${decisionLine(it, 60)}`),
      ),
      ...warningLines(report.warnings),
    ];
  },
});

export const finishCorrection = tool({
  name: "finish_correction",
  title: "Finish a correction",
  description:
    "Checks the edits that you have made since start_correction, and files them as the correction. If it sends something back, mend that and call it again.",
  input: z.strictObject({
    choice: z.string().describe('The choice as it now stands, in a line: "Postgres"'),
  }),
  annotations: ADDS,
  async run({ choice }, { project, signal, onProgress }) {
    const result = await project.corrections.finish(choice, { signal, onProgress });
    if (!("status" in result)) {
      return [
        "Not finished yet.",
        leftoversForActor(result.leftovers, MOST_LEFTOVERS),
        "Then call finish_correction again.",
      ];
    }
    const { error_code, error_message, outcome, verify } = result;
    if (outcome === null) {
      const mend = result.error_hint?.includes("config set setup")
        ? `Ask the user to do this: ${result.error_hint} Then`
        : "Mend them and";
      throw new RegraftError(
        error_code ?? "interrupted",
        error_message ?? "The correction was stopped.",
        {
          hint: `Your edits are still in the folder. ${mend} call finish_correction again. If you do not, they stay an ordinary turn, and are no correction: tell the user so.`,
        },
      );
    }
    const check = verify === "not_run" ? "" : ` The check ${verify}.`;
    return [
      `Corrected: ${outcomeLine(outcome)}${check} There is nothing to record, and undo_correction takes it back.`,
      ...(verify === "not_run" ? await uncheckedLines(project, result.plan_id) : []),
      ...warningLines(result.warnings),
    ];
  },
});
