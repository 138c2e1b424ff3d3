import { counted } from "../../src/domain/text.js";
import { useDiff } from "../data/queries.js";
import { failureIn } from "../data/request.js";
import { useScene } from "../data/scene.js";
import type { DiffSource } from "../data/view.js";
import { Capped } from "../parts/capped.js";
import { FailureNote } from "../parts/note.js";
import { Counts, FileDiff } from "./file.js";

interface Props {
  source: DiffSource;
  /** How much shows before the user asks for more. */
  mostFiles: number;
  mostLines: number;
}

export function Diff({ source, mostFiles, mostLines }: Props) {
  const { data: files, error } = useDiff(useScene().plan, source);
  if (error) return <FailureNote failure={failureIn(error)} />;
  if (!files) return <p className="muted">Loading the diff…</p>;
  if (files.length === 0) return <p className="muted">No file changed.</p>;

  return (
    <>
      {files.length > 1 && (
        <p className="diff-total">
          {counted(files.length, "file")} changed
          <Counts of={files} />
        </p>
      )}
      <Capped items={files} most={mostFiles} className="files">
        {(file) => <FileDiff file={file} most={mostLines} />}
      </Capped>
    </>
  );
}
