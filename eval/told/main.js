// The baseline's program: the built-in loop and tools, in the current folder, with no plan behind
// them. It imports the TypeScript source, so it runs only once `bundle.js` has bundled it.
import { parseArgs } from "node:util";
import { resolveEndpoint } from "../../src/actors/endpoint.ts";
import { conventionsIn, MAX_FILES_LISTED } from "../../src/actors/model/edit-prompt.ts";
import { runLoop } from "../../src/actors/model/loop.ts";
import { openShell } from "../../src/actors/shell/shell.ts";
import { parseSpec } from "../../src/actors/spec.ts";
import { Checkout } from "../../src/actors/tools/checkout.ts";
import { listFiles } from "../../src/actors/tools/find.ts";
import { connect } from "../../src/actors/vendor/connect.ts";
import { RegraftError } from "../../src/domain/errors.ts";
import { Budget, costOf } from "../../src/domain/step/budget.ts";
import system from "./system.md";

const names = ["actor", "budget", "shell", "guidance", "test"];
const { values } = parseArgs({
  options: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
});
const [folder, env] = [process.cwd(), process.env];
const budget = new Budget(Number(values.budget));
const spent = budget.trackStep();
const warnings = [];
const stop = new AbortController();
process.on("SIGINT", () => stop.abort());

const context = {
  folder,
  signal: stop.signal,
  check: () => null,
  report(event) {
    if (event.type === "usage") spent.add(event.usage);
    if (event.type === "warning") warnings.push(event.text);
  },
  assertBudget() {
    const overrun = budget.overrun();
    if (overrun) throw overrun;
  },
};

async function tell() {
  const { kind, argument } = parseSpec(values.actor);
  const model = await connect(resolveEndpoint(kind, argument, env));
  const access = await openShell({ env, projectDir: folder, shell: values.shell }, folder);
  if (access.warning !== null) warnings.push(access.warning);
  const checkout = new Checkout(folder);
  const parts = [
    `<files>\n${listFiles(checkout, MAX_FILES_LISTED)}\n</files>`,
    conventionsIn(checkout),
    values.guidance,
    `The tests must pass: ${values.test}`,
  ];
  const content = parts.filter(Boolean).join("\n\n");
  const opening = { system: system.trim(), messages: [{ role: "user", content }] };
  await runLoop(model, opening, access.shell, context);
}

let error;
try {
  await tell();
} catch (thrown) {
  if (!(thrown instanceof RegraftError)) throw thrown;
  error = { code: thrown.code, message: thrown.message, hint: thrown.hint };
  process.exitCode = 1;
}
console.log(JSON.stringify({ ...costOf(budget.total), warnings, error }));
