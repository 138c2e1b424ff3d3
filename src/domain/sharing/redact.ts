// Takes this machine's folders and commands out of the text of a plan that is to leave it.

import { escapeRegExp } from "../text.js";
import { isProjectPath, type PlanRecords } from "./records.js";

/** Each folder with what stands for it. The first that fits is used. */
type Folders = readonly (readonly [folder: string | undefined, shown: string])[];

const COMMAND = /`[^`]*(?:`|$)/g;
const ABSOLUTE_PATH = /(?<![\w.~\]/-])\/[^\s/"'`]+\/[^\s"'`:,)]+/g;

export function redacted(records: PlanRecords, folders: Folders): PlanRecords {
  const patterns = folders.flatMap(([folder = "", shown]) => {
    // A folder such as /app cannot be told from a route, and says nothing of the machine.
    if (folder.lastIndexOf("/") < 1) return [];
    const literal = escapeRegExp(folder.replace(/\/$/, ""));
    return [[new RegExp(`(?<![\\w.~-])${literal}(?!\\.?[\\w-])`, "g"), shown] as const];
  });
  const text = <T extends string | null | undefined>(old: T) =>
    (old && patterns.reduce<string>((it, [folder, shown]) => it.replace(folder, shown), old)) as T;
  /** Our own messages quote commands in backticks, and give a program's output from the second line on. */
  const message = (old: string) =>
    text(old.replace(/:?\n.*/s, ""))
      .replace(COMMAND, (quoted) => (quoted.startsWith("`agents plan ") ? quoted : "[command]"))
      .replace(ABSOLUTE_PATH, "[path]");

  return {
    ...records,
    plans: records.plans.map((it) => ({ ...it, goal: text(it.goal) })),
    decisions: records.decisions.map((it) => ({
      ...it,
      task: it.kind === "repair" ? "Make the check pass" : text(it.task),
      choice: text(it.choice),
      rationale: text(it.rationale),
      alternatives: it.alternatives.map(text),
      reads: it.reads.filter(isProjectPath),
    })),
    corrections: records.corrections.map((it) => ({
      ...it,
      guidance: text(it.guidance),
      choice: text(it.choice),
    })),
    attempts: records.attempts.map(({ details, ...it }) => ({
      ...it,
      guidance: text(it.guidance),
      details: {
        ...details,
        reviews: details.reviews?.map((review) => ({ ...review, reason: text(review.reason) })),
        error_message: details.error_message && message(details.error_message),
        warnings: details.warnings?.map(message),
      },
    })),
  };
}
