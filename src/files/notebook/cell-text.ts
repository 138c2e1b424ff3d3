// A notebook as plain lines, for code that follows lines through a history. Each cell is a line
// with its type and then its source, so saving or running the notebook changes none of them.

import { type Cell, formatNotebook, type Json, type Notebook, sourceField } from "./format.js";
import { matchCells } from "./match.js";
import { withValidIds } from "./merge.js";

/** It has no letters, so that a cell's first line never counts as something that a person wrote. */
const STARTS: Record<string, string> = { code: "\x01\n", markdown: "\x02\n", raw: "\x03\n" };

export function cellText({ cells }: Notebook): string {
  return cells.map(({ type, source }) => `${STARTS[type] ?? STARTS.raw}${source}\n`).join("");
}

/** The notebook with the cells of such a text. Those that it had keep their outputs and metadata. */
export function withCellText(notebook: Notebook, text: string): Buffer {
  const cells: Cell[] = [];
  for (const line of text.split("\n").slice(0, -1)) {
    const type = Object.keys(STARTS).find((it) => STARTS[it] === `${line}\n`);
    if (type || cells.length === 0)
      cells.push({ id: undefined, type: type ?? "code", source: "", fields: new Map() });
    if (!type) (cells.at(-1) as Cell).source += `${line}\n`;
  }
  for (const cell of cells) cell.source = cell.source.slice(0, -1);

  const matches = matchCells(notebook.cells, cells);
  const written = cells.map((cell) => {
    const was = matches.get(cell);
    const results = cell.type === "code" ? { execution_count: "null", outputs: [] } : {};
    const blank = { cell_type: `"${cell.type}"`, metadata: new Map(), ...results };
    const fields = new Map<string, Json>(
      was?.type === cell.type ? was.fields : Object.entries(blank),
    );
    return fields.set("source", sourceField(cell.source, fields.get("source") ?? []));
  });
  const fields = new Map(notebook.fields).set("cells", withValidIds(written, notebook.minor));
  return formatNotebook(fields, notebook.layout);
}
