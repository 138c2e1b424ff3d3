import type { InFolder } from "../../src/domain/plan/plan.js";
import { counted, listed } from "../../src/domain/text.js";
import type { Failure, Job } from "../../src/server/api.js";
import { whyNotChange } from "../data/obstacles.js";
import { useScene } from "../data/scene.js";
import { Button } from "../parts/button.js";
import { Paths } from "../parts/capped.js";
import { FailureNote, Note } from "../parts/note.js";

/** What a job did to the user's own files, and what those have lost of the plan. */
export function FilesOutcome({ job }: { job: Job }) {
  const scene = useScene();
  const inFolder = scene.inFolder(scene.plan);
  return (
    <>
      <Written job={job} inFolder={inFolder} />
      {inFolder?.missing && (
        <>
          <Note tone="folder">
            Your files no longer have the plan's changes to {listed(inFolder.missing)}.
          </Note>
          <ApplyButton job={job} again>
            Write them again
          </ApplyButton>
        </>
      )}
    </>
  );
}

function Written({ job, inFolder }: { job: Job; inFolder: InFolder | undefined }) {
  const refusal = job.apply_failure ?? job.failure;
  // An apply from elsewhere may have dealt with it since.
  if (refusal && !inFolder?.applied) return <Refusal failure={refusal} job={job} />;
  const { files = [], conflicts = [] } = job.applied ?? {};
  if (files.length + conflicts.length === 0) {
    if (!inFolder || inFolder.missing) return null;
    return (
      <Note tone="folder">
        {inFolder.applied
          ? "Your files already have all of the plan."
          : "Your files are unchanged until you apply."}
      </Note>
    );
  }
  return (
    <>
      <Note tone="folder">
        <p>{counted(files.length, "file")} changed in your folder.</p>
        <Paths paths={files} />
      </Note>
      {conflicts.length > 0 && (
        <Note tone="warning">
          <p>{counted(conflicts.length, "conflict")} came up:</p>
          <Paths paths={conflicts} />
        </Note>
      )}
    </>
  );
}

interface ApplyProps {
  job: Job;
  children: string;
  markers?: true;
  force?: true;
  again?: true;
}

/** Applies once more, with what the user chose for that job and one more choice. */
function ApplyButton({ job: { plan_id, choices }, children, ...more }: ApplyProps) {
  const scene = useScene();
  return (
    <div className="actions">
      <Button
        whyNot={whyNotChange(scene)}
        onClick={() => scene.control.start({ kind: "apply", plan_id, ...choices, ...more })}
      >
        {children}
      </Button>
    </div>
  );
}

function Refusal({ failure, job }: { failure: Failure; job: Job }) {
  const { code, conflicts, files } = failure;
  const state = files
    ? `${counted(files.length, "file")} changed in your folder. Apply again to finish.`
    : code === "unreachable"
      ? "Some files may have been written. Apply again to finish."
      : "Your files are unchanged.";
  return (
    <>
      <FailureNote failure={failure}>
        <Paths paths={conflicts} />
      </FailureNote>
      <Note tone="folder">
        {job.apply_failure && "The plan has changed, but could not be applied. "}
        {state}
        {files && <Paths paths={files} />}
      </Note>
      {code === "conflict" && (
        <ApplyButton job={job} markers>
          Apply with conflict markers
        </ApplyButton>
      )}
      {code === "wrong_branch" && (
        <ApplyButton job={job} force>
          Apply on this branch
        </ApplyButton>
      )}
    </>
  );
}
