import { ChevronRight } from "lucide-react";
import { memo, useState } from "react";
import type { ReadableFile } from "../../src/domain/plan/readable-diff.js";
import { figure } from "../parts/words.js";
import { Code } from "./code.js";
import { linesOf } from "./lines.js";

const STRIDE = 2000;

interface Props {
  file: ReadableFile;
  most: number;
}

export const FileDiff = memo(function FileDiff({ file, most }: Props) {
  const [shown, setShown] = useState(most);
  const { path, old_path, status, notes, hunks } = file;
  const rest = hunks.reduce((sum, { lines }) => sum + lines.length, 0) - shown;

  return (
    <details className="file" open>
      <summary>
        <ChevronRight aria-hidden />
        <span className="path">{status === "renamed" ? `${old_path} → ${path}` : path}</span>
        {status !== "modified" && <span className="tag">{status}</span>}
        <Counts of={[file]} />
      </summary>
      {notes.length > 0 && <p>{notes.join(" ")}</p>}
      <div className="lines">
        {linesOf(path, hunks, shown).map(({ key, sign, before, after, code }) => (
          <div key={key} data-sign={sign}>
            <i>{before}</i>
            <i>{after}</i>
            <b>{sign === "+" || sign === "-" ? sign : ""}</b>
            <Code line={code} />
          </div>
        ))}
      </div>
      {rest > 0 && (
        <p>
          <button type="button" className="link" onClick={() => setShown(shown + STRIDE)}>
            Show more ({figure(rest)} lines left)
          </button>
        </p>
      )}
    </details>
  );
});

/** How many lines some files add and remove. */
export const Counts = memo(function Counts({ of: files }: { of: readonly ReadableFile[] }) {
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const count = (sign: string) => lines.filter((line) => line[0] === sign).length;
  const [additions, deletions] = [count("+"), count("-")];
  return (
    <span className="counts">
      {additions > 0 && <span className="good">+{figure(additions)}</span>}
      {deletions > 0 && <span className="bad">−{figure(deletions)}</span>}
    </span>
  );
});
