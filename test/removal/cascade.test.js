import { expect, test } from "vitest";
import { numberedLines } from "../support/folder.js";
import { recording } from "../support/recording.js";
import { removing } from "./story.js";

test("each reason names whose lines are in the way, and the preview shows the chain", async () => {
  const lines = {};
  const edit = (more) => ({ "a.txt": numberedLines(30, Object.assign(lines, more)) });
  const { ids, preview, result } = await removing(edit({}), {
    target: edit({ 2: "t", 10: "t" }),
    top: edit({ 2: "top", 20: "top" }),
    stays: edit({ 28: "stays" }),
    middle: edit({ 10: "middle" }),
    bottom: edit({ 20: "bottom" }),
    beside: edit({ 11: "beside" }),
  });
  const vias = Object.fromEntries(preview.impact.reasons.map((it) => [it.decision_id, it.via]));
  expect(vias).toEqual({
    [ids.top]: ids.target,
    [ids.middle]: ids.target,
    [ids.bottom]: ids.top,
    [ids.beside]: ids.middle,
  });
  expect(preview.warnings).toEqual([
    "Edits that do not merge pull in 4 later decisions: DEC-006 needs DEC-003, which needs the target, DEC-002. To keep later work and have the actor adapt it, use `--strategy in-place`.",
  ]);
  expect(result.warnings).toEqual([]);
});

test("a long chain is shown by its ends", async () => {
  const commits = Array.from({ length: 9 }, (_, at) => [at ? `c${at}` : "target", { a: `${at}` }]);
  const { preview } = await removing({ a: "" }, Object.fromEntries(commits));
  expect(preview.warnings[0]).toContain(
    "DEC-010 needs DEC-009, which needs DEC-008, which needs DEC-007, which needs DEC-006, and so on through 3 more to the target, DEC-002.",
  );
});

test("the cause is found through formatting, and is never the changelog", async () => {
  const { ids, preview } = await removing(
    { "a.js": "a=0\n\nb=0\n", "CHANGES.md": "" },
    {
      target: { "a.js": "a=1\n\nb=0\n", "CHANGES.md": "1\n", c: "1" },
      second: { "a.js": "a=1\n\nb=2\n", c: "2" },
      format: { "a.js": "a = 1;\n\nb = 2;\n" },
      last: { "a.js": "a = 3;\n\nb = 2;\n", "CHANGES.md": "3\n" },
    },
  );
  expect(preview.impact.reasons.filter(({ link }) => link === "conflict")).toMatchObject([
    { decision_id: ids.second, via: ids.target, detail: "c" },
    { decision_id: ids.last, via: ids.target, detail: "a.js" },
  ]);
});

const BROKEN = "The removal deletes files that are still imported: main.js imports db.js.";
const USES = { "main.js": 'import { load } from "./db.js";\nload();\n' };

test.each([
  ["a later turn", (work) => work.turn("use", USES), true],
  ["the user's unrecorded edit", (work) => work.edit(USES), true],
  [
    "nothing any more",
    async (work) => {
      await work.turn("use", USES);
      await work.turn("stop", { "main.js": "start();\n" });
    },
    false,
  ],
])("the risk of removing a file that is imported by %s", async (_, use, isBroken) => {
  const work = await recording({ "main.js": "" });
  await work.turn("add", { "db.js": "export function load() {}\n" });
  await use(work);
  const { impact, warnings } = await work.dryRun("add", { mode: "rollback" });
  expect(impact.risk_level).toBe(isBroken ? "medium" : "low");
  expect(warnings.includes(BROKEN)).toBe(isBroken);
});
