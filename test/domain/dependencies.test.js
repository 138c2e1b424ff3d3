import { expect, test } from "vitest";
import { newDecision } from "../../src/domain/decision/decision.js";
import { linksToReview } from "../../src/domain/decision/dependencies.js";
import { DecisionGraph } from "../../src/domain/decision/graph.js";

test("where a stored plan links all later turns to one that changed no file, only the next counts", () => {
  const turnOf = (number, more) =>
    newDecision({
      ...{ id: `turn ${number}`, parent_id: null, status: "live", position: number },
      turn: { agent: "claude", conversation: "chat", number },
      ...more,
    });
  const question = turnOf(1);
  const later = [2, 3, 4].map((number) =>
    turnOf(number, {
      changes: [{ path: "f", before: null, after: null }],
      links: [{ link: "after", to: question.id, shown: true }],
    }),
  );
  const linksOf = linksToReview(new DecisionGraph([question, ...later]), [question], () => false);
  expect(later.map((turn) => linksOf(turn).length)).toEqual([1, 0, 0]);
});
