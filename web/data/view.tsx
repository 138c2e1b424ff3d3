import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import { present } from "../../src/domain/errors.js";
import { type Draft, isTyped } from "./draft.js";

export interface DiffSource {
  title: string;
  plan_id: string;
  correction?: string;
  decision?: string;
}

/** Where the user is. It lasts through a reload. */
export interface View {
  /** A root plan, or a child plan to narrow the tree to. */
  plan_id: string | null;
  selected: string | null;
  draft: Draft | null;
  /** The drafts, of any plan, that were left with typed guidance in them. */
  unsent: Draft[];
  /** The key of the history entry that is open. */
  entry: string | null;
  /** Shown in place of the tree. */
  diff: DiffSource | null;
  search: string;
  collapsed: string[];
  /** The folds that are open. */
  unfolded: string[];
  showSuperseded: boolean;
  /** Whether a preview hides what it keeps. Null leaves that to the plan's size. */
  hideKept: boolean | null;
  /** In a narrow window, the plans and the history are a drawer. */
  isDrawerOpen: boolean;
}

export const FRESH_VIEW: Omit<View, "unsent"> = {
  plan_id: null,
  selected: null,
  draft: null,
  entry: null,
  diff: null,
  search: "",
  collapsed: [],
  unfolded: [],
  showSuperseded: false,
  hideKept: null,
  isDrawerOpen: false,
};

const KEY = "view";
const stored = (): View => ({
  ...{ ...FRESH_VIEW, unsent: [] },
  ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}"),
});
const store = (view: View) => sessionStorage.setItem(KEY, JSON.stringify(view));

/** Whatever closes or replaces a draft, the guidance that was typed in it is put aside. */
function changed(old: View, change: Partial<View>): View {
  const view = { ...old, ...change };
  if (view.draft === old.draft) return view;
  // That of a failed correction waits in the history.
  const left = old.draft && isTyped(old.draft) && !old.draft.retryOf ? [old.draft] : [];
  const byText = new Map([...view.unsent, ...left].map((draft) => [draft.guidance, draft]));
  if (view.draft) byText.delete(view.draft.guidance);
  return { ...view, unsent: [...byText.values()] };
}

interface Viewing {
  view: View;
  update(change: Partial<View>): void;
  /** Changes the open draft. Only this can overwrite its guidance. */
  amend(change: Partial<Draft>): void;
}

const Context = createContext<Viewing | null>(null);

export function ViewProvider({ children }: { children: ReactNode }) {
  const [view, setView] = useState(stored);
  useEffect(() => store(view), [view]);
  const changers = useMemo<Omit<Viewing, "view">>(
    () => ({
      update: (change) => setView((old) => changed(old, change)),
      amend: (change) =>
        setView((old) => ({ ...old, draft: old.draft && { ...old.draft, ...change } })),
    }),
    [],
  );
  return (
    <Context value={useMemo(() => ({ view, ...changers }), [view, changers])}>{children}</Context>
  );
}

export function forgetView(): void {
  store(changed(stored(), FRESH_VIEW));
}

export function useView() {
  return present(use(Context), "the view");
}
