import { Eraser, type LucideIcon, Plus, RefreshCw, Wrench } from "lucide-react";
import type { CorrectionMode } from "../../src/domain/correction/modes.js";

interface Mode {
  mode: CorrectionMode;
  icon: LucideIcon;
  /** In the tree. */
  key: string;
  does: string;
  asks: string;
}

export const MODES: readonly Mode[] = [
  {
    mode: "revert",
    icon: RefreshCw,
    key: "r",
    does: "Rejects the choice, and has it made again.",
    asks: "What should be different?",
  },
  {
    mode: "replace",
    icon: Wrench,
    key: "f",
    does: "Keeps the choice, and amends it.",
    asks: "What should be fixed?",
  },
  {
    mode: "append",
    icon: Plus,
    key: "a",
    does: "Adds a task under it, and removes nothing.",
    asks: "What should be added?",
  },
  {
    mode: "rollback",
    icon: Eraser,
    key: "x",
    does: "Takes it out, and puts nothing in its place.",
    asks: "Why should it go?",
  },
];
