import { Pencil, Trash2 } from "lucide-react";
import { useActions } from "../data/actions.js";
import type { Draft } from "../data/draft.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Button } from "../parts/button.js";
import { CardHead } from "../parts/section.js";
import { modeWord } from "../parts/words.js";
import { focusOn } from "../shell/shortcuts.js";
import { Subject } from "./subject.js";

/** The guidance that was typed for this plan and then left, until it is run or discarded. */
export function Unsent() {
  const { view, update } = useView();
  const { byId, corrections } = useScene();
  const { begin } = useActions();
  // The form may have been left while its correction was still running.
  const hasRun = ({ isSent, target, guidance }: Draft) =>
    isSent &&
    corrections
      .findLast((it) => it.target_decision_id === target && it.guidance === guidance)
      ?.status.match(/executing|applied/);
  const drafts = view.unsent.filter((draft) => byId.has(draft.target) && !hasRun(draft));
  if (drafts.length === 0) return null;

  return (
    <section className="card" aria-label="Unsent guidance">
      <CardHead>Unsent guidance</CardHead>
      {drafts.map((draft) => (
        <fieldset key={draft.guidance} className="section" aria-label={draft.guidance}>
          <Subject guidance={draft.guidance} facts={[`${modeWord(draft.mode)} ${draft.target}`]} />
          <div className="actions">
            <Button icon={Pencil} onClick={() => begin(draft)}>
              Continue
            </Button>
            <Button
              icon={Trash2}
              onClick={() => {
                update({ unsent: view.unsent.filter((other) => other !== draft) });
                focusOn("tree");
              }}
            >
              Discard
            </Button>
          </div>
        </fieldset>
      ))}
    </section>
  );
}
