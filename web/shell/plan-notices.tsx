import { counted, listed } from "../../src/domain/text.js";
import { failureIn } from "../data/request.js";
import { useScene } from "../data/scene.js";
import { Paths } from "../parts/capped.js";
import { FailureNote, Note, Warnings } from "../parts/note.js";
import { timeWords } from "../parts/words.js";

/** What is amiss with the plan as a whole. */
export function PlanNotices() {
  const { overview, plan, error } = useScene();
  const failure = error && failureIn(error);
  const { left_out, capture } = plan;
  const isHalfApplied = overview.notices.some(
    ({ kind, plan_id }) => kind === "apply_unfinished" && plan_id === plan.plan_id,
  );
  const lost = capture?.failures.findLast(({ at }) => !capture.last_at || at > capture.last_at);
  const warnings = [
    isHalfApplied && "An apply stopped halfway. Apply finishes it.",
    left_out.length > 0 && `Too large to be part of the plan: ${listed(left_out)}.`,
    lost && `Recording failed (${timeWords(lost.at)}): ${lost.message}`,
  ];
  return (
    <>
      {failure && failure.code !== "unreachable" && <FailureNote failure={failure} />}
      {overview.unsettled.length > 0 && (
        <Note tone="warning">
          <section aria-label="Unsettled files">
            <p>
              {counted(overview.unsettled.length, "conflict")} left for you to settle. Edit the
              conflict markers out, or delete the .plan copy of a file that is not text.
            </p>
            <Paths paths={overview.unsettled} />
          </section>
        </Note>
      )}
      <Warnings warnings={warnings.filter((text) => typeof text === "string")} />
    </>
  );
}
