// A program that was written against a release keeps working. Each file in surfaces/ says what one
// release offered. save.mjs writes it once, and it is never edited.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { breakingChanges, collectSurface } from "./surface.js";

const SURFACES = join(import.meta.dirname, "surfaces");
const released = (file) => JSON.parse(readFileSync(join(SURFACES, file), "utf8"));

let current;
beforeAll(async () => {
  // The build for tests has no declaration files, so the types are read from the source.
  current = await collectSurface(ROOT, join(ROOT, "src/index.ts"));
});

test.each(readdirSync(SURFACES))("this build still offers all that is in %s", (file) => {
  expect(breakingChanges(released(file), current)).toEqual([]);
});

test.each([
  ["command agents plan correct", "--dry-run"],
  ["command agents plan correct", "-g for --guidance"],
  ["JSON of agents plan tree", "decisions[].choice"],
  ["MCP tool show_diff", "path: string"],
  ["export PlanService", "undo"],
  ["export ErrorCode", "plan_busy"],
  ["settings", "max_depth"],
  ["actor request review", "changed_files"],
  [
    "agents connect codex",
    "PROJECT/.codex/hooks.json Stop: NODE PACKAGE/dist/agents.js hook codex",
  ],
])("it is a breaking change if %s loses %s", (place, name) => {
  const changed = structuredClone(current);
  changed.offers[place] = changed.offers[place].filter((other) => other !== name);
  expect(breakingChanges(released("0.1.0.json"), changed)).toContain(`${place} has lost ${name}`);
});

test("it is a breaking change to remove a tool or to require a new field, but not to add a tool", () => {
  const changed = structuredClone(current);
  delete changed.offers["MCP tool show_tree"];
  changed.requires["MCP tool apply_plan"].push("reason");
  changed.offers["MCP tool another"] = ["reason: string"];
  changed.requires["MCP tool another"] = ["reason"];
  expect(breakingChanges(current, changed)).toEqual([
    "MCP tool show_tree is gone",
    "MCP tool apply_plan now requires reason",
  ]);
});
