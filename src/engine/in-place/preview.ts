// What a correction in place is expected to touch and to cost.

import type { Change } from "../../domain/change.js";
import type { Forecast } from "../../domain/correction/correction.js";
import { type CorrectionTarget, type Scope, scopeOf } from "../../domain/correction/impact.js";
import { type DecisionRecord, isOutside } from "../../domain/decision/decision.js";
import type { ImpactReason, LinkKind } from "../../domain/decision/links.js";
import { foldPlaces } from "../../domain/in-place/places.js";
import type { Place } from "../../domain/step/protocol.js";
import type { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { forecastInPlace } from "./forecast.js";
import { type FiledWork, InPlaceTarget } from "./target.js";
/** The part of an analysis that only a correction in place has. */
export interface InPlacePreview {
  target: InPlaceTarget;
  scope: Scope;
  places: Place[];
  forecast: Forecast;
  /** With `use`, the work is known, and so it is filed already. */
  filed: FiledWork | null;
}

export async function previewInPlace(
  engine: Engine,
  draft: Draft,
  correction: CorrectionTarget,
  guidance: string,
  edits: readonly Change[],
): Promise<InPlacePreview> {
  const { graph } = draft;
  const target = await InPlaceTarget.of(engine.files, draft, correction, guidance);
  const linked = await scopeOf(graph, correction, draft.merging(), draft.isGenerated);
  const lines = await target.places();
  const places = foldPlaces(lines);

  const via = correction.target.id;
  const reasons = new Map<string, ImpactReason>();
  for (const { decision_id, why, path } of lines) {
    const name = /^uses (.*)/.exec(why)?.[1];
    const link = graph.isUnder(decision_id, via) ? "child" : name ? "mention" : "conflict";
    const detail = { child: null, mention: name ?? null, conflict: path }[link];
    if (!reasons.has(decision_id)) reasons.set(decision_id, { decision_id, link, via, detail });
  }
  for (const reason of linked.reasons) reasons.set(reason.decision_id, reason);
  // A file that was merely read is no reason to edit what the reader wrote.
  for (const reason of linked.reviews) {
    if (reason.link !== "read" && reason.link !== "after") reasons.set(reason.decision_id, reason);
  }
  const mayAdapt = (decision: DecisionRecord) =>
    decision !== correction.target && !isOutside(decision) && !correction.keep.has(decision.id);
  const reviews = graph.live().flatMap((it) => (mayAdapt(it) && reasons.get(it.id)) || []);

  if (correction.rules.callsActor) {
    const forecast = await forecastInPlace(
      engine,
      draft,
      places.map(({ path }) => path),
      lines.length,
    );
    return {
      target,
      scope: { ...linked, affected: [correction.target], reasons: [], reviews },
      places,
      forecast,
      filed: null,
    };
  }

  const filed = await target.file(edits);
  const { used } = correction;
  const reasonFor = (decision_id: string, link: LinkKind): ImpactReason => ({
    decision_id,
    link,
    via,
    detail: null,
  });
  const scope = {
    ...linked,
    affected: [correction.target, ...used],
    reasons: used.map(({ id }) => reasonFor(id, "used")),
    reviews: graph
      .live()
      .flatMap(({ id }) =>
        id !== via && filed.takers.has(id) ? (reasons.get(id) ?? reasonFor(id, "adapted")) : [],
      ),
  };
  return { target, scope, places, forecast: { steps: 0, reviews: 0, cost: 0, cost_usd: 0 }, filed };
}
