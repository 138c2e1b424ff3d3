import { useState } from "react";
import { figure } from "../parts/words.js";
import { type Piece, shortened } from "./pieces.js";

/** The text of one line. Of a very long one, only the ends and the changes show at first. */
export function Code({ line }: { line: readonly Piece[] }) {
  const [isWhole, setWhole] = useState(false);
  return (
    <code>
      {(isWhole ? line : shortened(line)).map((piece, at) =>
        typeof piece === "number" ? (
          <button key={at} type="button" className="link" onClick={() => setWhole(true)}>
            Show {figure(piece)} characters
          </button>
        ) : (
          <span key={at} className={piece.isChanged ? "changed" : piece.className}>
            {piece.text}
          </span>
        ),
      )}
    </code>
  );
}
