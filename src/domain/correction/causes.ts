import type { Change, FileState } from "../change.js";
import type { Conflict } from "../rebase/conflict.js";
import { diffTexts } from "../rebase/histogram.js";
import { carry, noOwners, type Owners } from "../rebase/owners.js";
import { readLines, type Texts } from "../rebase/texts.js";

/** One file of the old history. Its owners are indexes into `skipped`, of which `read` are in them. */
interface Followed {
  skipped: { id: string; change: Change }[];
  read: number;
  file?: FileState | null;
  lines: string[];
  owners: Owners<number>;
}

/** Tells which removed decision a conflict is with. It reads no file before there is one. */
export class Causes {
  readonly #texts: Texts;
  readonly #files = new Map<string, Followed>();

  constructor(texts: Texts) {
    this.#texts = texts;
  }

  noteRemoved(id: string, changes: readonly Change[]): void {
    for (const change of changes) {
      const followed = this.#files.get(change.path);
      if (followed) followed.skipped.push({ id, change });
      else {
        const fresh = {
          skipped: [{ id, change }],
          read: 0,
          lines: [],
          owners: noOwners<number>(0),
        };
        this.#files.set(change.path, fresh);
      }
    }
  }

  /** The last one whose lines the change edits, or else whose lines stand next to its edits. */
  async of(
    { path, against, regions }: Conflict,
    changes: readonly Change[],
    isMissing: boolean,
  ): Promise<string | undefined> {
    const followed = this.#files.get(against);
    const change = changes.find((it) => it.path === against);
    const { skipped = [] } = followed ?? {};
    const last = skipped.at(-1)?.id;
    if (!followed || !change?.before || !change.after || skipped.length === 1) return last;

    for (const { change: removed } of skipped.slice(followed.read)) {
      await this.#advance(path, followed, removed.before);
      await this.#advance(path, followed, removed.after, followed.read++);
    }
    await this.#advance(path, followed, change.before);
    const edits = diffTexts(followed.lines, await readLines(this.#texts, change.after)).filter(
      ({ start, end }) =>
        regions.length === 0 || regions.some(({ base }) => start <= base.end && base.start <= end),
    );
    const latest = (reach: number) =>
      edits
        .flatMap(({ start, end }) =>
          followed.owners.slice(Math.max(0, 2 * start + 1 - reach), 2 * end + reach),
        )
        .reduce((most: number, owner) => Math.max(most, owner ?? -1), -1);
    const creator = isMissing ? skipped.findLast((it) => !it.change.before) : undefined;
    return (skipped[latest(0)] ?? skipped[latest(2)] ?? creator)?.id ?? last;
  }

  /** With no `owner`, decisions that stay made this version, and formatting hands lines on. */
  async #advance(path: string, followed: Followed, file: FileState | null, owner?: number) {
    if (followed.file?.oid === file?.oid) return;
    const lines = await readLines(this.#texts, file);
    const { groupsOf } = await import("../rebase/formatting.js");
    const hunks =
      owner === undefined
        ? await groupsOf(path, followed.lines, lines)
        : diffTexts(followed.lines, lines);
    Object.assign(followed, { file, lines, owners: carry(followed.owners, hunks, owner) });
  }
}
