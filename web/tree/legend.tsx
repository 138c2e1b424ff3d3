import { MODE_WORDS } from "../../src/domain/correction/modes.js";
import { MODES } from "../parts/modes.js";

const BROWSING = [...MODES.map(({ key, mode }) => [key, MODE_WORDS[mode]]), ["d", "diff"]];
const PREVIEWING = [
  ["i", "include"],
  ["k", "keep"],
  ["u", "use"],
  ["esc", "close"],
];

export function Legend({ isPreview }: { isPreview: boolean }) {
  return (
    <footer className="legend">
      {[["↑↓", "move"], ...(isPreview ? PREVIEWING : BROWSING)].map(([key, does]) => (
        <span key={key}>
          <kbd>{key}</kbd> {does}
        </span>
      ))}
      <span className="line hard">hard link</span>
      <span className="line soft">soft link</span>
    </footer>
  );
}
