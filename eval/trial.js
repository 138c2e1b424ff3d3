// One project, from its first run to its checks.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { agentsIn, tokensOf } from "./agents.js";
import { behaviourProblem, CHECKS, ownDecisionProblem, resultProblems } from "./checks.js";
import { deleteIgnored, digestOf, linesMatching, readFiles, writeFiles } from "./files.js";
import { correctWithRegraft, tellTheModel } from "./sides.js";
import { findOption, findTarget } from "./target.js";

/** Each side's result goes to `setting.record`. A check that the trial never reaches has failed. */
export async function runTrial(project, setting) {
  const { folder, firstActor, sides, startOver } = setting;
  const say = (line) => setting.say(`${project.name}: ${line}`);
  const started = Date.now();
  const facts = { target: null, from: null, to: null, corrected: false, stopped: null };
  const tokens = { first_run: null, correction: null, fresh_run: null, start_over: null };
  const problems = {};
  let fresh_run_problem = null;
  const copies = [];

  async function runPlan(name, goal, actor) {
    const place = join(folder, name);
    mkdirSync(place);
    writeFiles(place, Object.entries(project.files));
    const agents = agentsIn(
      place,
      `${name}.plan`,
      actor ? { ...setting, actor, relay: undefined } : setting,
    );
    copies.push(agents);
    const { failure } = await agents.work("plan", "run", goal, "--no-verify");
    const { cost } = await agents.ask("plan", "status");
    const files = async () => {
      await agents.ask("plan", "apply");
      return readFiles(place);
    };
    return { place, agents, failure, tokens: tokensOf(cost), files };
  }

  /** Gives the reason why it stopped short, or null. */
  async function runAndCorrect() {
    say("running the plan");
    const first = await runPlan(project.name, project.goal, firstActor);
    tokens.first_run = first.tokens;
    if (first.failure) return `The first run failed with ${first.failure}`;

    const before = await first.files();
    const old = await findOption(project, before);
    if (old === null) return "The first run left neither option clearly in the files.";
    const wanted = project.options.find((option) => option !== old);
    const decisions = await decisionsInOrder(first.agents);
    const target = findTarget(decisions, before, old, wanted);
    Object.assign(facts, { target: target.decision_id, from: old.name, to: wanted.name });
    problems.own_decision = ownDecisionProblem(project, decisions, target, old);

    const guidance = `Use ${wanted.name} instead of ${old.name}.`;
    const test = [project.build, project.test].filter(Boolean).join(" && ");
    const task = { name: project.name, guidance, test };
    const start = digestOf([task, [...before].sort()]);
    async function judge(side, place, spent) {
      const result = { name: project.name, side, start, ...spent };
      if (spent.failure === null) {
        const after = readFiles(place);
        result.problems = await resultProblems(project, { before, after, old, wanted });
        result.traces = linesMatching(after, old.trace);
      }
      setting.record(result);
      return result;
    }

    async function correct() {
      say(`correcting ${facts.target}: ${guidance}`);
      const isChecked = setting.hasModel || firstActor !== undefined;
      const asked = { ...task, target: facts.target, test: isChecked ? test : null };
      const spent = await correctWithRegraft(first.place, asked, setting);
      tokens.correction = spent.tokens;
      Object.assign(problems, (await judge("regraft", first.place, spent)).problems);
      if (spent.failure) return `The correction failed with ${spent.failure}`;
      facts.corrected = true;
      if (startOver === "fresh") tokens.start_over = await runAfresh(guidance, wanted);
      // Another actor's first run says nothing of what this one would spend.
      else if (firstActor === undefined) tokens.start_over = first.tokens;
      return null;
    }

    const stopped = sides.includes("regraft") ? await correct() : null;
    if (sides.includes("told")) {
      say(`telling the model: ${guidance}`);
      const place = join(folder, `${project.name}.told`);
      writeFiles(place, before);
      const spent = await tellTheModel(place, task, setting);
      deleteIgnored(place);
      await judge("told", place, spent);
    }
    return stopped;
  }

  /** A fresh run that does not bring the new choice is no measure of starting over. */
  async function runAfresh(guidance, wanted) {
    say("starting over");
    const fresh = await runPlan(`${project.name}-fresh`, `${project.goal}\n\n${guidance}`);
    tokens.fresh_run = fresh.tokens;
    fresh_run_problem =
      fresh.failure ?? (await behaviourProblem(project, await fresh.files(), wanted.isIn));
    return fresh_run_problem === null ? fresh.tokens : null;
  }

  facts.stopped = await runAndCorrect();
  // Scratch checkouts lie in the user's cache folder, and would outlive the project's.
  for (const agents of copies) await agents.ask("gc");

  const checks = Object.keys(CHECKS).map((name) => {
    const problem = name in problems ? problems[name] : "Not reached";
    return [name, { passed: problem === null, problem }];
  });
  const seconds = Math.round((Date.now() - started) / 1000);
  return { ...facts, checks: Object.fromEntries(checks), tokens, fresh_run_problem, seconds };
}

async function decisionsInOrder(agents) {
  const { decisions } = await agents.ask("plan", "tree");
  const made = (await agents.ask("plan", "log")).map(({ decision_id }) => decision_id);
  const position = ({ decision_id, parent_id }) =>
    parent_id === null ? -1 : made.lastIndexOf(decision_id);
  return decisions.toSorted((a, b) => position(a) - position(b));
}
