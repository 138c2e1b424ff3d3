import { Pencil, RotateCw } from "lucide-react";
import type { Failure, Job } from "../../src/server/api.js";
import { useActions } from "../data/actions.js";
import { asShown } from "../data/draft.js";
import { isLost } from "../data/job.js";
import { whyNotChange } from "../data/obstacles.js";
import { useScene } from "../data/scene.js";
import { Button } from "../parts/button.js";
import { Paths } from "../parts/capped.js";
import { FailureNote, Note } from "../parts/note.js";

/** Why work on the plan did not succeed, and the ways on from there. */
export function JobFailure({ job, failure }: { job: Job; failure: Failure }) {
  const scene = useScene();
  const { retry } = useActions();
  const { control, corrections } = scene;
  const { kind, plan_id, report, result } = job;
  const entry = corrections.find(({ correction_id }) => correction_id === report?.correction_id);
  const markers = Boolean(report?.conflicts.length);

  if (isLost(job)) {
    const rest =
      "The plan is either as it was or has all of the change. A new page shows which, and its history offers a retry.";
    const hint = kind === "resume" ? "The finished steps are kept." : report ? rest : "";
    return <FailureNote failure={{ ...failure, hint }} />;
  }
  // The buttons come first, so that a long cause cannot push them out of sight.
  return (
    <>
      {(kind === "correct" || kind === "retry") && (
        <div className="actions">
          {report && result?.status === "failed" && (
            <Button
              look="primary"
              icon={RotateCw}
              whyNot={whyNotChange(scene)}
              onClick={() =>
                control.start({
                  ...{ kind: "retry", plan_id, markers },
                  correction_id: result.correction_id,
                  ...asShown(report),
                })
              }
            >
              {markers ? "Retry with conflict markers" : "Retry"}
            </Button>
          )}
          <Button icon={Pencil} onClick={() => (entry ? retry(entry) : control.dismiss())}>
            Edit the correction
          </Button>
        </div>
      )}
      {failure.code !== "interrupted" && (
        <FailureNote failure={failure}>
          <Paths paths={failure.conflicts} />
        </FailureNote>
      )}
      <Note tone="folder">
        {kind === "resume"
          ? "Your files are unchanged, and the finished steps are kept."
          : "The plan and your files are as they were."}
        {result?.status === "failed" &&
          job.steps.some(({ state }) => state === "done") &&
          " A retry reuses the finished steps."}
      </Note>
    </>
  );
}
