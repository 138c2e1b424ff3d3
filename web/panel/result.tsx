import type { CorrectionResult, Leftover } from "../../src/domain/correction/correction.js";
import { type CorrectionMode, leavesStandIn } from "../../src/domain/correction/modes.js";
import { leftoverWarnings } from "../../src/domain/in-place/words.js";
import { useScene } from "../data/scene.js";
import { Capped } from "../parts/capped.js";
import { Hint, Note, Warnings } from "../parts/note.js";
import { Section } from "../parts/section.js";
import { RelatedList } from "./relations.js";

/** Attempts that a release or the library has stored may lack any field. */
type Result = Partial<CorrectionResult>;

const UNCHECKED =
  "No check ran, so this result is untested. With `agents ui --verify COMMAND`, each correction must pass that command.";

/** What is left for the user to look at after an attempt. */
export function Caveats({ result, isComplete }: { result: Result; isComplete: boolean }) {
  const { leftovers = [], warnings = [], verify } = result;
  const listedBelow = leftoverWarnings(leftovers);
  return (
    <>
      <Warnings warnings={warnings.filter((text) => !listedBelow.includes(text))} />
      {isComplete && verify === "not_run" && (
        <Note tone="warning">
          <Hint text={UNCHECKED} />
        </Note>
      )}
      {leftovers.length > 0 && <Leftovers leftovers={leftovers} />}
    </>
  );
}

function Leftovers({ leftovers }: { leftovers: readonly Leftover[] }) {
  return (
    <Section title="Leftovers">
      <small>These lines were left with a name that a correction took out.</small>
      <Capped items={leftovers} most={5} className="leftovers">
        {({ path, line, text }) => (
          <>
            <span className="id">
              {path}:{line}
            </span>
            <code>{text}</code>
          </>
        )}
      </Capped>
    </Section>
  );
}

/** The decisions that an attempt touched. */
export function Touched({ result, mode }: { result: Result; mode: CorrectionMode }) {
  const { byId } = useScene();
  const related = (id: string, about = byId.get(id)?.choice ?? "") => ({
    id,
    title: byId.get(id)?.task ?? "A step of this attempt",
    about,
  });
  const list = (title: string, ids: readonly string[] = []) => (
    <RelatedList title={title} items={ids.map((id) => related(id))} />
  );
  const isRemoval = leavesStandIn(mode) && result.strategy !== "in-place";
  // What a removal puts in the place of its target is no new work.
  const made = result.new_decisions?.filter(
    (id) => !leavesStandIn(mode) || byId.get(id)?.supersedes === null,
  );
  const reviews = result.reviews?.map(({ decision_id, verdict, reason }) =>
    related(decision_id, `${verdict}: ${reason}`),
  );
  return (
    <>
      {list("Made", made)}
      {list("Adapted", result.adapted_decisions)}
      {list(isRemoval ? "Removed" : "Took out", result.reverted_decisions)}
      <RelatedList title="Reviewed" items={reviews ?? []} />
    </>
  );
}
