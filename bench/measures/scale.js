import { atMost, medians, ms, timeOf } from "../support/figures.js";
import { agents, peakMegabytes, plan } from "../support/process.js";
import { pathOf, repositoryOf } from "../support/repositories.js";

/** A plan in which each decision adds a file, and a dry run of the one in its middle. */
function dryRunAmong(size) {
  const cwd = repositoryOf([
    { README: "" },
    ...Array.from({ length: size }, (_, n) => ({ [pathOf(n)]: `${n}\n` })),
  ]);
  plan(cwd, "import", `HEAD~${size}..HEAD`);
  return (env) =>
    agents({ cwd, env }, "plan", "correct", `DEC-${size / 2}`, "-g", "x", "--dry-run");
}

export function* measure({ runs }) {
  const commands = [10, 10_000, 100_000].map(dryRunAmong);
  const [small, large, huge] = medians(runs, ...commands.map((command) => () => timeOf(command)));
  const [, memory, hugeMemory] = commands.map(peakMegabytes);
  yield {
    what: "Dry run of a leaf among 10,000 decisions",
    ours: ms(large),
    beside: `among 10: ${ms(small)}`,
    ...atMost(2, large / small),
  };
  yield { what: "… its peak memory", ours: `${memory} MB`, goal: "≤ 200 MB", met: memory <= 200 };
  yield {
    what: "… among 100,000",
    ours: `${ms(huge)}, ${hugeMemory} MB`,
    beside: `among 10,000: ${ms(large)}`,
    ...atMost(10, huge / large),
  };
}
