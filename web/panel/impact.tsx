import { X } from "lucide-react";
import { useMemo } from "react";
import { reasonWords } from "../../src/domain/decision/links.js";
import { placeLines } from "../../src/domain/in-place/words.js";
import { counted } from "../../src/domain/text.js";
import type { Preview } from "../../src/server/api.js";
import { useActions } from "../data/actions.js";
import { type Draft, EDITS } from "../data/draft.js";
import { useScene } from "../data/scene.js";
import { Button } from "../parts/button.js";
import { Capped, Paths } from "../parts/capped.js";
import { Hint, Note } from "../parts/note.js";
import { Section } from "../parts/section.js";
import { costWords, figure } from "../parts/words.js";
import { FateBadge } from "../tree/fate-badge.js";
import { type Fate, marksOf } from "../tree/fates.js";

const OUTCOMES: [Fate, string][] = [
  ["fix", "fixed"],
  ["redo", "redone"],
  ["add", "added"],
  ["remove", "removed"],
  ["use", "used"],
  ["adapt", "adapted if need be"],
  ["review", "to review"],
  ["check", "to check by hand"],
  ["maybe", "redone if need be"],
  ["keep", "kept"],
];

/** The sum of what the tree shows, and what it would cost. */
export function Impact({ report }: { report: Preview }) {
  const { byId } = useScene();
  const { risk_level, reasons } = report.impact;
  const marks = useMemo(() => [...marksOf(report, byId, []).values()], [report, byId]);

  return (
    <Section
      title="Impact"
      aside={<span className={`tag risk-${risk_level}`}>{risk_level} risk</span>}
    >
      <p className="tally" role="status">
        {OUTCOMES.map(([fate, outcome]) => {
          const count = marks.filter((mark) => mark.fate === fate).length;
          const label = `${figure(count)} ${inPlaceOutcome(report, fate) ?? outcome}`;
          return count > 0 && <FateBadge key={fate} fate={fate} label={label} />;
        })}
      </p>
      {report.mode !== "append" && (
        <small>Point at a decision in the tree to include or keep it.</small>
      )}
      <Cost report={report} />
      <Files report={report} />
      {reasons.length > 0 && (
        <Capped items={reasons} most={3} className="reasons">
          {(reason) => `${reason.decision_id} ${reasonWords(reason)}`}
        </Capped>
      )}
      <Check command={report.check} />
    </Section>
  );
}

/** The decisions that the user has included, kept or used, each of which can be taken back. */
export function Overrides({ draft }: { draft: Draft }) {
  const { toggle } = useActions();
  const overrides = (["include", "keep", "use"] as const).flatMap((override) =>
    draft[override].flatMap((id) => (id === EDITS ? [] : { override, id })),
  );
  if (draft.mode === "append" || overrides.length === 0) return null;
  return (
    <p className="chips">
      {overrides.map(({ override, id }) => (
        <Button key={id} icon={X} tip="Take this back." onClick={() => toggle(override, id)}>
          {override} {id}
        </Button>
      ))}
    </p>
  );
}

/** In place nothing is made again, and work that is done leaves no doubt of what it adapts. */
function inPlaceOutcome({ strategy, used_files }: Preview, fate: Fate): string | undefined {
  if (strategy === "in-place" && fate === "redo") return "corrected";
  return used_files.length > 0 && fate === "adapt" ? "adapted" : undefined;
}

/** Beside starting over. The bar with the button has the cost by itself. */
function Cost({ report: { impact } }: { report: Preview }) {
  const { estimated_cost: cost, start_over_cost: whole } = impact;
  if (cost === null || !whole) return null;
  return (
    <div className="cost">
      <span>This correction</span>
      <span className="bar">
        <i className="own" style={{ width: `${Math.min((100 * cost) / whole, 100)}%` }} />
      </span>
      <b>{costWords(cost, impact.estimated_cost_usd)}</b>
      <span>Starting over</span>
      <span className="bar">
        <i />
      </span>
      <span>{costWords(whole, impact.start_over_cost_usd)}</span>
    </div>
  );
}

function Files({ report: { impact, places, used_files } }: { report: Preview }) {
  if (used_files.length > 0) return <Listed title="Edits that are filed" lines={used_files} open />;
  if (places.length > 0) return <Listed title="Places to edit" lines={placeLines(places)} open />;
  const { affected_files: files, affected_child_plans: plans } = impact;
  const andPlans = plans.length > 0 ? ` and ${counted(plans.length, "child plan")}` : "";
  const title = `${counted(files.length, "file")}${andPlans} affected`;
  return files.length > 0 && <Listed title={title} lines={files} />;
}

function Listed({ title, lines, open }: { title: string; lines: string[]; open?: boolean }) {
  return (
    <details open={open} aria-label={title}>
      <summary>{title}</summary>
      <Paths paths={lines} />
    </details>
  );
}

function Check({ command }: { command: Preview["check"] }) {
  return command === null ? (
    <Note tone="info">
      <Hint text="No check will run on the result. To have your tests run, start `agents ui` with `--verify COMMAND`." />
    </Note>
  ) : (
    <small className="prose">
      The result must pass <code>{command}</code>.
    </small>
  );
}
