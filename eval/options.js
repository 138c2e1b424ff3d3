// The eval's command line.
import { Command, InvalidArgumentError, Option } from "commander";
import { findRepository, readCases } from "./cases.js";
import { isKept } from "./comparison.js";
import { PROJECTS } from "./projects/index.js";
import { START_OVER } from "./report.js";
import { SIDES } from "./sides.js";
import { isModel } from "./told/bundle.js";

export const NEEDS_A_MODEL = "The baseline needs a model, such as --actor anthropic:MODEL.";

function positive(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}

function casesIn(file) {
  try {
    return readCases(file);
  } catch (error) {
    throw new InvalidArgumentError(`It is not a file of cases. ${error.message}`);
  }
}

const program = new Command("npm run eval --")
  .description("Corrects projects with an actor, checks the results, and compares with telling it.")
  .option("--actor <spec>", "what makes the decisions, such as anthropic:MODEL")
  .addOption(
    new Option("--relay <port>", "take the model that answers through this relay as the actor")
      .argParser(positive)
      .conflicts(["actor", "jobs"]),
  )
  .option("--first-actor <spec>", "what makes each project's first run, if not the actor")
  .addOption(
    new Option("--project <names...>", "run only these").choices(PROJECTS.map(({ name }) => name)),
  )
  .option("--cases <file>", "run the real cases in this file", casesIn)
  .option("--repo <paths...>", "the repositories that hold the cases' commits")
  .option("--case <names...>", "run only these cases")
  .addOption(new Option("--side <side>", "run only this side").choices(SIDES))
  .addOption(
    new Option("--strategy <strategy>", "how Regraft corrects").choices([
      "auto",
      "in-place",
      "rebuild",
    ]),
  )
  .option("--results <folder>", "keep each side's result there")
  .option("--report <folder>", "run nothing, and report the results that are kept there")
  .addOption(
    new Option("--start-over <how>", "take its tokens from the first run, or from a fresh one")
      .choices(Object.keys(START_OVER))
      .default("first"),
  )
  .option("--budget <credits>", "thousands of tokens for each run or correction", positive, 500)
  .option("--jobs <n>", "how many steps run side by side", positive)
  .option("--json", "print the result as JSON")
  .option("--keep", "keep the projects' folders, with their plans")
  .option("-y, --yes", "do not ask before spending")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

/** The flags, with the `projects`, `cases` and `sides` that they select. */
export async function parseOptions() {
  const options = program.parse().opts();
  const { actor, relay, side, results } = options;
  if (options.report !== undefined) return options;
  if (actor === undefined && relay === undefined) program.error("Pass --actor or --relay.");

  const hasModel = relay !== undefined || (await isModel(actor));
  if (side === "told" && !hasModel) program.error(NEEDS_A_MODEL);
  const sides = side ? [side] : hasModel ? SIDES : ["regraft"];
  const projects = PROJECTS.filter(({ name }) => options.project?.includes(name) ?? !options.cases);
  const cases = chosenCases(options);
  for (const { name } of results === undefined ? [] : [...projects, ...cases]) {
    const kept = sides.find((it) => isKept(results, name, it));
    if (kept)
      program.error(
        `${results} already holds ${name}.${kept}.json. Move it away, or leave that side out.`,
      );
  }
  return { ...options, hasModel, sides, projects, cases };
}

function chosenCases({ cases = [], case: picked, repo = [] }) {
  const names = cases.map(({ name }) => name);
  const unknown = picked?.find((name) => !names.includes(name));
  if (unknown)
    program.error(`There is no case ${unknown}. --cases gives ${names.join(", ") || "none"}.`);
  return cases
    .filter(({ name }) => picked?.includes(name) ?? true)
    .map((it) => {
      const repository = findRepository(it, repo);
      if (!repository) program.error(`No --repo holds ${it.tip}. Pass a clone of ${it.repo}.`);
      return { ...it, repository };
    });
}
