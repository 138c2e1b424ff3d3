// Whatever a plan has been through, it travels whole.
import assert from "node:assert/strict";
import { DatabaseSync } from "@photostructure/sqlite";
import { openProject } from "../../src/index.js";
import { bundleFile } from "../sharing/team.js";
import { makeFolder } from "../support/folder.js";

const QUERIES = [
  "SELECT * FROM revisions ORDER BY number",
  "SELECT id, kind, choice, supersedes, turn FROM decisions ORDER BY id",
  "SELECT decision_id, since, until, status, parent_id, position, links, changes FROM placements ORDER BY 1, 2",
  "SELECT id, status, revision, undone_at FROM corrections ORDER BY id",
  "SELECT id, state, new_decision_id, after_tree FROM correction_attempts ORDER BY id",
];

const rowsIn = (database) =>
  QUERIES.map((query) =>
    database
      .prepare(query)
      .all()
      .map((row) => Object.values(row).map((it) => (/^[[{]/.test(it) ? JSON.parse(it) : it))),
  );

export async function checkBundle({ project, database }) {
  const [file, folder] = [bundleFile(), makeFolder()];
  await project.plans.exportBundle(file);
  const other = await openProject(folder);
  const arrived = new DatabaseSync(`${folder}/.regraft/store.db`);
  try {
    await other.plans.importBundle(file);
    assert.deepEqual(rowsIn(arrived), rowsIn(database), "4: the plan that a bundle brings");
    await other.plans.exportBundle(file);
    assert.equal((await project.plans.importBundle(file)).outcome, "unchanged");
  } finally {
    arrived.close();
    await other.close();
  }
}
