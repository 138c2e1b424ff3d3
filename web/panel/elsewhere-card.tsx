import { LoaderCircle } from "lucide-react";
import type { CorrectionEntry } from "../../src/domain/correction/correction.js";
import { useProgress } from "../data/queries.js";
import { failureIn } from "../data/request.js";
import { useScene } from "../data/scene.js";
import { FailureNote } from "../parts/note.js";
import { CardHead } from "../parts/section.js";
import { modeWord } from "../parts/words.js";
import { Steps } from "./steps.js";
import { Subject } from "./subject.js";

/** A correction that another process runs: a command, an agent or another server. */
export function ElsewhereCard({ entry }: { entry: CorrectionEntry }) {
  const { data: progress, error } = useProgress(useScene().plan, entry);
  return (
    <section className="card" aria-label="Work elsewhere">
      <CardHead>
        <LoaderCircle className="spin" aria-hidden />
        Correcting elsewhere…
      </CardHead>
      <Subject
        guidance={entry.guidance}
        facts={[`${modeWord(entry.mode)} ${entry.target_decision_id}`]}
      />
      {error ? <FailureNote failure={failureIn(error)} /> : progress && <Steps job={progress} />}
      <small>
        {entry.status !== "executing" && "It has not begun, and may be waiting to be confirmed. "}
        It can be stopped only where it was started.
      </small>
    </section>
  );
}
