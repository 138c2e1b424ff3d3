import type { Decision } from "../../src/domain/decision/views.js";
import { MAX_GUIDANCE_LENGTH } from "../../src/domain/text.js";
import { useActions } from "../data/actions.js";
import { asShown, type Draft, inputOf, needsActor } from "../data/draft.js";
import { whyNoActor, whyNotCorrect } from "../data/obstacles.js";
import { failureIn } from "../data/request.js";
import { type Scene, useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Button } from "../parts/button.js";
import { MODES } from "../parts/modes.js";
import { FailureNote, Hint, Note, Warnings } from "../parts/note.js";
import { CardHead } from "../parts/section.js";
import { figure, modeWord } from "../parts/words.js";
import { focusOn } from "../shell/shortcuts.js";
import { Alternatives } from "./alternatives.js";
import { Impact, Overrides } from "./impact.js";
import { RunBar } from "./run-bar.js";
import { Strategy } from "./strategy.js";

const takeFocus = (field: HTMLTextAreaElement | null) => {
  field?.focus({ preventScroll: true });
  // Once the panel has gone to its top.
  requestAnimationFrame(() => field?.scrollIntoView({ block: "nearest" }));
  field?.setSelectionRange(field.value.length, field.value.length);
};

export function CorrectionForm({ draft }: { draft: Draft }) {
  const { update, amend } = useView();
  const scene = useScene();
  const { edit, correct } = useActions();
  const { plan, preview, control } = scene;
  const target = scene.byId.get(draft.target);
  const chosen = MODES.find(({ mode }) => mode === draft.mode);
  const noActor = needsActor(draft) ? whyNoActor(scene) : null;
  const whyNot = whyNotCorrect(scene, target) ?? noActor ?? whyNotReady(scene, draft);
  const successor = successorOf(scene, target);

  const run = () => {
    if (whyNot || !preview.data) return;
    const markers = preview.data.conflicts.length > 0;
    const shown = { plan_id: plan.plan_id, markers, ...asShown(preview.data) };
    amend({ isSent: true });
    control.start(
      draft.retryOf
        ? { kind: "retry", correction_id: draft.retryOf, ...shown }
        : { kind: "correct", input: inputOf(draft), ...shown },
    );
    focusOn("tree");
  };

  return (
    <section className="card correction" aria-label="Correction">
      <CardHead onClose={() => update({ draft: null })}>Correct {draft.target}</CardHead>
      <p className="subject">
        <span>{target?.task}</span>
        {target?.choice !== target?.task && <small>Chose: {target?.choice}</small>}
      </p>
      <div>
        <fieldset className="modes" aria-label="Mode">
          {MODES.map(({ mode, icon: Icon }) => (
            <label key={mode}>
              <input
                type="radio"
                name="mode"
                checked={mode === draft.mode}
                onChange={() => target && correct(target, mode)}
              />
              <Icon aria-hidden />
              {modeWord(mode)}
            </label>
          ))}
        </fieldset>
        <small>{chosen?.does}</small>
      </div>
      <div className="guidance">
        <label htmlFor="guidance">{chosen?.asks}</label>
        <textarea
          id="guidance"
          ref={takeFocus}
          rows={3}
          value={draft.guidance}
          onChange={({ target: { value } }) => edit({ guidance: value })}
          onKeyDown={({ key, ctrlKey, metaKey }) =>
            key === "Enter" && (ctrlKey || metaKey) && run()
          }
        />
        {target && (draft.mode === "revert" || draft.mode === "replace") && (
          <Alternatives decision={target} />
        )}
      </div>
      {draft.refusal && <Warnings warnings={[draft.refusal]} />}
      {successor ? (
        <Note tone="warning">
          <p>
            {draft.target} has been replaced by {successor.decision_id}.
          </p>
          <Button onClick={() => correct(successor, draft.mode)}>
            Correct {successor.decision_id} instead
          </Button>
        </Note>
      ) : (
        <>
          {preview.data && !preview.error && <Warnings warnings={preview.data.warnings} />}
          {draft.mode !== "append" && <Strategy draft={draft} />}
          <Overrides draft={draft} />
          {preview.error ? (
            <FailureNote failure={failureIn(preview.error)} />
          ) : (
            preview.data && <Impact report={preview.data} />
          )}
        </>
      )}
      {noActor && (
        <Note tone="info">
          <Hint text={noActor} />
        </Note>
      )}
      <RunBar draft={draft} whyNot={whyNot} onRun={run} />
    </section>
  );
}

/** What stands in the place of a target that was corrected while the form was open. */
function successorOf(scene: Scene, decision: Decision | undefined): Decision | undefined {
  const next =
    decision?.status === "superseded" ? scene.byId.get(decision.superseded_by ?? "") : undefined;
  return next?.status === "live" ? next : next && successorOf(scene, next);
}

function whyNotReady({ preview }: Scene, { guidance }: Draft): string | null {
  if (preview.error) return preview.error.message;
  if (guidance.trim() === "") return "Write the guidance first.";
  if (Array.from(guidance).length > MAX_GUIDANCE_LENGTH) {
    return `The guidance can have at most ${figure(MAX_GUIDANCE_LENGTH)} characters.`;
  }
  return !preview.data || preview.isPlaceholderData ? "The preview is being worked out." : null;
}
