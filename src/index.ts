// The public surface. Whatever is exported here stays, in every later version.

export {
  type AttemptUpdate,
  CORRECTION_ATTEMPT_TERMINAL_STATES,
  CORRECTION_ATTEMPT_VALID_TRANSITIONS,
  type CorrectionAttempt,
  type CorrectionAttemptRecord,
  type CorrectionAttemptState,
  InvalidCorrectionStateTransitionError,
  type NewCorrectionAttempt,
  validateCorrectionStateTransition,
} from "./domain/correction/attempt.js";
export type {
  CorrectionDryRunReport,
  CorrectionEntry,
  CorrectionImpact,
  CorrectionRequest,
  CorrectionResult,
  CorrectionStatus,
  Forecast,
  Leftover,
  RiskLevel,
  UndoResult,
} from "./domain/correction/correction.js";
export type { CorrectionMode, ModeName, Strategy } from "./domain/correction/modes.js";
export type { Outcome } from "./domain/correction/outcome.js";
export type { DecisionKind, DecisionStatus } from "./domain/decision/decision.js";
export type { ImpactReason, LinkKind } from "./domain/decision/links.js";
export type {
  Decision,
  DecisionLink,
  DecisionTree,
  ExplainedDecision,
  TreeDecision,
} from "./domain/decision/views.js";
export { type ErrorCode, type ErrorDetails, RegraftError, ValueError } from "./domain/errors.js";
export type {
  ApplyResult,
  BranchCommit,
  FollowingApply,
  NamedCommit,
  Plan,
  PlanDiff,
  PlanStatus,
  RunResult,
  SessionImport,
  VerifyStatus,
} from "./domain/plan/plan.js";
export type {
  Blame,
  BlamedLine,
  GcResult,
  LineOrigin,
  Notice,
  PlanExport,
} from "./domain/plan/reports.js";
export type { Revision } from "./domain/plan/revisions.js";
export type { CaptureStatus, Turn } from "./domain/recording.js";
export type { FoundDecision, SearchField, SearchMatch } from "./domain/search/found.js";
export type {
  BundleResult,
  PullResult,
  PushPreview,
  PushResult,
  ReceivedPlan,
  SharedPrompt,
} from "./domain/sharing/results.js";
export type {
  Actor,
  ActorEvent,
  Brief,
  DecisionAnswer,
  Guidance,
  Place,
  ProgressEvent,
  ReviewAnswer,
  ShellMode,
  StepAnswer,
  StepContext,
  StepKind,
  StepRequest,
  Subtask,
  Usage,
} from "./domain/step/protocol.js";
export { CorrectionService } from "./engine/correct/service.js";
export type {
  ApplyOptions,
  BlameOptions,
  CorrectionInput,
  CorrectOptions,
  DiffOptions,
  ImportOptions,
  PlanOptions,
  PullOptions,
  PushOptions,
  RecordInput,
  RetryOptions,
  RunOptions,
  SearchOptions,
  SessionImportOptions,
  StepOptions,
  TreeOptions,
  UndoOptions,
} from "./engine/options.js";
export type { PlanService } from "./engine/plans/service.js";
export { type OpenOptions, openProject, type Project } from "./project.js";
export type { Setting } from "./settings/project-settings.js";
export { CorrectionAttemptRepository } from "./store/attempt-repository.js";
