import {
  Ban,
  CircleCheck,
  CircleStop,
  CircleX,
  LoaderCircle,
  type LucideIcon,
  Undo2,
} from "lucide-react";
import type { CorrectionEntry } from "../../src/domain/correction/correction.js";
import {
  correctionStanding,
  isUnderWay,
  type Standing,
} from "../../src/domain/correction/standing.js";
import type { Job } from "../../src/server/api.js";
import { isLost } from "../data/job.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Capped } from "../parts/capped.js";
import { Section } from "../parts/section.js";
import { modeWord, timeWords } from "../parts/words.js";

/** An attempt that was made through the library has no correction. */
export function keyOf({ correction_id, attempts }: CorrectionEntry): string {
  return correction_id ?? attempts[0]?.attempt_id ?? "";
}

const STANDINGS: Partial<Record<Standing, { word?: string; Icon: LucideIcon; tone: string }>> = {
  // "Applied" is the record's word, but here that means written to the user's files.
  applied: { word: "in force", Icon: CircleCheck, tone: "good" },
  failed: { Icon: CircleX, tone: "bad" },
  stopped: { Icon: CircleStop, tone: "muted" },
  interrupted: { Icon: CircleStop, tone: "warn" },
  cancelled: { Icon: Ban, tone: "muted" },
};

export function standingOf(entry: CorrectionEntry, job: Job | null) {
  if (entry.undone_at) return { word: "undone", Icon: Undo2, tone: "muted" };
  const standing = isLost(job) && isUnderWay(entry) ? "interrupted" : correctionStanding(entry);
  return { word: standing, Icon: LoaderCircle, tone: "spin", ...STANDINGS[standing] };
}

export function History() {
  const { view, update } = useView();
  const { corrections, control, job } = useScene();
  const open = (entry: CorrectionEntry) => {
    control.dismiss();
    // The form of a failed correction holds nothing that its entry does not.
    const draft = view.draft?.retryOf ? null : view.draft;
    update({ entry: keyOf(entry), draft, isDrawerOpen: false });
  };
  return (
    <Section title="History">
      {corrections.length === 0 && <p className="muted">Corrections will be listed here.</p>}
      <Capped items={corrections.toReversed()} most={30}>
        {(entry) => {
          const { word, Icon, tone } = standingOf(entry, job);
          return (
            <button
              type="button"
              className="item"
              aria-current={keyOf(entry) === view.entry}
              title={timeWords(entry.created_at)}
              onClick={() => open(entry)}
            >
              <Icon className={tone} aria-hidden />
              <span>
                <span className="title">{entry.guidance}</span>
                <small>
                  {modeWord(entry.mode)} {entry.target_decision_id} · {word}
                </small>
              </span>
            </button>
          );
        }}
      </Capped>
    </Section>
  );
}
