// The records of a plan as they travel. This is a stored format: a released one never changes.
// It names all that may pass in either direction, so an actor or a command has no place in it.

import * as z from "zod";
import type { Change } from "../change.js";
import { CORRECTION_MODES, STRATEGIES } from "../correction/modes.js";
import { messageOf } from "../errors.js";
import { isGitPath, isStorePath } from "../paths.js";
import { Unfit } from "./limits.js";

export const FORMAT = 1;

/** Whether a path stays in the project, and out of the folders whose files can name a command. */
export function isProjectPath(path: string): boolean {
  return !/(^|\/)\.{0,2}(\/|$)|\0/.test(path) && !isGitPath(path) && !isStorePath(path);
}

/** A submodule, a symlink, or a file with any permissions but setuid and the like. */
export function isFileMode(mode: number): boolean {
  return mode === 0o160000 || mode === 0o120000 || (mode >= 0o100000 && mode <= 0o100777);
}

/** Unlike `z.array`, it stops at the first bad item, of which there could be millions. */
function list<T extends z.ZodType>(item: T) {
  return z.custom<z.input<T>[]>(Array.isArray, "must be a list").transform((items, context) => {
    const parsed: z.output<T>[] = [];
    for (const [at, value] of items.entries()) {
      const { data, error } = item.safeParse(value);
      if (!error) {
        parsed.push(data);
        continue;
      }
      const { path = [], message = "" } = error.issues[0] ?? {};
      context.addIssue({ code: "custom", path: [at, ...path], message });
      break;
    }
    return parsed;
  });
}

const text = z.string().refine((value) => !value.includes("\0"), "must not hold a NUL character");
const path = z
  .string()
  .max(4_096)
  .refine(isProjectPath, "must be a path among the project's own files");
const oid = z.string().regex(/^[0-9a-f]{40}$/);
const ulid = z.string().regex(/^[0-7][0-9A-HJKMNP-TV-Z]{25}$/);
/** The ID that a decision was first given, and the store that gave it: `DEC-004@9f3c…`. */
const decision = z.string().regex(/^DEC-\d{3,15}@[0-9a-f]{16}$/);
const time = z.iso.datetime({ local: true, precision: 3 }).length(23);
const count = z.int32().nonnegative();
const mode = z.enum(CORRECTION_MODES);
const verify = z.enum(["passed", "failed", "not_run"]);
const usage = {
  input_tokens: z.int().nonnegative().max(1e12).nullable(),
  output_tokens: z.int().nonnegative().max(1e12).nullable(),
  usd: z.number().nonnegative().nullable(),
};

const file = z.object({ oid, mode: count.refine(isFileMode, "must be a file's mode") }).nullable();
const edit = z.object({ before: file, after: file });

const Decision = z.object({
  id: decision,
  kind: z.enum([
    ...["task", "appended", "recorded", "outside", "merge", "imported"],
    ...["placeholder", "repair", "regenerated", "edit", "reversal"],
  ] as const),
  task: text,
  choice: text.nullable(),
  rationale: text.nullable(),
  alternatives: list(text),
  reads: list(path),
  introduced: list(z.string()),
  ...usage,
  supersedes: decision.nullable(),
  appended_by: ulid.nullable(),
  source_commit: oid.nullable(),
  turn: z
    .object({
      agent: text,
      conversation: text,
      number: count,
      unsure: list(text).optional(),
      end_known: z.boolean().optional(),
      imported: z.object({ id: text, began_at: text }).optional(),
    })
    .nullable(),
  created_at: time,
});

/** It holds from the revision `since` until the decision's next one. */
const Placement = z.object({
  decision_id: decision,
  since: count,
  status: z.enum(["open", "live", "superseded"]),
  plan_id: ulid,
  parent_id: decision.nullable(),
  position: count.nullable(),
  seen: count,
  links: list(
    z.object({
      link: z.enum(["declared", "mention", "after", "read"]),
      to: decision,
      detail: text.optional(),
      path: text.optional(),
      shown: z.literal(true).optional(),
    }),
  ),
  changes: list(edit.extend({ path, original: edit.optional() })),
  introduced: list(z.string()).nullable(),
  replaced_by: decision.nullable(),
});

const Revision = z.object({
  number: count,
  kind: z.enum(["start", "import", "step", "record", "verify", "correction", "undo", "redo"]),
  decision_id: decision.nullable(),
  correction_id: ulid.nullable(),
  restores: count.nullable(),
  tree: oid,
  verify,
  created_at: time,
});

const Correction = z.object({
  id: ulid,
  plan_id: ulid,
  target_decision_id: decision,
  mode,
  guidance: text,
  include: list(decision),
  keep: list(decision),
  use: list(z.union([decision, z.literal("edits")])),
  strategy: z.enum(STRATEGIES).nullable(),
  asked: z.enum([...STRATEGIES, "auto"]),
  choice: text.optional(),
  status: z.enum(["applied", "failed", "cancelled"]),
  revision: count.nullable(),
  created_at: time,
  undone_at: time.nullable(),
});

/** A failed attempt can name decisions that never came to be, so these IDs are only text. */
const Details = z
  .object({
    new_decisions: list(text),
    reverted_decisions: list(text),
    reviews: list(z.object({ decision_id: text, verdict: z.enum(["keep", "redo"]), reason: text })),
    error_code: text.nullable(),
    error_message: z.string().nullable(),
    strategy: z.enum(STRATEGIES).nullable(),
    adapted_decisions: list(text),
    leftovers: list(z.object({ path: text, line: count, text: z.string() })),
    cost: z.number().nullable(),
    verify,
    warnings: list(z.string()),
    removed_names: list(z.string()),
  })
  .partial();

const Attempt = z.object({
  id: z.guid(),
  correction_id: ulid.nullable(),
  plan_id: ulid,
  original_decision_id: decision,
  new_decision_id: decision.nullable(),
  guidance: text,
  mode,
  state: z.enum(["pending", "executing", "complete", "failed"]),
  details: Details,
  before_tree: oid.nullable(),
  after_tree: oid.nullable(),
  created_at: time,
  completed_at: time.nullable(),
});

/** What a call of an actor cost. Its decision is null if that never came to be. */
const Step = z.object({
  plan_id: ulid,
  decision_id: decision.nullable(),
  attempt_id: z.guid().nullable(),
  kind: z.enum(["decide", "amend", "redo", "merge", "repair", "review", "edit"]),
  outcome: z.enum(["finished", "reused", "conflicted", "failed"]),
  ...usage,
  ended_at: time,
});

/** Each list is oldest first. */
const Records = z.object({
  format: z.literal(FORMAT),
  root: z.object({
    id: ulid,
    origin: z.enum(["run", "recorded", "imported"]),
    base_commit: z
      .string()
      .regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/)
      .nullable(),
    base_tree: oid,
  }),
  plans: list(z.object({ id: ulid, parent_id: ulid.nullable(), goal: text, created_at: time })),
  decisions: list(Decision),
  placements: list(Placement),
  revisions: list(Revision),
  corrections: list(Correction),
  attempts: list(Attempt),
  steps: list(Step),
});

export type PlanRecords = z.output<typeof Records>;

/** The records, less every field that the format does not name. */
export function parseRecords(data: unknown): PlanRecords {
  const { format } = Object(data);
  if (typeof format === "number" && format > FORMAT) {
    throw new Unfit(
      `it has format ${format}, and this version reads up to ${FORMAT}`,
      "bundle_too_new",
    );
  }
  const { data: records, error } = Records.safeParse(data);
  if (!error) return records;
  const { path = [], message = "" } = error.issues[0] ?? {};
  throw new Unfit(`its record ${path.join(".") || "of the plan"} is wrong (${message})`);
}

export function readRecords(json: string): PlanRecords {
  try {
    return parseRecords(JSON.parse(json));
  } catch (error) {
    throw error instanceof SyntaxError
      ? new Unfit(`its records are not JSON (${messageOf(error)})`)
      : error;
  }
}

/** The stored objects that the records point at. */
export function referencesOf({ root, decisions, placements, revisions, attempts }: PlanRecords): {
  trees: Set<string>;
  commits: Set<string>;
  changes: Change[];
} {
  const trees = [
    root.base_tree,
    ...revisions.map(({ tree }) => tree),
    ...attempts.flatMap(({ before_tree, after_tree }) => [before_tree, after_tree]),
  ];
  const commits = [
    root.origin === "imported" || revisions[0]?.kind === "import" ? root.base_commit : null,
    ...decisions.map(({ source_commit }) => source_commit),
  ];
  return {
    trees: new Set(trees.filter((tree) => tree !== null)),
    commits: new Set(commits.filter((commit) => commit !== null)),
    changes: placements.flatMap(({ changes }) => changes),
  };
}
