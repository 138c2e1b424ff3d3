import { rmSync } from "node:fs";
import { join } from "node:path";
import { atMost, medians, ms, timeOf } from "../support/figures.js";
import { plan } from "../support/process.js";
import { pathOf, repositoryOf } from "../support/repositories.js";

const LINES = 20;

/** A plan in which each decision adds a file of code. All of them hold `render`, and one `value_5_0`. */
function planOf(size) {
  const code = (n) =>
    Array.from({ length: LINES }, (_, at) => `value_${n}_${at} = render(pageItems, ${at})\n`);
  const cwd = repositoryOf([
    { README: "" },
    ...Array.from({ length: size }, (_, n) => ({ [pathOf(n)]: code(n).join("") })),
  ]);
  plan(cwd, "import", `HEAD~${size}..HEAD`);
  return cwd;
}

function search(cwd, words) {
  return timeOf(() => {
    if (plan(cwd, "search", words).length === 0) throw new Error(`Nothing holds ${words}.`);
  });
}

export function* measure({ runs }) {
  const folders = [10, 10_000].map(planOf);
  const inBoth = (trial, times = runs) => {
    const [small, large] = medians(times, ...folders.map((cwd) => () => trial(cwd)));
    return { ours: ms(large), beside: `among 10: ${ms(small)}`, ratio: large / small };
  };
  const first = inBoth(
    (cwd) => {
      rmSync(join(cwd, ".git/regraft/cache/search"), { recursive: true, force: true });
      return search(cwd, "value_5_0");
    },
    Math.min(runs, 3),
  );
  const rare = inBoth((cwd) => search(cwd, "value_5_0"));
  yield { what: "Search for a name among 10,000 decisions", ...rare, ...atMost(3, rare.ratio) };
  const common = inBoth((cwd) => search(cwd, "render"));
  yield { what: "… for a word that all of them hold", ...common, ...atMost(3, common.ratio) };
  const changed = inBoth((cwd) => {
    plan(cwd, "correct", "DEC-9", "-m", "rollback", "-yg", "Drop it");
    const time = search(cwd, "value_0_0");
    plan(cwd, "undo");
    return time;
  });
  yield { what: "… after a correction", ...changed, ...atMost(3, changed.ratio) };
  yield { what: "… the first search, which builds the index", ...first };
}
