import type { Decision } from "../../src/domain/decision/views.js";
import { useActions } from "../data/actions.js";
import { whyNotCorrect } from "../data/obstacles.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Diff } from "../diff/diff.js";
import { decisionDiff } from "../diff/sources.js";
import { Button } from "../parts/button.js";
import { Paths } from "../parts/capped.js";
import { MODES } from "../parts/modes.js";
import { Section } from "../parts/section.js";
import { costWords, modeWord, tagsOf } from "../parts/words.js";
import { Alternatives } from "./alternatives.js";
import { Relations } from "./relations.js";

export function DecisionCard({ decision }: { decision: Decision }) {
  const { update } = useView();
  const scene = useScene();
  const { correct } = useActions();
  const { decision_id, task, choice, rationale, files, reads, cost, source_commit } = decision;
  const whyNot = whyNotCorrect(scene, decision);
  const diff = decisionDiff(decision);
  // The task of a recorded turn is a whole prompt, or a label that stands for one.
  const [title = ""] = task.split("\n", 1);
  const prompt = scene.explained?.prompt ?? task;
  const rest = prompt === task ? task.slice(title.length).trim() : prompt;

  return (
    <article className="card" aria-label={`Decision ${decision_id}`}>
      <header className="decision-head">
        <p>
          <span className="id">{decision_id}</span>
          {[...tagsOf(decision), ...(source_commit ? [source_commit.slice(0, 8)] : [])].map(
            (tag) => (
              <span key={tag} className="tag">
                {tag}
              </span>
            ),
          )}
          {cost !== null && <small>{costWords(cost, decision.cost_usd)}</small>}
        </p>
        <h2 className="prose">{title}</h2>
        {rest && <div className="prose muted">{rest}</div>}
      </header>
      <div className="mode-buttons">
        {MODES.map(({ mode, icon, does }) => (
          <Button
            key={mode}
            icon={icon}
            tip={does}
            whyNot={whyNot}
            onClick={() => correct(decision, mode)}
          >
            {modeWord(mode)}
          </Button>
        ))}
      </div>
      {choice !== null && (choice !== task || rationale) && (
        <Section title="Choice">
          <p className="prose chosen">{choice}</p>
          {rationale && <p className="prose muted">{rationale}</p>}
        </Section>
      )}
      {decision.alternatives.length > 0 && (
        <Section title="Rejected alternatives">
          <Alternatives decision={decision} />
        </Section>
      )}
      {scene.explained && <Relations decision={scene.explained} />}
      {scene.explained && reads.length > 0 && (
        <Section title="Files read">
          <Paths paths={reads} />
        </Section>
      )}
      {scene.explained && files.length > 0 && (
        <Section
          title="Changes"
          aside={
            <button type="button" className="link" onClick={() => update({ diff })}>
              Open wide
            </button>
          }
        >
          <Diff source={diff} mostFiles={5} mostLines={60} />
        </Section>
      )}
    </article>
  );
}
