// What a preview warns of.

import { pathsOf } from "../change.js";
import { isFromGit } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { type ImpactReason, linkTargets, reasonWords } from "../decision/links.js";
import { isLockfile, nameOf } from "../paths.js";
import { INTERRUPTED } from "../recording.js";
import { counted, listed, settingCommand } from "../text.js";
import type { Scope } from "./impact.js";
import { type Removal, unmergedPaths } from "./removal.js";

/** A longer chain is shown by its two ends. */
const MOST_LINKS = 6;
const MOST_FILES = 20;

/** Where no actor is asked, what a review would have looked at is left to the user. */
export function checksByHand(reviews: readonly ImpactReason[]): string[] {
  return reviews.map((reason) => `Check ${reason.decision_id} by hand: it ${reasonWords(reason)}.`);
}

/** Where nothing but a lockfile pulls decisions in, the `generated` setting would spare them. */
export function lockfileAdvice(graph: DecisionGraph, { reasons, removal }: Scope): string[] {
  const lockfiles = new Set<string>();
  const pulled = reasons.filter(({ decision_id: id, link }) => {
    const paths = removal?.conflicts.get(id)?.map(({ path }) => path) ?? [];
    const isDeclared = linkTargets(graph.get(id).links, "declared").some((to) =>
      removal?.removed.has(to),
    );
    if (link !== "conflict" || isDeclared || !paths.every(isLockfile)) return false;
    for (const path of paths) lockfiles.add(nameOf(path));
    return true;
  });
  if (pulled.length === 0) return [];
  const ids = listed(pulled.map(({ decision_id }) => decision_id));
  const command = settingCommand("generated", [...lockfiles].join(","));
  return [
    `Only a lockfile pulls in ${ids}. To have it rebuilt instead, run \`${command}\` and \`agents config set regenerate COMMAND\`.`,
  ];
}

/** Shows the longest chain by which edits of code pull decisions in, and offers the way round it. */
export function cascadeAdvice({ affected: [target], reasons, removal }: Scope): string[] {
  const viaOf = (id: string) => removal?.removed.get(id)?.via;
  const pulled = reasons.filter(
    ({ decision_id: id, link }) =>
      link === "conflict" && removal?.conflicts.get(id)?.some(({ path }) => !isLockfile(path)),
  );
  let longest: string[] = [];
  for (const { decision_id } of pulled) {
    const chain = new Set([decision_id]);
    for (const id of chain) chain.add(viaOf(id) ?? id);
    if (chain.size > longest.length) longest = [...chain];
  }
  const [first, ...rest] = longest.map((id) => (id === target?.id ? `the target, ${id}` : id));
  if (first === undefined) return [];
  const steps =
    rest.length > MOST_LINKS
      ? `${rest.slice(0, MOST_LINKS - 2).join(", which needs ")}, and so on through ${rest.length - MOST_LINKS + 1} more to ${rest.at(-1)}`
      : rest.join(", which needs ");
  return [
    `Edits that do not merge pull in ${counted(pulled.length, "later decision")}: ${first} needs ${steps}. To keep later work and have the actor adapt it, use \`--strategy in-place\`.`,
  ];
}

/** `lines` count from 1. */
export function leftProseWarning(path: string, lines: readonly number[]): string {
  const all = new Set(lines.toSorted((a, b) => a - b));
  const ranges = [...all]
    .filter((line) => !all.has(line - 1))
    .map((first) => {
      let last = first;
      while (all.has(last + 1)) last++;
      return last === first ? `${first}` : `${first}-${last}`;
    });
  return `${path} is left as it is, because later edits overlap the text to take out. Check ${all.size === 1 ? "line" : "lines"} ${listed(ranges, 10)} by hand.`;
}

/** A file that stays, and the removed files that it imports. */
export interface BrokenImport {
  path: string;
  imported: string[];
}

export function importWarnings(broken: readonly BrokenImport[]): string[] {
  if (broken.length === 0) return [];
  const imports = broken.map(({ path, imported }) => `${path} imports ${imported.join(" and ")}`);
  return [`The removal deletes files that are still imported: ${listed(imports)}.`];
}

/** Names outside edits, which are not the user's own if git brought them. */
export function editsWords(
  graph: DecisionGraph,
  unmerged: Removal["unmerged"],
  paths: readonly string[],
): string {
  const isPulled = unmerged.every(({ decision_id }) => isFromGit(graph.get(decision_id)));
  return `${isPulled ? "The edits that git brought to" : "Your own edits of"} ${listed(paths, 10)}`;
}

/** The user's own edits that need what would be taken out. */
export function outsideWarnings(
  graph: DecisionGraph,
  { removal }: Scope,
  { hasActor, markers }: { hasActor: boolean; markers?: boolean },
): string[] {
  const paths = unmergedPaths(removal);
  if (paths.length === 0) return [];
  const withoutActor = markers
    ? "They will be kept, whole or between conflict markers."
    : "The removal needs --markers.";
  const outcome = hasActor ? "They are brought over afterwards." : withoutActor;
  return [
    `${editsWords(graph, removal?.unmerged ?? [], paths)} do not merge without what would be removed. ${outcome}`,
  ];
}

/** What was stored as outside out of doubt is never corrected, though it may be the turn's work. */
export function unsureWarnings(graph: DecisionGraph, { affected }: Scope): string[] {
  const turns = graph.withAncestors(affected.map(({ id }) => id));
  return [...turns].flatMap(({ id, turn }) =>
    turn?.unsure
      ? `Changes to ${listed(turn.unsure, MOST_FILES)} could not be told apart from the work of ${id}, so they count as outside changes and stay. Check them by hand.`
      : [],
  );
}

/** Nothing marks the moment at which such a turn stopped and the user took over. */
export function interruptedWarnings({ affected }: Scope): string[] {
  return affected
    .filter(
      ({ turn, choice, changes }) =>
        turn && !turn.end_known && choice === INTERRUPTED && changes.length > 0,
    )
    .map(
      ({ id, changes }) =>
        `${id} was interrupted, so it may hold edits that you made before the next prompt: ${listed(pathsOf(changes))}. An undo brings them back.`,
    );
}
