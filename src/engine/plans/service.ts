import type { Blame } from "../domain/blame.js";
import type { Decision, DecisionTree, ExplainedDecision } from "../domain/decision.js";
import type { PlanExport } from "../domain/export.js";
import type { ApplyResult, Plan, PlanDiff, RunResult } from "../domain/plan.js";
import type { Revision } from "../domain/revision.js";
import { thenApply } from "./apply-after.js";
import { archivePlan } from "./archive.js";
import type { Engine } from "./engine.js";
import { listLog } from "./log.js";
import type {
  ApplyOptions,
  BlameOptions,
  DiffOptions,
  ImportOptions,
  PlanOptions,
  RecordInput,
  RunOptions,
  ThenApply,
  TreeOptions,
  UndoOptions,
} from "./options.js";
import { describeAllPlans, describeDecision, describePlan, describeTree } from "./plan-views.js";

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
    return (await import("./import.js")).importPlan(this.#engine, range, options);
  }

  /** Starts a recorded plan from the working files as they are. Only its root decision exists. */
  async new(goal: string, options: PlanOptions = {}): Promise<RunResult> {
    return (await import("./recording/start.js")).newPlan(this.#engine, goal, options);
  }

  /** Stores what has changed in the working folder since the last record or apply as one decision. */
  async record(input: RecordInput): Promise<Decision & { warnings: string[] }> {
    return (await import("./recording/record.js")).record(this.#engine, input);
  }

  /** The plans of this working folder, oldest first, each followed by its child plans. */
  list(): Promise<Plan[]> {
    return describeAllPlans(this.#engine);
  }

  status(plan_id?: string): Promise<Plan> {
    return describePlan(this.#engine, plan_id);
  }

  /** The live and open decisions, depth first. */
  tree(plan_id?: string, options: TreeOptions = {}): Promise<DecisionTree> {
    return describeTree(this.#engine, plan_id, options);
  }

  explain(decision_id: string): Promise<ExplainedDecision> {
    return describeDecision(this.#engine, decision_id);
  }

  /** Which live decision wrote each line of a file. */
  async blame(path: string, options: BlameOptions = {}): Promise<Blame> {
    return (await import("./blame.js")).blameFile(this.#engine, path, options);
  }

  /** All of a plan's decisions, superseded ones too, with its audit trail. */
  async export(plan_id?: string): Promise<PlanExport> {
    return (await import("./export.js")).exportPlan(this.#engine, plan_id);
  }

  /** The plan against its base, or what one attempt or one decision changed. */
  async diff(plan_id?: string, options: DiffOptions = {}): Promise<PlanDiff> {
    return (await import("./diff.js")).diffPlan(this.#engine, plan_id, options);
  }

  /** Merges the plan into the working folder. On a conflict it throws, and writes nothing. */
  async apply(plan_id?: string, options: ApplyOptions = {}): Promise<ApplyResult> {
    if (options.branch !== undefined) {
      return (await import("./branch.js")).applyAsBranch(this.#engine, plan_id, options);
    }
    return (await import("./apply.js")).applyPlan(this.#engine, plan_id, options);
  }

  /**
   * Takes the newest correction in force back, with no actor call, and keeps later work. If that
   * work cannot do without the correction, it throws a `conflict` and changes nothing.
   */
  async undo(plan_id?: string, options: UndoOptions = {}): Promise<RunResult> {
    const plan = await (await import("./undo.js")).undo(this.#engine, plan_id, options);
    return thenApply(this.#engine, plan, options.apply);
  }

  /** Takes the last undo back, by the same rule. A new correction leaves nothing to redo. */
  async redo(plan_id?: string, options: ThenApply = {}): Promise<RunResult> {
    const plan = await (await import("./undo.js")).redo(this.#engine, plan_id);
    return thenApply(this.#engine, plan, options.apply);
  }

  /** The revisions, oldest first. */
  log(plan_id?: string): Promise<Revision[]> {
    return listLog(this.#engine, plan_id);
  }

  /** Erases an archived plan, with its decisions and its audit trail. */
  async delete(plan_id: string): Promise<Plan> {
    return (await import("./delete.js")).deletePlan(this.#engine, plan_id);
  }

  archive(plan_id?: string): Promise<Plan> {
    return archivePlan(this.#engine, plan_id);
  }
}
