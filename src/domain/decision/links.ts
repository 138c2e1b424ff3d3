/** Why one decision depends on another. Later versions may add kinds. */
export type LinkKind =
  "child" | "declared" | "conflict" | "read" | "mention" | "after" | "included";

/**
 * Only `declared`, `mention` and `after` links are stored. `child` links follow from the tree,
 * `read` links from what each decision read and changed, and `conflict` links from merging.
 */
export interface Link {
  link: LinkKind;
  to: string;
  /** The path or name behind the link, for people. */
  detail?: string;
  /** The file whose bytes are behind a `read` or `mention` link. */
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
