// The two ways to make one correction. Each leaves its result in `folder`, and gives what it spent.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { agentsIn, runWithActor, tokensOf } from "./agents.js";

export const SIDES = ["regraft", "told"];

/** `folder` holds the plan. With a null `test`, no check runs. */
export async function correctWithRegraft(folder, { name, target, guidance, test }, setting) {
  const agents = agentsIn(folder, `${name}.regraft`, setting);
  const correct = [
    ...["plan", "correct", target, `--guidance=${guidance}`],
    test === null ? "--no-verify" : `--verify=${test}`,
    ...(setting.strategy === undefined ? [] : ["--strategy", setting.strategy]),
  ];
  const { record: preview } = await agents.work(...correct, "--dry-run");
  const { steps, reviews, cost } = preview.forecasts[preview.strategy];
  const { record, failure, calls } = await agents.work(...correct, "--yes");
  if (failure === null) await agents.ask("plan", "apply");
  return {
    failure,
    calls,
    tokens: tokensOf(record.cost),
    warnings: record.warnings,
    strategy: preview.strategy,
    steps: stepsOf(folder),
    forecast: { steps: steps + reviews, tokens: tokensOf(cost) },
  };
}

/** How many steps the one correction ran, reviews and failed ones included. No command prints that. */
function stepsOf(folder) {
  const store = existsSync(join(folder, ".git")) ? ".git/regraft" : ".regraft";
  const database = new DatabaseSync(join(folder, store, "store.db"));
  try {
    const query = "SELECT count(*) AS n FROM steps WHERE attempt_id IS NOT NULL";
    return database.prepare(query).get().n;
  } finally {
    database.close();
  }
}

/** `folder` holds only the files. */
export async function tellTheModel(folder, { name, guidance, test }, setting) {
  const label = `${name}.told`;
  const shell = await agentsIn(folder, label, setting).ask("config", "get", "shell");
  const args = [setting.baseline, `--guidance=${guidance}`, `--test=${test}`];
  args.push(`--shell=${shell.value}`);
  const { record, failure, calls } = await runWithActor(
    "The baseline",
    args,
    folder,
    label,
    setting,
  );
  return { failure, calls, tokens: tokensOf(record.cost), warnings: record.warnings };
}
