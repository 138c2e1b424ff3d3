// Plans far larger than steps could make in a test's time, written as the engine would leave them.
import { join } from "node:path";
import { newDecision } from "../../src/domain/decision/decision.js";
import { EditableGraph } from "../../src/domain/decision/graph.js";
import { ObjectStore } from "../../src/files/git/objects.js";
import { Trees } from "../../src/files/git/trees.js";
import { PLAIN } from "../../src/files/modes.js";
import { takeDecisionIds } from "../../src/store/decisions.js";
import { addRevision, newestRevision } from "../../src/store/revisions.js";
import { Store } from "../../src/store/store.js";

/**
 * Grows the root DEC-001 of a new repository's first plan into `count` more decisions, each adding
 * a file. `parentOf(n)` gives the number of the nth's parent, where 0 is the root.
 */
export async function growPlan(folder, plan_id, count, parentOf) {
  const store = await Store.open(join(folder, ".git/regraft/store.db"));
  const objects = new ObjectStore(join(folder, ".git/regraft/objects.git"), process.env);
  const ids = ["DEC-001", ...(await store.write((tx) => takeDecisionIds(tx, count)))];
  const nodes = ids.slice(1).map((id, at) => {
    const n = at + 1;
    const after = { oid: objects.put("blob", Buffer.from(`${n}\n`)), mode: PLAIN };
    return newDecision({
      ...{ id, plan_id, parent_id: ids[parentOf(n)], status: "live", position: n + 1, seen: n },
      ...{
        task: `task ${n}`,
        choice: `choice ${n}`,
        usage: { input_tokens: 900, output_tokens: 100 },
      },
      changes: [{ path: `part${Math.floor(n / 100)}/${n}.txt`, before: null, after }],
    });
  });
  const last = await newestRevision(store.db, plan_id);
  const tree = await new Trees(objects).patch(
    last.tree,
    nodes.flatMap(({ changes }) => changes),
  );
  const graph = new EditableGraph([newDecision({ id: ids[0], plan_id, parent_id: null })]);
  for (const node of nodes) graph.put(node);
  await objects.flush();
  await store.write((tx) =>
    addRevision(
      tx,
      { root_id: plan_id, number: last.number + 1, kind: "step", decision_id: ids.at(-1), tree },
      graph,
    ),
  );
  objects.close();
  await store.close();
  return ids;
}
