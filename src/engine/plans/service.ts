import type { UndoResult } from "../../domain/correction/correction.js";
import type { Decision, DecisionTree, ExplainedDecision } from "../../domain/decision/views.js";
import type {
  ApplyResult,
  Plan,
  PlanDiff,
  RunResult,
  SessionImport,
} from "../../domain/plan/plan.js";
import type { ReadableFile } from "../../domain/plan/readable-diff.js";
import type { Blame, PlanExport } from "../../domain/plan/reports.js";
import type { Revision } from "../../domain/plan/revisions.js";
import type { FoundDecision } from "../../domain/search/found.js";
import type {
  BundleResult,
  PullResult,
  PushResult,
  ReceivedPlan,
} from "../../domain/sharing/results.js";
import type { CheckOffer } from "../checks/suggest.js";
import type { Engine } from "../engine.js";
import { findPlan } from "../lookup.js";
import type {
  ApplyOptions,
  BlameOptions,
  DiffOptions,
  ImportOptions,
  PlanOptions,
  PullOptions,
  PushOptions,
  RecordInput,
  RunOptions,
  SearchOptions,
  SessionImportOptions,
  ThenApply,
  TreeOptions,
  TrialLimits,
  UndoOptions,
} from "../options.js";
import { locateDecision } from "../references.js";
import { archivePlan, deletePlan } from "./archive.js";
import { thenApply } from "./auto-apply.js";
import { describeTree, exportPlan, listLog } from "./queries.js";
import { describeAllPlans, describePlan } from "./status.js";

/** @internal The plan that a check would be for, named by itself or by one of its decisions. */
interface OfferFor {
  plan_id?: string;
  decision_id?: string;
}

/**
 * `project.plans`. Where a plan's ID may be left out, it is the latest active root plan of this
 * working folder. A unique prefix stands for an ID. The heavier parts load on first use.
 */
export class PlanService {
  readonly #engine: Engine;

  /** @internal */
  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /**
   * Makes a plan from the working files as they are, and runs it. If a step fails, the error's
   * `details.plan_id` names the plan, whose finished steps are kept for `resume`.
   */
  async run(goal: string, options: RunOptions = {}): Promise<RunResult> {
    const plan = await (await import("./run.js")).runPlan(this.#engine, goal, options);
    return thenApply(this.#engine, plan, options.apply);
  }

  /** Runs the open decisions. */
  async resume(plan_id?: string, options: RunOptions = {}): Promise<RunResult> {
    const plan = await (await import("./run.js")).resumePlan(this.#engine, plan_id, options);
    return thenApply(this.#engine, plan, options.apply);
  }

  /** Makes a plan from the commits of `BASE..TIP`, with a decision for each first-parent commit. */
  async import(range: string, options: ImportOptions = {}): Promise<Plan> {
    return (await import("../history/import.js")).importPlan(this.#engine, range, options);
  }

  /**
   * Puts the turns of the sessions that "claude" or "codex" keeps for this folder into its recorded
   * plan, which it starts if there is none. A turn that the plan has is not added again.
   */
  async importSessions(
    from: string | readonly string[],
    options: SessionImportOptions = {},
  ): Promise<SessionImport> {
    return (await import("../history/sessions/import.js")).importSessions(
      this.#engine,
      from,
      options,
    );
  }

  /** @internal How many of an agent's transcripts may have turns to add to this recorded plan. */
  async countSessions(agent: string, plan_id: string): Promise<number> {
    return (await import("../history/sessions/import.js")).countSessions(
      this.#engine,
      agent,
      plan_id,
    );
  }

  /** Starts a recorded plan from the working files as they are. Only its root decision exists. */
  async new(goal: string, options: PlanOptions = {}): Promise<RunResult> {
    return (await import("../recording/start.js")).newPlan(this.#engine, goal, options);
  }

  /** Stores what has changed in the working folder since the last record or apply as one decision. */
  async record(input: RecordInput): Promise<Decision & { warnings: string[] }> {
    return (await import("../recording/record.js")).record(this.#engine, input);
  }

  /** The plans of this working folder, oldest first, each followed by its child plans. */
  list(): Promise<Plan[]> {
    return describeAllPlans(this.#engine);
  }

  /** @internal Quick in any folder, since it reads no file. So its `applied` is not for the user. */
  listStored(): Promise<Plan[]> {
    return describeAllPlans(this.#engine, { readsFolder: false });
  }

  status(plan_id?: string): Promise<Plan> {
    return describePlan(this.#engine, plan_id);
  }

  /** @internal As `listStored`, for one plan. */
  statusStored(plan_id?: string): Promise<Plan> {
    return describePlan(this.#engine, plan_id, { readsFolder: false });
  }

  /** @internal The same for the root plan of a plan, which may be that plan itself. */
  async rootStored(plan_id: string): Promise<Plan> {
    return this.statusStored((await findPlan(this.#engine, plan_id)).root.id);
  }

  /** @internal The command that a result of this plan must pass. */
  async verifyCommand(plan_id?: string): Promise<string | null> {
    const { root } = await findPlan(this.#engine, plan_id);
    return root.settings.verify ?? this.#engine.settings.get("verify").value;
  }

  /** @internal The commands to offer as the project's check. Without a subject, for a new plan. */
  async checkOffer(subject?: OfferFor): Promise<CheckOffer | null> {
    const engine = this.#engine;
    const found = subject?.decision_id
      ? await locateDecision(engine, subject.decision_id, subject.plan_id)
      : subject && (await findPlan(engine, subject.plan_id));
    return (await import("../checks/suggest.js")).checkOffer(engine, found?.root);
  }

  /** @internal Remembers the commands that the user has accepted, or with null that they declined. */
  async answerCheckOffer(accepted: CheckOffer | null): Promise<void> {
    const { settings } = this.#engine;
    await this.#engine.createStore();
    if (accepted?.setup) settings.set("setup", accepted.setup);
    if (accepted) settings.set("verify", accepted.verify);
    else settings.set("offer_check", "false");
  }

  /** The live and open decisions, depth first. */
  tree(plan_id?: string, options: TreeOptions = {}): Promise<DecisionTree> {
    return describeTree(this.#engine, plan_id, options);
  }

  async explain(decision_id: string): Promise<ExplainedDecision> {
    return (await import("./explain.js")).describeDecision(this.#engine, decision_id);
  }

  /** @internal The same, with a shorter or a longer search for conflicts. */
  async explainWithin(decision_id: string, limits: TrialLimits): Promise<ExplainedDecision> {
    return (await import("./explain.js")).describeDecision(this.#engine, decision_id, limits);
  }

  /** The decisions that hold all of these words, best first, each with where it matched. */
  async search(words: string, options: SearchOptions = {}): Promise<FoundDecision[]> {
    return (await import("../search/search.js")).search(this.#engine, words, options);
  }

  /** @internal For a search as the user types. */
  async whileSearching<T>(
    options: SearchOptions,
    work: (search: (words: string) => FoundDecision[]) => Promise<T>,
  ): Promise<T> {
    return (await import("../search/search.js")).whileSearching(this.#engine, options, work);
  }

  /** Which live decision wrote each line of a file. */
  async blame(path: string, options: BlameOptions = {}): Promise<Blame> {
    return (await import("../history/blame.js")).blameFile(this.#engine, path, options);
  }

  /** All of a plan's decisions, superseded ones too, with its audit trail. */
  async export(plan_id?: string): Promise<PlanExport> {
    return exportPlan(this.#engine, plan_id);
  }

  /** Writes a whole plan, with the contents of its files, to one file. */
  async exportBundle(file: string, plan_id?: string): Promise<BundleResult> {
    return (await import("../sharing/bundle.js")).exportBundle(this.#engine, file, plan_id);
  }

  /** Takes a bundle's plan in, or what is new in it. It writes none of the working files. */
  async importBundle(file: string): Promise<ReceivedPlan> {
    return (await import("../sharing/bundle.js")).importBundle(this.#engine, file);
  }

  /** Sends a whole plan to a git remote. It never overwrites what is there. */
  async push(options: PushOptions = {}): Promise<PushResult> {
    return (await import("../sharing/remote.js")).push(this.#engine, options);
  }

  /** Takes in the plans of a git remote. It writes none of the working files. */
  async pull(options: PullOptions = {}): Promise<PullResult> {
    return (await import("../sharing/remote.js")).pull(this.#engine, options);
  }

  /** The plan against its base, or what one attempt or one decision changed. */
  async diff(plan_id?: string, options: DiffOptions = {}): Promise<PlanDiff> {
    return (await import("./diff.js")).diffPlan(this.#engine, plan_id, options);
  }

  /** @internal The same for people, with renames, and with words for what lines do not show. */
  async readableDiff(plan_id?: string, options: DiffOptions = {}): Promise<ReadableFile[]> {
    return (await import("./diff.js")).readableDiffOfPlan(this.#engine, plan_id, options);
  }

  /** Merges the plan into the working folder. On a conflict it throws, and writes nothing. */
  async apply(plan_id?: string, options: ApplyOptions = {}): Promise<ApplyResult> {
    if (options.branch !== undefined) {
      return (await import("../history/branch/branch.js")).applyAsBranch(
        this.#engine,
        plan_id,
        options,
      );
    }
    return (await import("./apply.js")).applyPlan(this.#engine, plan_id, options);
  }

  /** @internal The files of the working folder that still hold a conflict which an apply left. */
  async unsettled(): Promise<string[]> {
    return (await import("./unsettled.js")).findUnsettled(this.#engine);
  }

  /**
   * Takes the newest correction in force back, with no actor call, and keeps later work. If that
   * work cannot do without the correction, it throws a `conflict` and changes nothing.
   */
  async undo(plan_id?: string, options: UndoOptions = {}): Promise<UndoResult> {
    const plan = await (await import("./undo.js")).undo(this.#engine, plan_id, options);
    return thenApply(this.#engine, plan, options.apply);
  }

  /** Takes the last undo back, by the same rule. A new correction leaves nothing to redo. */
  async redo(plan_id?: string, options: ThenApply = {}): Promise<UndoResult> {
    const plan = await (await import("./undo.js")).redo(this.#engine, plan_id);
    return thenApply(this.#engine, plan, options.apply);
  }

  /** The revisions, oldest first. */
  log(plan_id?: string): Promise<Revision[]> {
    return listLog(this.#engine, plan_id);
  }

  /** Erases an archived plan, with its decisions and its audit trail. */
  async delete(plan_id: string): Promise<Plan> {
    return deletePlan(this.#engine, plan_id);
  }

  archive(plan_id?: string): Promise<Plan> {
    return archivePlan(this.#engine, plan_id);
  }
}
