import { byCause } from "../../domain/left-out.js";
import { counted, listed } from "../../domain/text.js";
import type { CaptureStatus, Plan, RunResult } from "../../index.js";
import type { View } from "../output.js";
import {
  columns,
  type Field,
  fields,
  paragraphs,
  type Suggestion,
  suggestions,
} from "../terminal/layout.js";
import { hanging, oneLine, visible } from "../terminal/text.js";
import { costWords, timeWords } from "./words.js";

/** `named` is what a suggested command needs in order to mean this plan. */
export function planView(plan: Plan, named = ""): View {
  const { live_decisions: live, open_decisions: open } = plan;
  const isActive = plan.status === "active";
  return {
    data: plan,
    rich: (screen) =>
      paragraphs(
        fields(screen, [
          ["Goal", screen.paint("bold", visible(plan.goal))],
          ["Plan", `${plan.plan_id} (${plan.status}, revision ${plan.revision})`],
          ["Child of", plan.parent_plan_id],
          ["Started", timeWords(plan.created_at)],
          ["Received", plan.received_at ? timeWords(plan.received_at) : null],
          ["Version of", plan.diverged_from ?? null],
          ["Actor", plan.actor && visible(plan.actor)],
          ["Decisions", `${live} made${open > 0 ? `, ${open} open` : ""}`],
          ["Spent", costWords(plan.cost, plan.cost_usd)],
          ["Check", plan.verify.replace("_", " ")],
          ["Files", filesWords(plan)],
          [
            "Left out",
            plan.left_out.length > 0 &&
              Array.from(byCause(plan), ([cause, paths]) =>
                oneLine(`${listed(paths)} (${cause ?? "over max_file_mb"})`),
              ).join("; "),
          ],
          ...(plan.capture ? captureFields(plan.capture) : []),
        ]),
        suggestions(screen, [
          isActive &&
            open > 0 &&
            !plan.capture && [`agents plan resume${named}`, "run the open decisions"],
          isActive && applySuggestion(plan, named, "merge the plan into your files"),
        ]),
      ),
  };
}

function captureFields({ last_at, queued, failures }: CaptureStatus): Field[] {
  const waiting = queued > 0 ? `; ${counted(queued, "snapshot")} queued` : "";
  return [
    ["Captured", (last_at ? `last at ${timeWords(last_at)}` : "no agent's turn yet") + waiting],
    [
      "Failed",
      failures.map(({ at, message }) => `${timeWords(at)} ${oneLine(message)}`).join("\n"),
    ],
  ];
}

export function runView(plan: RunResult, named: string): View {
  const { live_decisions: live, open_decisions: open } = plan;
  const spent = plan.cost === null ? "" : `, ${costWords(plan.cost, plan.cost_usd)}`;
  const unchecked = plan.verify === "not_run" && open === 0 ? " No check was run." : "";
  const check = plan.verify === "passed" ? " The check passed." : unchecked;
  const summary = `${counted(live, "decision")} made${open > 0 ? `, ${open} open` : ""}${spent}.${check}`;
  return {
    data: plan,
    rich: (screen) =>
      paragraphs(
        [
          ...hanging(
            "",
            `${screen.paint(open > 0 ? "yellow" : "green", open > 0 ? "Paused" : "Done")}: ${summary}`,
            screen.width,
          ),
          screen.paint("dim", `Plan ${plan.plan_id}`),
          filesLine(plan, named),
        ],
        suggestions(screen, [
          [`agents plan tree${named}`, "see the decisions"],
          [`agents plan diff${named}`, "see the changes"],
          open > 0 && [`agents plan resume${named}`, "run the open decisions"],
          applySuggestion(plan, named, "merge them into your files"),
        ]),
      ),
  };
}

type FilesState = Partial<Pick<RunResult, "apply" | "applied" | "missing">>;

function filesWords({ applied, missing }: Plan): string {
  if (missing) return oneLine(`no longer have the plan's changes to ${listed(missing)}`);
  return applied ? "nothing to apply" : "not applied yet";
}

/** How a command that changed a plan has left the user's files. */
export function filesLine({ apply, applied }: FilesState, named: string): string {
  if (!apply) {
    return applied
      ? "There is nothing to apply."
      : `Your files are unchanged until \`agents plan apply${named}\`.`;
  }
  const changed = `${counted(apply.files.length, "file")} changed`;
  if (apply.files.length > 0) return `${apply.error ? "Applied in part" : "Applied"}: ${changed}.`;
  return apply.error || apply.missing
    ? "Your files are unchanged."
    : "Your files already hold the result.";
}

/** After an apply that was refused there is none, since the error's hint says what will work. */
export function applySuggestion(
  { apply, applied, missing }: FilesState,
  named: string,
  purpose: string,
): Suggestion | false {
  if (apply?.error) return false;
  if (missing ?? apply?.missing)
    return [`agents plan apply --again${named}`, "write what has left your files, too"];
  return !apply && !applied && [`agents plan apply${named}`, purpose];
}

export function planListView(plans: readonly Plan[]): View {
  return {
    data: plans,
    rows: () => ({
      head: ["plan_id", "status", "live", "open", "cost", "goal"],
      rows: plans.map((p) => [
        p.plan_id,
        p.status,
        p.live_decisions,
        p.open_decisions,
        p.cost,
        p.goal,
      ]),
    }),
    rich(screen) {
      if (plans.length === 0) {
        return paragraphs(
          ["There are no plans in this folder."],
          suggestions(screen, [
            ["agents connect claude", "record your agent, past sessions too"],
            ['agents plan run "GOAL"', "have a model do a job"],
            ["agents demo", "see an example"],
          ]),
        );
      }
      const rows = plans.map((plan) => [
        plan.plan_id,
        screen.paint(plan.status === "active" ? "green" : "dim", plan.status),
        `${plan.live_decisions}/${plan.live_decisions + plan.open_decisions}`,
        (plan.parent_plan_id ? "└ " : "") + oneLine(plan.goal),
      ]);
      return columns(screen, ["PLAN", "STATUS", "MADE", "GOAL"], rows);
    },
  };
}
