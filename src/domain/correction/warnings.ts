import { pathsOf } from "./change.js";
import type { ImpactReason } from "./correction.js";
import { isLockfile } from "./generated.js";
import type { DecisionGraph } from "./graph.js";
import { reasonWords } from "./link-words.js";
import { linkTargets } from "./links.js";
import type { Scope } from "./scope.js";
import { listed } from "./text.js";
import { INTERRUPTED } from "./turn.js";

/** Where no actor is asked, what a review would have looked at is left to the user. */
export function checksByHand(reviews: readonly ImpactReason[]): string[] {
  return reviews.map((reason) => `Check ${reason.decision_id} by hand: it ${reasonWords(reason)}.`);
}

/** Where nothing but a lockfile pulls decisions in, the `generated` setting would spare them. */
export function lockfileAdvice(graph: DecisionGraph, { reasons, removal }: Scope): string[] {
  const lockfiles = new Set<string>();
  const pulled = reasons.filter(({ decision_id: id, link }) => {
    const paths = removal?.clashes.get(id) ?? [];
    const isDeclared = linkTargets(graph.get(id).links, "declared").some((to) =>
      removal?.removed.has(to),
    );
    if (link !== "conflict" || isDeclared || !paths.every(isLockfile)) return false;
    for (const path of paths) lockfiles.add(path.slice(path.lastIndexOf("/") + 1));
    return true;
  });
  if (pulled.length === 0) return [];
  const ids = listed(pulled.map(({ decision_id }) => decision_id));
  const names = [...lockfiles].join(",");
  return [
    `Only a lockfile pulls in ${ids}. To have it rebuilt instead, run \`agents config set generated ${names}\` and \`agents config set regenerate COMMAND\`.`,
  ];
}

/** The user's own edits that need what would be taken out. */
export function outsideWarnings({ removal }: Scope, hasActor: boolean): string[] {
  const paths = [...new Set(removal?.unmerged.flatMap(({ changes }) => pathsOf(changes)))];
  if (paths.length === 0) return [];
  const outcome = hasActor ? "They are brought over afterwards." : "The rollback needs --markers.";
  return [
    `Your own edits of ${listed(paths)} do not merge without what would be removed. ${outcome}`,
  ];
}

/** Nothing marks the moment at which such a turn stopped and the user took over. */
export function interruptedWarnings({ affected }: Scope): string[] {
  return affected
    .filter(({ turn, choice, changes }) => turn && choice === INTERRUPTED && changes.length > 0)
    .map(
      ({ id, changes }) =>
        `${id} was interrupted, so it may hold edits that you made before the next prompt: ${listed(pathsOf(changes))}. An undo brings them back.`,
    );
}
