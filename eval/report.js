// Sums trials up, and words them.
import { CHECKS } from "./checks.js";

export const START_OVER = {
  first: "taken from the first run",
  fresh: "measured by a fresh run with the guidance in the goal",
};

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const figure = (number) => (number === null ? "unknown" : number.toLocaleString("en-US"));

export function summarise(projects) {
  const ran = projects.filter(({ skipped }) => skipped === null);
  const count = (passes) => ran.filter(({ checks }) => passes(checks)).length;
  const passed = Object.keys(CHECKS).map((name) => [name, count((it) => it[name].passed)]);
  const tokens = ran.map((project) => project.tokens);
  const pairs = tokens.filter((it) => it.correction !== null && it.start_over !== null);
  const spent = tokens
    .flatMap((it) => [it.first_run, it.correction, it.fresh_run])
    .filter((it) => it !== null);
  const total = (name) => (pairs.length === 0 ? null : sum(pairs.map((it) => it[name])));
  return {
    ran: ran.length,
    skipped: projects.length - ran.length,
    passed: Object.fromEntries(passed),
    passed_all: count((checks) => Object.values(checks).every((check) => check.passed)),
    tokens: {
      compared: pairs.length,
      correction: total("correction"),
      start_over: total("start_over"),
      spent: spent.length === 0 ? null : sum(spent),
    },
    seconds: sum(ran.map(({ seconds }) => seconds)),
  };
}

export function renderReport({ actor, start_over, projects, summary, halted }) {
  const { ran, skipped, passed, passed_all, tokens, seconds } = summary;
  const rate = (count, title) => `  ${count} of ${ran}  ${title}`;
  const comparison =
    tokens.compared === 0
      ? ["No correction can be compared with starting over."]
      : [
          `Corrections took ${figure(tokens.correction)} tokens and starting over ${figure(tokens.start_over)}` +
            ` (${(tokens.correction / tokens.start_over).toFixed(2)}×), in ${tokens.compared} of ${ran}.`,
          `Starting over is ${START_OVER[start_over]}.`,
        ];
  return [
    ...projects.flatMap((project) => [...renderProject(project), ""]),
    `${actor}: ${ran} run, ${skipped} skipped${halted === null ? "" : ", and then halted"}`,
    ...Object.entries(CHECKS).map(([name, title]) => rate(passed[name], title)),
    rate(passed_all, "All five"),
    ...comparison,
    `Tokens spent in all: ${figure(tokens.spent)}. Time: ${figure(seconds)} s.`,
  ].join("\n");
}

function renderProject(project) {
  const { name, language, skipped, target, from, to, stopped, checks, tokens } = project;
  const title = `${name} (${language})`;
  if (skipped !== null) return [`${title}: skipped. ${skipped}`];
  const counts = [`first run ${figure(tokens.first_run)}`];
  if (target !== null) counts.push(`correction ${figure(tokens.correction)}`);
  if (project.corrected) counts.push(`starting over ${figure(tokens.start_over)}`);
  return [
    target === null ? title : `${title}: ${target}, from ${from} to ${to}`,
    ...(stopped === null ? [] : [`  ${stopped}`]),
    ...Object.entries(checks).map(([check, { passed, problem }]) =>
      passed ? `  pass  ${CHECKS[check]}` : `  FAIL  ${CHECKS[check]}: ${problem}`,
    ),
    ...(project.fresh_run_problem ? [`  The fresh run failed: ${project.fresh_run_problem}`] : []),
    `  Tokens: ${counts.join(", ")}`,
  ];
}
