import { useEffect, useEffectEvent } from "react";
import type { Scene } from "../data/scene.js";
import { useView } from "../data/view.js";

/** After the next render, since the element may be just coming back. */
export function focusOn(id: "tree" | "search"): void {
  requestAnimationFrame(() => document.getElementById(id)?.focus());
}

/** The keys that work anywhere: `/` searches, and Escape closes the innermost thing. */
export function useShortcuts({ draft, control }: Scene): void {
  const { view, update } = useView();
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    const isTyping = target.matches("textarea, select, input[type=search]");
    if (event.key === "/" && !isTyping) {
      event.preventDefault();
      update({ diff: null });
      focusOn("search");
    }
    if (event.key !== "Escape" || event.isComposing) return;
    if (view.isDrawerOpen) update({ isDrawerOpen: false });
    else if (view.diff) update({ diff: null });
    else if (target.id === "search") update({ search: "" });
    // From inside the form it only steps out to the tree, where the preview is.
    else if (!target.closest(".correction")) {
      if (draft) update({ draft: null });
      else if (view.entry) update({ entry: null });
      else if (view.search) update({ search: "" });
      else control.dismiss();
    }
    focusOn("tree");
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
