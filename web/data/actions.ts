import type { CorrectionEntry } from "../../src/domain/correction/correction.js";
import type { CorrectionMode } from "../../src/domain/correction/modes.js";
import type { Decision } from "../../src/domain/decision/views.js";
import { type Draft, isTyped, newDraft, suggesting } from "./draft.js";
import { useScene } from "./scene.js";
import { useView } from "./view.js";

export type Override = "include" | "keep" | "use";

/** What the user can do to the view, from whichever pane. */
export function useActions() {
  const { view, update, amend } = useView();
  const { byId, control, draft } = useScene();

  const expandedTo = (id: string) => {
    const collapsed = new Set(view.collapsed);
    for (let at = byId.get(id)?.parent_id; at; at = byId.get(at)?.parent_id) collapsed.delete(at);
    return collapsed.size === view.collapsed.length ? view.collapsed : [...collapsed];
  };
  const begin = (next: Draft) => {
    control.dismiss();
    const { target } = next;
    const collapsed = expandedTo(target);
    const draft = { ...next, isSent: false };
    update({ draft, selected: target, collapsed, entry: null, diff: null, search: "" });
  };
  const edit = (change: Partial<Draft>) =>
    amend({ retryOf: undefined, refusal: undefined, isSent: false, ...change });

  return {
    begin,
    edit,
    select: (id: string) => update({ selected: id, collapsed: expandedTo(id), diff: null }),

    /** Typed guidance comes along to another target, unless some is waiting there. */
    correct({ decision_id: target }: Decision, mode: CorrectionMode, sentence?: string) {
      const open = view.draft;
      const carried = open &&
        isTyped(open) && { guidance: open.guidance, suggested: open.suggested };
      const base = [open, ...view.unsent.filter(({ isSent }) => !isSent).reverse()].find(
        (other) => other?.target === target,
      ) ?? { ...newDraft(target, mode), ...carried };
      // A strategy that suited one mode could make a free removal a paid one.
      const change = {
        ...(mode !== base.mode && { mode, strategy: undefined }),
        ...(sentence && suggesting(base, sentence)),
      };
      if (base !== draft) begin(base);
      edit(change);
    },

    retry({ correction_id, target_decision_id: target, mode, guidance, ...rest }: CorrectionEntry) {
      const live = (ids: string[]) => ids.filter((id) => byId.get(id)?.status === "live");
      const retryOf = rest.status === "failed" && correction_id ? correction_id : undefined;
      begin({
        target,
        mode,
        guidance,
        retryOf,
        include: live(rest.include),
        keep: live(rest.keep),
        use: rest.use,
        strategy: rest.strategy ?? undefined,
      });
    },

    /** Sets an override, or takes it back if it is set. */
    toggle(override: Override, id: string) {
      if (!draft) return;
      const without = (ids: string[]) => ids.filter((other) => other !== id);
      const lists = {
        include: without(draft.include),
        keep: without(draft.keep),
        use: without(draft.use),
      };
      if (!draft[override].includes(id)) lists[override].push(id);
      edit(lists);
    },
  };
}
