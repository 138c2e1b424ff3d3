import { shownSummary } from "../../domain/plan/revisions.js";
import { counted, listed, shellWord } from "../../domain/text.js";
import type {
  BundleResult,
  PullResult,
  PushPreview,
  PushResult,
  ReceivedPlan,
  Revision,
} from "../../index.js";
import type { View } from "../output.js";
import { fields, paragraphs, suggestions } from "../terminal/layout.js";
import type { Screen } from "../terminal/screen.js";
import { fit, hanging, oneLine } from "../terminal/text.js";

/** A plan, with what a suggested command needs in order to mean it. */
export type Named = readonly [plan: ReceivedPlan, named: string];

const REVISIONS_SHOWN = 5;

const sentence = (screen: Screen, label: string, text: string) =>
  hanging(label && screen.paint("green", `${label}: `), oneLine(text), screen.width);

export function bundleView(result: BundleResult, given: string): View {
  const size = `${Math.ceil(result.bytes / 1024).toLocaleString("en-US")} KB`;
  return {
    data: result,
    rich: (screen) =>
      paragraphs(
        [
          ...sentence(screen, "Exported", `${given} (${size}).`),
          screen.paint("dim", `Plan ${result.plan_id}`),
          ...sentence(
            screen,
            "",
            `It holds ${counted(result.prompts.length, "prompt")}, and every version of the project's files that the plan has seen, committed or not.`,
          ),
        ],
        suggestions(screen, [
          [`agents plan import --bundle ${oneLine(shellWord(given))}`, "take it in elsewhere"],
        ]),
      ),
  };
}

/** It names every prompt and every file, since any one of them could be what must stay here. */
export function pushPreviewLines(screen: Screen, preview: PushPreview): string[] {
  const { plan_id, remote, prompts, uncommitted_files: files } = preview;
  const list = (title: string, items: readonly string[]) =>
    items.length === 0 ? [`${title}: none.`] : [`${title}:`, ...items.map((it) => `  ${it}`)];
  return [
    ...paragraphs(
      sentence(screen, "", `Everyone who can read ${remote} will have plan ${plan_id}.`),
      list(
        "Prompts that would leave this machine, with the agents' replies",
        prompts.map(({ decision_id, kind, text }) =>
          fit(`${decision_id}  ${kind.padEnd(8)}  ${oneLine(text)}`, screen.width - 2),
        ),
      ),
      list("Files with contents, now or earlier, that no commit there holds", files.map(oneLine)),
    ),
    "",
  ];
}

export function pushView(result: PushResult): View {
  const { outcome, remote, plan_id, ref } = result;
  const [label, text] = {
    new: ["Pushed", `${remote} now has plan ${plan_id}.`],
    updated: ["Pushed", `${remote} is up to date with plan ${plan_id}.`],
    unchanged: ["", `${remote} has all of plan ${plan_id} already, so nothing was pushed.`],
    behind: ["", `${remote} has all of plan ${plan_id} and more, so nothing was pushed.`],
    diverged: [
      "Pushed",
      `plan ${plan_id} has gone on differently here and on ${remote}. Yours now stands there beside the other version, which is untouched.`,
    ],
  }[outcome] as [string, string];
  const pull = `agents plan pull${remote === "origin" ? "" : ` ${oneLine(shellWord(remote))}`}`;
  return {
    data: result,
    rich: (screen) =>
      paragraphs(
        [...sentence(screen, label, text), screen.paint("dim", ref)],
        suggestions(screen, [
          (outcome === "new" || outcome === "updated") && [pull, "get it in another clone"],
          outcome === "behind" && [pull, "get the rest"],
          outcome === "diverged" && [pull, "get the other version, as a plan of its own"],
        ]),
      ),
  };
}

export function receivedView(named: Named): View {
  return { data: named[0], rich: (screen) => receivedLines(screen, named) };
}

export function pullView(result: PullResult, plans: readonly Named[]): View {
  const { remote, found, refused } = result;
  const nothing = found === 0 ? `${remote} has no plans.` : `${remote} has nothing new.`;
  return {
    data: result,
    rich: (screen) =>
      plans.length + refused.length === 0
        ? sentence(screen, "", nothing)
        : paragraphs(...plans.map((plan) => receivedLines(screen, plan))),
  };
}

function receivedLines(screen: Screen, [plan, named]: Named): string[] {
  const { outcome, plan_id, arrived, only_here, renumbered, applied, diverged_from: own } = plan;
  if (outcome === "unchanged") return [`All of plan ${plan_id} is here already.`];
  const isActive = plan.status === "active";
  const revisions = (all: readonly Revision[]) =>
    [
      ...(all.length > REVISIONS_SHOWN ? [`… ${all.length - REVISIONS_SHOWN} earlier`] : []),
      ...all
        .slice(-REVISIONS_SHOWN)
        .map((it) =>
          fit(`${it.revision} ${it.kind}: ${oneLine(shownSummary(it))}`, screen.width - 12),
        ),
    ].join("\n");
  const hasDiverged = outcome === "diverged";
  const head = {
    new: sentence(screen, "Received", plan.goal),
    updated: sentence(screen, "Updated", plan.goal),
    diverged: hanging(
      screen.paint("yellow", "Diverged: "),
      `plan ${own} has gone on differently here and elsewhere. Yours is untouched, and theirs is now a plan of its own.`,
      screen.width,
    ),
  }[outcome];
  return paragraphs(
    head,
    fields(screen, [
      ["Yours", hasDiverged && `${own}\n${revisions(only_here)}`],
      ["Theirs", hasDiverged && `${plan_id}\n${revisions(arrived)}`],
      ["Plan", !hasDiverged && `${plan_id} (${plan.status}, revision ${plan.revision})`],
      ["New", !hasDiverged && (revisions(arrived) || "entries of the audit trail")],
      ["Renumbered", listed(renumbered.map((it) => `${it.original_id} → ${it.decision_id}`))],
      ["Files", applied ? "yours have all of it" : "yours are unchanged, and lack some of it"],
    ]),
    suggestions(screen, [
      [`agents plan tree${named}`, `see ${hasDiverged ? "their" : "the"} decisions`],
      [`agents plan corrections${named}`, "see the audit trail"],
      isActive &&
        !applied && [
          `agents plan apply${named}`,
          `merge ${hasDiverged ? "their changes" : "it"} into your files`,
        ],
      hasDiverged && [`agents plan archive ${plan_id}`, "set theirs aside"],
    ]),
  );
}
