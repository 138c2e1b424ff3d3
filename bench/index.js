// Measures the built command beside its peers. docs/performance.md says what each row means.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { run } from "./support/process.js";

const MEASURES = [
  "in-place",
  "recompute",
  "history",
  "waiting",
  "rollback",
  "startup",
  "scale",
  "search",
  "record",
  "prompt",
  "growth",
];
const USAGE = `Usage: npm run bench -- [--runs N] [--repository PATH]... [--json] [MEASURE]...
The measures are ${MEASURES.join(", ")}. With none named, all run.
history needs --repository, which is only read.`;

function readArguments() {
  const options = {
    runs: { type: "string", default: "7" },
    repository: { type: "string", multiple: true, default: [] },
    json: { type: "boolean" },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !MEASURES.includes(name));
    if (unknown) throw new Error(`There is no measure "${unknown}".`);
    if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs must be 1 or more.");
    return {
      ...values,
      runs: Number(values.runs),
      names: positionals.length > 0 ? positionals : MEASURES,
    };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

const { names, json, ...options } = readArguments();
const machine = [
  `${cpus().length} cores of ${cpus()[0].model.trim()}`,
  `${Math.round(totalmem() / 2 ** 30)} GB`,
  process.platform,
  `Node ${process.versions.node}`,
  run(".", "git", "--version").trim(),
].join(", ");
const say = json ? console.error : console.log;
say(`${machine}. Times are medians of ${options.runs} runs.\n`);
say("| Measure | Regraft | Beside | Ratio | Goal |\n|---|---|---|---|---|");

const rows = [];
for (const name of names) {
  const { measure } = await import(`./measures/${name}.js`);
  for await (const row of measure(options)) {
    rows.push({ name, ...row });
    const { what, ours, beside, ratio, goal, met } = row;
    const verdict = goal ? `${goal}: ${met ? "met" : "**missed**"}` : "";
    say(
      `| ${what} | ${ours ?? ""} | ${beside ?? ""} | ${ratio === undefined ? "" : `${ratio.toFixed(2)}×`} | ${verdict} |`,
    );
  }
}
if (json) console.log(JSON.stringify({ machine, rows }, null, 2));
