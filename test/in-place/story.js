// A recorded project in which an early turn chose a store, and later turns built on it.
import { idsByTask } from "../support/project.js";
import { recording } from "../support/recording.js";

export const text = (...lines) => lines.map((line) => `${line}\n`).join("");
const FILLER = ["", "", "// a gap", "", ""];

export const store = (kind) => text(`export function ${kind}Store() {`, `  return "${kind}";`, "}");
export const app = (kind, ...more) =>
  text(
    `import { ${kind}Store } from "./store.js";`,
    ...FILLER,
    `${kind}Store();`,
    ...FILLER,
    ...more,
  );
export const docs = (kind) => text("# Notes", `Call ${kind}Store to begin.`);

/** All files as they should be with a kind of store. */
export const filesWith = (kind) => ({
  "README.md": docs(kind),
  "store.js": store(kind),
  "app.js": app(kind, "listen(8080);"),
  "logo.txt": "logo\n",
});

/** An answer that rewrites these files for the new store. */
export const rewrites = (paths = ["store.js", "app.js", "README.md"]) => ({
  choice: "redis",
  write: Object.fromEntries(paths.map((path) => [path, filesWith("redis")[path]])),
});

export async function story(script) {
  const work = await recording({ "README.md": text("# Notes") }, script);
  await work.turn("store", { "store.js": store("memory") });
  await work.turn("app", { "app.js": app("memory") });
  await work.turn("logo", { "logo.txt": "logo\n" });
  await work.turn("port", { "app.js": app("memory", "listen(8080);") });
  await work.turn("docs", { "README.md": docs("memory") });
  return {
    ...work,
    ids: await idsByTask(work.project),
    inPlace: (task, input, options) =>
      work.correct(task, "Use Redis", { strategy: "in-place", ...input }, options),
    patchOf: async (task) =>
      (
        await work.project.plans.diff(undefined, {
          decision: (await idsByTask(work.project))[task],
        })
      ).patch,
  };
}
