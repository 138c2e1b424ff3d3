import { ValueError } from "../../domain/errors.js";
import { shellWord } from "../../domain/text.js";
import type { Project } from "../../index.js";
import type { Cli, ExitStatus } from "../context.js";
import { decisionFrom, namingOf } from "../naming.js";
import { auditTrailView } from "../views/correction.js";
import { decisionView } from "../views/decision.js";
import { diffView } from "../views/diff.js";
import { logView } from "../views/log.js";
import { planListView, planView } from "../views/plan.js";
import { searchView, type Unshown } from "../views/search.js";
import { treeView } from "../views/tree.js";
import { show } from "../with-project.js";

export function list(cli: Cli): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => planListView(await plans.list()));
}

export function status(cli: Cli, _flags: object, ref?: string): Promise<ExitStatus> {
  return show(cli, async (project) => {
    const plan = await project.plans.status(ref);
    return planView(plan, ref === undefined ? "" : await namingOf(project, plan.plan_id));
  });
}

export function tree(
  cli: Cli,
  { all, unfold }: { all?: boolean; unfold?: boolean },
  plan?: string,
): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => treeView(await plans.tree(plan, { all }), all || unfold));
}

export function search(
  cli: Cli,
  { all = false, limit }: { all?: boolean; limit: number },
  words: string,
  plan_id?: string,
): Promise<ExitStatus> {
  const again = (flags: string) =>
    ["agents plan search", flags, words.startsWith("-") && "--", shellWord(words), plan_id?.trim()]
      .filter(Boolean)
      .join(" ");
  return show(cli, async ({ plans }) => {
    // Superseded ones come last, so one search also tells what else there is.
    const every = await plans
      .search(words, { plan_id, all: true, limit: limit && limit + 1 })
      .catch((error) => {
        if (error.code !== "unknown_plan") throw error;
        const hint = `Put several words in quotes: \`agents plan search -- ${shellWord(`${words} ${plan_id}`)}\`. \`agents plan list\` shows the plans.`;
        throw new ValueError(error.message, { code: "unknown_plan", hint });
      });
    const found = every.filter(({ status }) => all || status !== "superseded");
    let unshown: Unshown | null = null;
    if (found.length > limit)
      unshown = { why: "limit", command: again(`${all ? "--all " : ""}--limit ${limit * 5}`) };
    else if (found.length === 0 && every.length > 0)
      unshown = { why: "superseded", command: again("--all") };
    else if (found.length === 0 && plan_id === undefined) {
      const other = await otherPlanWith(plans, words);
      if (other) unshown = { why: "elsewhere", command: `${again("")} ${other}` };
    }
    return searchView(words, found.slice(0, limit), unshown);
  });
}

/** Where plans have arrived, the folder's work is spread over several. */
async function otherPlanWith(plans: Project["plans"], words: string): Promise<string | undefined> {
  const roots = (await plans.listStored()).filter(
    (it) => it.status === "active" && !it.parent_plan_id,
  );
  for (const { plan_id } of roots.some((it) => it.received_at) ? roots : [])
    if ((await plans.search(words, { plan_id, limit: 1 })).length > 0) return plan_id;
  return undefined;
}

export function explain(cli: Cli, _flags: object, decision: string): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => {
    const explained = await plans.explain(decisionFrom(cli, decision));
    return decisionView(
      explained,
      (await plans.statusStored(explained.plan_id)).status === "active",
    );
  });
}

export function log(cli: Cli, _flags: object, plan?: string): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => logView(await plans.log(plan)));
}

export function corrections(cli: Cli, _flags: object, plan?: string): Promise<ExitStatus> {
  return show(cli, async (project) => auditTrailView(await project.corrections.list(plan)));
}

export function diff(
  cli: Cli,
  {
    stat = false,
    correction,
    decision,
  }: { stat?: boolean; correction?: string; decision?: string },
  plan?: string,
): Promise<ExitStatus> {
  return show(cli, async ({ plans }) =>
    diffView(
      await plans.diff(plan, { correction, decision: decision && decisionFrom(cli, decision) }),
      stat,
    ),
  );
}
