// `npm run eval`: see docs/eval.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { confirm } from "@clack/prompts";
import { Halt } from "./agents.js";
import { runCase } from "./cases.js";
import { compare, keepResult, keptResults, renderComparison } from "./comparison.js";
import { NEEDS_A_MODEL, parseOptions } from "./options.js";
import { askRelay, RelayError } from "./relay/client.js";
import { renderReport, summarise } from "./report.js";
import { CommandFailed, shellIn } from "./shell.js";
import { bundleBaseline } from "./told/bundle.js";
import { runTrial } from "./trial.js";

const options = await parseOptions();
const { relay, cases, sides, startOver, budget, json } = options;
const actor = options.actor ?? "a model answering through a relay";
const skips = new Map();

if (options.report === undefined) await evaluate();
else reportKept(options.report);

async function evaluate() {
  for (const project of options.projects) skips.set(project, await toolchainProblem(project));
  announce();
  if (!options.yes) await askToSpend();
  const report = await runAll();
  const { summary, comparison, halted } = report;
  const parts = [
    skips.size > 0 && sides.includes("regraft") && renderReport(report),
    comparison.results.length > 0 && renderComparison(comparison),
  ];
  console.log(json ? JSON.stringify(report, null, 2) : parts.filter(Boolean).join("\n\n"));
  if (halted !== null) fail(1, `The eval halted. ${halted}`);
  else if (summary.ran === 0 && comparison.results.length === 0)
    fail(1, "Nothing ran. Install a toolchain that is named above.");
}

function reportKept(folder) {
  const comparison = compare(keptResults(folder));
  if (comparison.results.length === 0)
    fail(1, `${folder} holds no results. Run with --results first.`);
  else console.log(json ? JSON.stringify(comparison, null, 2) : renderComparison(comparison));
}

function fail(status, message) {
  console.error(message);
  process.exitCode = status;
}

async function toolchainProblem({ toolchain }) {
  try {
    await shellIn(tmpdir())(toolchain);
    return null;
  } catch (error) {
    if (!(error instanceof CommandFailed)) throw error;
    return `Its toolchain is missing: ${error.message}`;
  }
}

function announce() {
  const projects = options.projects.filter((it) => skips.get(it) === null);
  const names = [...projects, ...cases].map(({ name }) => name);
  const perCase = sides.map((side) => (side === "told" ? "the baseline" : "a correction"));
  const isFresh = startOver === "fresh" && sides.includes("regraft");
  const perProject = ["a plan", ...perCase, ...(isFresh ? ["a fresh plan"] : [])];
  const commands = projects.length * perProject.length + cases.length * perCase.length;
  const most = (commands * budget * 1000).toLocaleString("en-US");
  console.error(`This spends tokens of ${actor} on: ${names.join(", ") || "nothing"}.`);
  if (projects.length > 0) console.error(`Each project takes ${perProject.join(", then ")}.`);
  if (cases.length > 0) console.error(`Each case takes ${perCase.join(", then ")}.`);
  console.error(`--budget ${budget} stops that at about ${most} tokens in all.`);
  console.error("The checks run the code that the actor writes, unconfined.");
  if (!options.hasModel) console.error(`Skipping the side "told". ${NEEDS_A_MODEL}`);
  for (const [{ name }, why] of skips) if (why !== null) console.error(`Skipping ${name}. ${why}`);
}

async function askToSpend() {
  const question = { message: "Go ahead?", initialValue: false, output: process.stderr };
  if (!process.stdin.isTTY) fail(2, "There is no terminal to ask on. Pass --yes to go ahead.");
  else if ((await confirm(question)) !== true) fail(1, "Nothing was spent.");
  else return;
  process.exit();
}

async function runAll() {
  const folder = mkdtempSync(join(tmpdir(), "regraft-eval-"));
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort());
  const [projects, results] = [[], []];
  function record(result) {
    results.push({ actor, ...result });
    if (options.results !== undefined) keepResult(options.results, results.at(-1));
  }
  let halted = null;
  try {
    if (relay !== undefined) await askRelay(relay, "waiting");
    const baseline = sides.includes("told") ? await bundleBaseline(folder) : null;
    const setting = {
      ...options,
      folder,
      baseline,
      record,
      say: console.error,
      signal: stop.signal,
    };
    for (const [project, skipped] of skips) {
      const { name, language } = project;
      const trial = skipped === null ? await runTrial(project, setting) : {};
      if (sides.includes("regraft")) projects.push({ name, language, skipped, ...trial });
      else if (trial.stopped) throw new Halt(trial.stopped);
    }
    for (const it of cases) for (const side of sides) await runCase(it, side, setting);
  } catch (error) {
    if (!(error instanceof Halt || error instanceof RelayError)) throw error;
    halted = error.message;
  } finally {
    if (options.keep) console.error(`The projects are in ${folder}`);
    else rmSync(folder, { recursive: true, force: true });
  }
  const [summary, comparison] = [summarise(projects), compare(results)];
  return { actor, start_over: startOver, projects, summary, comparison, halted };
}
