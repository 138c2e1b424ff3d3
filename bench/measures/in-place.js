import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openProject } from "../../dist/index.mjs";
import { writeFiles } from "../../test/support/folder.js";
import { atMost, medians, ms, timeOf } from "../support/figures.js";
import { agents, copyOf, ENV, newFolder, peakMegabytes } from "../support/process.js";
import { pathOf, repositoryOf } from "../support/repositories.js";

const SIZES = [15, 150, 1500];
const SHARED = "app.js";

const STORE = 'export function memoryStore() {\n  return "memory";\n}\n';
const APP = 'import { memoryStore } from "./store.js";\n\nexport const store = memoryStore();\n';

/** Renames the store in both of its files, and notes each call in the file that is its argument. */
const ACTOR = `cat > /dev/null
echo step >> "$1"
for file in store.js ${SHARED}; do sed s/memory/redis/g $file > new && mv new $file; done
echo '{"choice": "Redis"}'
`;

/**
 * The first turn writes a store and the shared file. Each later one reads that file and adds a
 * module, and every second one also adds a line to it. The correction edits the top of that file,
 * so every later version of it must be written anew.
 */
async function recorded(turns) {
  const folder = repositoryOf([{ README: "" }]);
  const project = await openProject(folder, { env: ENV });
  const { plans } = project;
  await plans.new("Work");
  let app = APP;
  writeFiles(folder, { "store.js": STORE, [SHARED]: app });
  await plans.record({ task: "Pick the store", choice: "In memory" });
  for (let n = 2; n <= turns; n++) {
    if (n % 2 === 0) app += `export const route${n} = (request) => request.find(store, ${n});\n`;
    writeFiles(folder, { [SHARED]: app, [pathOf(n, "js")]: `export const part${n} = ${n};\n` });
    await plans.record({ task: `Add part ${n}`, reads: [SHARED] });
  }
  await project.gc();
  await project.close();
  return { folder, wanted: app.replaceAll("memory", "redis") };
}

/** Each call corrects a new copy of the plan, and gives its time and its number of steps. */
function correcting({ folder, wanted }) {
  return (env) => {
    const cwd = copyOf(folder);
    const [script, log] = ["actor.sh", "log"].map((name) => join(newFolder(), name));
    writeFileSync(script, ACTOR);
    const flags = ["--strategy", "in-place", "--actor", `command:sh "${script}" "${log}"`];
    const time = timeOf(() =>
      agents({ cwd, env }, "plan", "correct", "DEC-002", "-yg", "Use Redis", ...flags),
    );
    if (readFileSync(join(cwd, SHARED), "utf8") !== wanted)
      throw new Error(`The correction left another ${SHARED} than it should.`);
    return { time, steps: readFileSync(log, "utf8").trim().split("\n").length };
  };
}

export async function* measure({ runs }) {
  const corrections = [];
  for (const turns of SIZES) corrections.push(correcting(await recorded(turns)));
  const [few, , many] = corrections;
  const steps = [few, many].map((correct) => correct().steps);
  yield {
    what: "Actor steps to correct the first of 1,500 turns in place",
    ours: String(steps[1]),
    beside: `of 15: ${steps[0]}`,
    goal: "1 and 1",
    met: steps.every((count) => count === 1),
  };
  const [small, middle, large] = medians(runs, ...corrections.map((it) => () => it().time));
  yield {
    what: "… the time of the command",
    ours: ms(large),
    beside: `of 150: ${ms(middle)}; of 15: ${ms(small)}`,
    ...atMost(3, large / middle),
  };
  const memory = peakMegabytes(many);
  yield { what: "… its peak memory", ours: `${memory} MB`, goal: "≤ 200 MB", met: memory <= 200 };
}
