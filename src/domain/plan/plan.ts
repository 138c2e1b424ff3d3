import type { ErrorCode } from "../errors.js";
import type { CaptureStatus } from "../recording.js";

export type PlanStatus = "active" | "archived" | "superseded";

export type VerifyStatus = "passed" | "failed" | "not_run";

/** How a plan's decisions come about. */
export type PlanOrigin = "run" | "recorded" | "imported";

export interface Plan {
  /** A ULID. */
  plan_id: string;
  goal: string;
  status: PlanStatus;
  origin: PlanOrigin;
  parent_plan_id: string | null;
  /** The number of its newest revision. */
  revision: number;
  open_decisions: number;
  live_decisions: number;
  /** All the credits that were spent on it, corrections included; null when no usage is known. */
  cost: number | null;
  /** The same in US dollars; null when a price is unknown. */
  cost_usd: number | null;
  verify: VerifyStatus;
  /** The `--actor` that it remembers. */
  actor: string | null;
  /** Whether the working folder has all of it. Edits that the user has made on top do not count. */
  applied: boolean;
  /** The paths whose applied changes have left the folder, as after a `git reset`; absent if none. */
  missing?: string[];
  /** The files of the folder that were too large for its last snapshot, or could not be read. */
  left_out: string[];
  /** The cause, for each of those that could not be read. It is missing when there is none. */
  unreadable?: Record<string, string>;
  created_at: Date;
  /** The git branch that it began on. Null if there was none, or if the plan came from elsewhere. */
  branch: string | null;
  /** For a plan that came from elsewhere: when it last brought something. */
  received_at?: Date;
  /** The plan of which it is another version, if both had gone on when it arrived. */
  diverged_from?: string;
  /** For a plan that is recorded here. */
  capture?: CaptureStatus;
}

/** A plan, after a command that ran steps. */
export interface RunResult extends Plan {
  warnings: string[];
  apply?: FollowingApply;
}

/** A recorded plan, after an import of sessions. */
export interface SessionImport extends Plan {
  imported: {
    sessions: number;
    turns: number;
    /** Those that the plan had already, and those from a time that it already covers. */
    known_turns: number;
    skipped_turns: number;
    /** The edits that the turns made with a tool, and how many of them could not be rebuilt. */
    edits: number;
    lost_edits: number;
    lost_files: string[];
    /** The files that also changed in other ways, as by a shell command or by hand. */
    outside_files: string[];
  };
  warnings: string[];
}

/** An apply that came after other work, which stands even if this was refused. */
export interface FollowingApply extends ApplyResult {
  error: { code: ErrorCode; message: string; hint: string | null } | null;
}

export type FileStatus = "added" | "modified" | "deleted";

export interface PlanDiff {
  files: {
    path: string;
    status: FileStatus;
    /** Counts of lines; null for a binary file. */
    additions: number | null;
    deletions: number | null;
  }[];
  /** A patch that `git apply` takes, binary files included. */
  patch: string;
}

export interface ApplyResult {
  plan_id: string;
  /** The paths that were written or deleted. */
  files: string[];
  /** With `markers`: the paths that are left for the user to settle. */
  conflicts: string[];
  warnings: string[];
  /** The paths whose changes an earlier apply made, and that have left the folder; absent if none. */
  missing?: string[];
  /** With `branch`: its name, and the commits that it has on top of `base`, oldest first. */
  branch?: string;
  commits?: BranchCommit[];
  /** With `branch`: the commit that it grows from. Null where it starts from no files. */
  base?: NamedCommit | null;
  /** With `branch`: your commits of which nothing is left, because it was removed or was the fix. */
  dropped?: (NamedCommit & { reason: "removed" | "fixup" })[];
  /** With `branch`: the paths whose uncommitted changes are no part of the plan's work. */
  left_out?: string[];
  /** With `branch`: the check's command, or null, and how it went on the last commit. */
  check?: { command: string | null; status: VerifyStatus };
  /** With `branch`: true if the folder has uncommitted changes, over which git may refuse to switch. */
  uncommitted?: boolean;
}

export interface NamedCommit {
  commit: string;
  subject: string;
}

export interface BranchCommit extends NamedCommit {
  /** The first decision whose work it holds. Null for work that is no decision's. */
  decision_id: string | null;
  /** Your commit that it stands for, which is `commit` itself if that is unchanged. Null for a new one. */
  source_commit: string | null;
  /** The subjects of the commits that it holds, if failing ones were folded into it. */
  folded: string[];
  verify: VerifyStatus;
}

/** What added a revision. Later versions may add kinds. */
export type RevisionKind =
  "start" | "import" | "step" | "record" | "verify" | "correction" | "undo" | "redo";

/** @internal The facts of a plan that take a look at the user's files. */
export type InFolder = Pick<Plan, "applied" | "missing">;
