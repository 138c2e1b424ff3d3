// The results of the two sides: how they are kept, summed and worded.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Table from "cli-table3";
import { figure, sum } from "./report.js";

const fileOf = (folder, name, side) => join(folder, `${name}.${side}.json`);

export const isKept = (folder, name, side) => existsSync(fileOf(folder, name, side));

export function keepResult(folder, result) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(fileOf(folder, result.name, result.side), `${JSON.stringify(result, null, 2)}\n`);
}

export function keptResults(folder) {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names
    .filter((name) => /\.(regraft|told)\.json$/.test(name))
    .map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

const hasPassed = ({ failure, problems }) =>
  failure === null && Object.values(problems).every((problem) => problem === null);

/** Sums the pairs that had one start and one actor. A side that failed counts with what it spent. */
export function compare(results) {
  const counted = results.filter(({ tokens }) => tokens !== null);
  const pairs = counted
    .filter(({ side }) => side === "regraft")
    .flatMap((regraft) => {
      const isAlike = (it) => ["name", "start", "actor"].every((key) => it[key] === regraft[key]);
      const told = counted.find((it) => it.side === "told" && isAlike(it));
      return told ? [{ regraft, told }] : [];
    });
  const totalOf = (side) => ({
    calls: sum(pairs.map((pair) => pair[side].calls)),
    tokens: sum(pairs.map((pair) => pair[side].tokens)),
    passed: pairs.filter((pair) => hasPassed(pair[side])).length,
  });
  const [regraft, told] = [totalOf("regraft"), totalOf("told")];
  const compared = pairs.map((pair) => pair.told.name);
  return {
    results,
    compared,
    regraft,
    told,
    ratio: told.tokens ? regraft.tokens / told.tokens : null,
  };
}

const HEAD = [
  "Case",
  "Side",
  "Calls",
  "Tokens",
  "Tests",
  "Traces",
  "Strategy",
  "Steps",
  "Forecast",
];

function rowOf({ name, side, calls, tokens, problems, traces, strategy, steps, forecast }) {
  const tests = problems?.tests_pass === null ? "pass" : "FAIL";
  const judged = problems ? [tests, traces.length] : ["not reached", "not reached"];
  const planned = forecast ? [strategy, steps, forecastOf(forecast, tokens)] : ["", "", ""];
  return [name, side, figure(calls), figure(tokens), ...judged, ...planned];
}

function forecastOf({ steps, tokens }, spent) {
  const share = tokens && spent ? ` (${(tokens / spent).toFixed(2)}× spent)` : "";
  return `${figure(tokens)}${share} in ${steps} ${steps === 1 ? "step" : "steps"}`;
}

function notesOn({ name, side, failure, problems = {}, warnings }) {
  const notes = [failure, ...Object.values(problems), ...warnings].filter(Boolean);
  return notes.map((note) => `${name}, ${side}: ${note.replace(/[\s\p{Cc}]+/gu, " ")}`);
}

export function renderComparison({ results, compared, regraft, told, ratio }) {
  const table = new Table({ head: HEAD, style: { head: [], border: [], compact: true } });
  table.push(...results.map(rowOf));
  const total = (title, { calls, tokens, passed }) =>
    `${title} took ${figure(tokens)} tokens in ${calls} calls, and passed every check in ${passed} of ${compared.length}.`;
  const totals =
    ratio === null
      ? []
      : [
          total("Regraft", regraft),
          total("Telling the model", told),
          `Ratio: ${ratio.toFixed(2)}×.`,
        ];
  const alone = new Set(results.map(({ name }) => name).filter((it) => !compared.includes(it)));
  const leftOut = `Not compared, for want of both sides with the same start and actor: ${[...alone].join(", ")}.`;
  const lines = [table.toString(), ...results.flatMap(notesOn), ...totals];
  return [...lines, ...(alone.size > 0 ? [leftOut] : [])].join("\n");
}
