import { useMemo, useState } from "react";
import type { Forecast } from "../../src/domain/correction/correction.js";
import { spendingWords } from "../../src/domain/correction/forecast.js";
import { STRATEGIES } from "../../src/domain/correction/modes.js";
import { useActions } from "../data/actions.js";
import { type Draft, EDITS } from "../data/draft.js";
import { useScene } from "../data/scene.js";
import { Section } from "../parts/section.js";
import { costWords } from "../parts/words.js";

const WORDS = {
  "in-place": { name: "In place", does: "Later work stays, and is adapted where need be." },
  rebuild: { name: "Rebuild", does: "What depended on the target is redone, reviewed or removed." },
};
const MAX_OPTION_LENGTH = 80;
/** Thousands of options hold the form up, so the rest come when the list gets the focus. */
const FIRST_OPTIONS = 30;

export function forecastWords(forecast: Forecast): string {
  return forecast.steps === 0 ? "Free: no actor runs" : spendingWords(forecast, costWords);
}

/** How the correction is made: by either strategy, or from work that is done already. */
export function Strategy({ draft }: { draft: Draft }) {
  const { data: report } = useScene().preview;
  const { edit } = useActions();
  const chosen = draft.strategy ?? report?.strategy;

  return (
    <Section title="Strategy">
      {draft.use.length === 0 && (
        <>
          <fieldset className="modes strategies" aria-label="Strategy">
            {STRATEGIES.map((strategy) => {
              const forecast = report?.forecasts[strategy];
              return (
                <label key={strategy}>
                  <input
                    type="radio"
                    name="strategy"
                    checked={strategy === chosen}
                    onChange={() => edit({ strategy })}
                  />
                  {WORDS[strategy].name}
                  <small>{forecast ? forecastWords(forecast) : "…"}</small>
                </label>
              );
            })}
          </fieldset>
          {chosen && (
            <small>
              {WORDS[chosen].does}
              {!draft.strategy && ` Chosen since ${report?.strategy_reason}.`}
            </small>
          )}
        </>
      )}
      <DoneWork use={draft.use} />
    </Section>
  );
}

function DoneWork({ use: [used = ""] }: Pick<Draft, "use">) {
  const { plan, byId, usable } = useScene();
  const { edit } = useActions();
  const [hadFocus, setHadFocus] = useState(false);
  const later = useMemo(
    () =>
      [...usable]
        .filter((id, at) => hadFocus || at < FIRST_OPTIONS || id === used)
        .map((id) => (
          <option key={id} value={id}>
            {id} {byId.get(id)?.task.slice(0, MAX_OPTION_LENGTH)}
          </option>
        )),
    [usable, byId, hadFocus, used],
  );
  return (
    <>
      <label className="done-work">
        Already fixed?
        <select
          value={used}
          onFocus={() => setHadFocus(true)}
          onChange={({ target: { value } }) => edit({ use: value ? [value] : [] })}
        >
          <option value="">No</option>
          <option value={EDITS}>By the edits in my folder</option>
          {later.length > 0 && (
            <optgroup label={plan.origin === "recorded" ? "By a later turn" : "By later work"}>
              {later}
            </optgroup>
          )}
        </select>
      </label>
      {used && <small>That work is filed as the correction, and no actor runs.</small>}
    </>
  );
}
