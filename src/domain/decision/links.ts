/** Why one decision depends on another. Later versions may add kinds. */
export type LinkKind =
  | "child"
  | "declared"
  | "conflict"
  | "read"
  | "mention"
  | "after"
  | "included"
  | "used"
  | "adapted";

/**
 * Only `declared`, `mention` and `after` links are stored. `child` links follow from the tree,
 * `read` links from what each decision read and changed, and `conflict` links from merging.
 */
export interface Link {
  link: LinkKind;
  to: string;
  /** The path or name behind the link, for people. */
  detail?: string;
  /** The file whose bytes are behind a `read` link, or a `mention` that a parser found. */
  path?: string;
  /** On an `after` link: its subtask did not ask for the other, but its step was shown it. */
  shown?: true;
}

export function linkTargets(links: readonly Link[], ...kinds: LinkKind[]): string[] {
  return [...new Set(links.filter(({ link }) => kinds.includes(link)).map(({ to }) => to))];
}

export function distinctLinks(links: readonly Link[]): Link[] {
  return [
    ...new Map(
      links.map((l) => [`${l.link} ${l.to} ${l.detail} ${l.path} ${l.shown}`, l]),
    ).values(),
  ];
}

/** The decisions that a subtask named in `after`. */
export function comesAfter(links: readonly Link[]): string[] {
  return linkTargets(
    links.filter(({ shown }) => !shown),
    "after",
  );
}

/** Why a correction reaches a decision. */
export interface ImpactReason {
  decision_id: string;
  link: LinkKind;
  /** The decision that the link leads to. */
  via: string;
  /** The path or name behind the link, where it has one. */
  detail: string | null;
}

/** Why a decision is reached, as a phrase whose subject is that decision. */
export function reasonWords({ link, via, detail }: Omit<ImpactReason, "decision_id">): string {
  switch (link) {
    case "child":
      return `is part of ${via}`;
    case "declared":
      return `builds on ${via}`;
    case "conflict":
      return `has an edit of ${detail} that needs ${via}'s`;
    case "read":
      return `read ${detail}, which ${via} changed`;
    case "mention":
      return `uses ${detail} from ${via}`;
    case "after":
      return `came after ${via}`;
    case "included":
      return "was included by you";
    case "used":
      return `holds the work that corrects ${via}`;
    case "adapted":
      return "wrote lines that the correction edits";
  }
}
