import type { ReactNode } from "react";
import { type LinkKind, reasonWords } from "../../src/domain/decision/links.js";
import {
  type DecisionLink,
  type ExplainedDecision,
  indirectDependents,
} from "../../src/domain/decision/views.js";
import { listed } from "../../src/domain/text.js";
import { useActions } from "../data/actions.js";
import { useScene } from "../data/scene.js";
import { Capped } from "../parts/capped.js";
import { Section } from "../parts/section.js";
import { figure } from "../parts/words.js";

interface Related {
  id: string;
  title: string;
  about: string;
}

/** A decision's links in both directions, and its other versions. */
export function Relations({ decision }: { decision: ExplainedDecision }) {
  const { links, dependents, removed_with, earlier_versions, superseded_by } = decision;
  const { byId } = useScene();
  const replacement = byId.get(superseded_by ?? "");
  const direct = gathered(dependents, "It", "this");
  const indirect = indirectDependents(decision).map((reason) => ({
    id: reason.decision_id,
    title: byId.get(reason.decision_id)?.task ?? "",
    about: `It ${reasonWords(reason)}`,
  }));
  const takes = decision.partial
    ? "Looking for more…"
    : removed_with.length > 0 && `A removal takes ${figure(removed_with.length)} along`;
  const versions = (list: typeof earlier_versions) =>
    list.map(({ decision_id: id, choice, task, rationale }) => ({
      id,
      title: choice ?? task,
      about: rationale ?? "",
    }));
  return (
    <>
      <RelatedList title="Depends on" items={gathered(links, "This", "it")} />
      <RelatedList
        title="Dependents"
        items={joined(direct, indirect)}
        aside={takes && <small role="status">{takes}</small>}
      />
      <RelatedList title="Replaced by" items={versions(replacement ? [replacement] : [])} />
      <RelatedList title="Earlier versions" items={versions(earlier_versions)} />
    </>
  );
}

/** One entry for each decision, with all the links that lead to it, the strongest first. */
function gathered(links: readonly DecisionLink[], subject: string, object: string): Related[] {
  const verbs: Partial<Record<LinkKind, string>> = {
    child: `is part of ${object}`,
    declared: `builds on ${object}`,
    conflict: "edits the same lines of",
    mention: "uses",
    read: "read",
    after: `came after ${object}`,
  };
  const byDecision = new Map<string, { title: string; own: DecisionLink[] }>();
  for (const link of links) {
    const entry = byDecision.get(link.decision_id) ?? { title: link.task, own: [] };
    entry.own.push(link);
    byDecision.set(link.decision_id, entry);
  }
  return Array.from(byDecision, ([id, { title, own }]) => {
    const phrases = Object.entries(verbs).flatMap(([kind, verb]) => {
      const ofKind = own.filter(({ link }) => link === kind);
      const details = ofKind.flatMap(({ detail }) => detail ?? []);
      return ofKind.length === 0
        ? []
        : details.length === 0
          ? verb
          : `${verb} ${listed(details, 2)}`;
    });
    return { id, title, about: `${subject} ${phrases.join(" · ")}` };
  });
}

/** One entry for each decision, with what each list says of it. */
function joined(...lists: Related[][]): Related[] {
  const byId = new Map<string, Related>();
  for (const item of lists.flat()) {
    const earlier = byId.get(item.id);
    byId.set(item.id, earlier ? { ...earlier, about: `${earlier.about}. ${item.about}` } : item);
  }
  return [...byId.values()];
}

interface ListProps {
  title: string;
  items: readonly Related[];
  aside?: ReactNode;
}

export function RelatedList({ title, items, aside }: ListProps) {
  const { select } = useActions();
  const { byId } = useScene();
  if (items.length === 0 && !aside) return null;
  return (
    <Section title={title} aside={aside}>
      <Capped items={items} most={6} className="related">
        {({ id, title, about }) => (
          <button type="button" className="item" onClick={() => byId.has(id) && select(id)}>
            <span className="id">{id}</span>
            <span>
              <span className="title">{title}</span>
              <small>{about}</small>
            </span>
          </button>
        )}
      </Capped>
    </Section>
  );
}
