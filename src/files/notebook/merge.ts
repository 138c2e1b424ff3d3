// A three-way merge of notebooks, cell by cell. Only what a person wrote can conflict.
//
//   base    ours          theirs             merged
//   a       a, edited     a, run again       the edit, with the new output
//   b       (deleted)     b, with an ID      nothing
//   c       c             c, then a new d    c, d

import { createHash } from "node:crypto";
import type { Three } from "../../domain/rebase/texts.js";
import {
  type Cell,
  canonical,
  type Fields,
  formatNotebook,
  type Json,
  type Notebook,
  sourceField,
} from "./format.js";
import { contentOf, matchCells } from "./match.js";

export { parseNotebook } from "./format.js";

export type Side = "ours" | "theirs";

export interface MergeRules {
  /** Whose outputs and metadata stay where both sides changed them. */
  prefer: Side;
  /** Merges lines of text. Without `clean`, the text may have conflict markers. */
  mergeText(texts: Three<string>): Promise<{ text: string; clean: boolean }>;
}

/** One cell, in the versions that have it. */
type Versions = Partial<Three<Cell>>;

/** From this minor version on, each cell must have an ID. Before it, none may. */
const IDS_SINCE = 5;
const RESULTS = ["execution_count", "outputs"];

/** Whether two notebooks differ only by having been run or saved. */
export function sameCells(a: Notebook, b: Notebook): boolean {
  return a.cells.map(contentOf).join() === b.cells.map(contentOf).join();
}

/** `base` is null where both sides added the file. The result is valid even if it is not clean. */
export async function mergeNotebooks(
  { base, ours, theirs }: Omit<Three<Notebook>, "base"> & { base: Notebook | null },
  rules: MergeRules,
): Promise<{ bytes: Buffer; clean: boolean }> {
  const { prefer } = rules;
  const order = base ? alignCells(base.cells, ours.cells, theirs.cells) : byPosition(ours, theirs);
  let clean = order.clean;
  const cells: Fields[] = [];
  for (const versions of order.cells) {
    const merged = await mergeCell(versions, rules);
    clean &&= merged.clean;
    if (merged.fields) cells.push(merged.fields);
  }
  if (!order.clean && cells[0]) {
    const note =
      "<<<<<<< yours\nBoth sides moved cells. The order is yours.\n=======\n>>>>>>> plan";
    const fields = { cell_type: '"raw"', metadata: new Map(), source: sourceField(note, []) };
    cells.unshift(new Map<string, Json>(Object.entries(fields)));
  }

  const minor = ours.minor === base?.minor ? theirs.minor : ours.minor;
  const fields = mergeFields(
    { base: base?.fields, ours: ours.fields, theirs: theirs.fields },
    prefer,
  );
  fields.set("nbformat_minor", String(minor));
  fields.set("cells", withValidIds(cells, minor));
  const layouts = { base: base?.layout, ours: ours.layout, theirs: theirs.layout };
  return { bytes: formatNotebook(fields, pick(layouts, prefer, JSON.stringify)), clean };
}

function pick<T>(
  values: { base: T | undefined; ours: T; theirs: T },
  prefer: Side,
  keyOf: (value: T | undefined) => string | undefined,
): T {
  const other = prefer === "ours" ? "theirs" : "ours";
  const [was, preferred, rest] = [values.base, values[prefer], values[other]].map((it) =>
    keyOf(it),
  );
  return preferred === was && rest !== was ? values[other] : values[prefer];
}

/** Key by key, and `metadata` one level further. Its values stay whole, since their parts belong together. */
function mergeFields(sides: Partial<Three<Fields>>, prefer: Side, isMetadata = false): Fields {
  const keysOf = (side?: Fields) => [...(side?.keys() ?? [])];
  const orders = {
    base: keysOf(sides.base),
    ours: keysOf(sides.ours),
    theirs: keysOf(sides.theirs),
  };
  const merged: Fields = new Map();
  for (const key of new Set([...pick(orders, prefer, String), ...orders.ours, ...orders.theirs])) {
    const [base, ours, theirs] = [sides.base, sides.ours, sides.theirs].map((it) => it?.get(key));
    const value =
      key === "metadata" && !isMetadata && ours instanceof Map && theirs instanceof Map
        ? mergeFields({ base: base instanceof Map ? base : undefined, ours, theirs }, prefer, true)
        : pick<Json | undefined>({ base, ours, theirs }, prefer, canonical);
    if (value !== undefined) merged.set(key, value);
  }
  return merged;
}

function byPosition(ours: Notebook, theirs: Notebook): { cells: Versions[]; clean: boolean } {
  const length = Math.max(ours.cells.length, theirs.cells.length);
  const cells = Array.from({ length }, (_, at) => {
    const [our, their] = [ours.cells[at], theirs.cells[at]];
    const blank = (cell?: Cell) => cell && { ...cell, source: "" };
    return { ours: our ?? blank(their), theirs: their ?? blank(our) };
  });
  return { cells, clean: true };
}

/** All cells in their merged order, which is not clean if the two sides moved cells differently. */
function alignCells(base: Cell[], ours: Cell[], theirs: Cell[]) {
  const ofBase = new Map(base.map((cell): [Cell, Versions] => [cell, { base: cell }]));
  /** A cell that both sides added is one, if it has one ID, or one text in one place. */
  const added = new Map<string, Versions>();
  const sequenceOf = (side: Side, cells: Cell[]) => {
    const matches = matchCells(base, cells);
    let place = -1;
    return cells.map((cell) => {
      const was = matches.get(cell);
      if (was) place = base.indexOf(was);
      const keys = [`${place} ${contentOf(cell)}`, ...(cell.id ? [`${place} #${cell.id}`] : [])];
      const versions: Versions =
        (was ? ofBase.get(was) : keys.map((key) => added.get(key)).find((it) => it && !it[side])) ??
        {};
      if (!was) for (const key of keys) added.set(key, versions);
      versions[side] = cell;
      return versions;
    });
  };
  const sequences = {
    base: [...ofBase.values()],
    ours: sequenceOf("ours", ours),
    theirs: sequenceOf("theirs", theirs),
  };
  const [was, our, their] = [sequences.base, sequences.ours, sequences.theirs].map((sequence) =>
    sequence.flatMap((it) => (it.base && it.ours && it.theirs ? base.indexOf(it.base) : [])).join(),
  );
  const [leading, following] =
    our === was && their !== was
      ? [sequences.theirs, sequences.ours]
      : [sequences.ours, sequences.theirs];

  // Each cell that the leading side lacks goes below the one above it, and below what was added there.
  const cells = [...leading];
  let at = 0;
  for (const versions of following) {
    const found = cells.indexOf(versions);
    const isAddedThere = (other?: Versions) => other && !other.base && !following.includes(other);
    if (found !== -1) at = found + 1;
    else {
      while (!versions.base && isAddedThere(cells[at])) at++;
      cells.splice(at++, 0, versions);
    }
  }
  return { cells, clean: our === was || their === was || our === their };
}

async function mergeCell(
  { base, ours, theirs }: Versions,
  { prefer, mergeText }: MergeRules,
): Promise<{ fields: Fields | null; clean: boolean }> {
  const marked = () => `<<<<<<< yours\n${ended(ours)}=======\n${ended(theirs)}>>>>>>> plan`;
  if (!ours || !theirs) {
    const only = ours ?? theirs;
    if (!only || (base && contentOf(base) === contentOf(only)))
      return { fields: null, clean: true };
    const fields = new Map(only.fields);
    if (base) fields.set("source", sourceField(marked(), fields.get("source")));
    return { fields, clean: !base };
  }

  const sides = { base: base?.fields, ours: ours.fields, theirs: theirs.fields };
  const fields = mergeFields(sides, prefer);
  const differ = (keyOf: (cell: Cell) => string) =>
    new Set([base && keyOf(base), keyOf(ours), keyOf(theirs)]).size === 3;
  let source = ours.source === base?.source ? theirs.source : ours.source;
  let clean = true;
  if (differ(({ type }) => type) || (!base && ours.source !== theirs.source)) {
    [source, clean] = [marked(), false];
  } else if (base && differ((cell) => cell.source)) {
    // A cell's last line has no line end, so adding a line below would count as an edit of it.
    const texts = {
      base: `${base.source}\n`,
      ours: `${ours.source}\n`,
      theirs: `${theirs.source}\n`,
    };
    const merged = await mergeText(texts);
    [source, clean] = [merged.text.replace(/\n$/, ""), merged.clean];
  }
  fields.set("source", sourceField(source, fields.get("source")));

  const attachments = mergeAttachments(sides, prefer);
  if (attachments.size > 0) fields.set("attachments", attachments);
  if (fields.get("cell_type") !== '"code"') {
    for (const key of RESULTS) fields.delete(key);
    return { fields, clean };
  }
  fields.delete("attachments");
  // Where both sides ran the cell, the outputs that stay are those of the code that stays.
  const ran =
    ours.source === theirs.source
      ? prefer
      : source === ours.source
        ? "ours"
        : source === theirs.source
          ? "theirs"
          : prefer;
  const results = pick(sides, ran, (side) =>
    RESULTS.map((key) => canonical(side?.get(key))).join(),
  );
  fields.set("execution_count", results.get("execution_count") ?? "null");
  fields.set("outputs", results.get("outputs") ?? []);
  return { fields, clean };
}

const ended = (cell?: Cell) => (cell?.source ? `${cell.source}\n` : "");

/** A cell's pasted images, by their names. */
function mergeAttachments(sides: Partial<Three<Fields>>, prefer: Side): Fields {
  const [base, ours, theirs] = [sides.base, sides.ours, sides.theirs].map((side) => {
    const attachments = side?.get("attachments");
    return attachments instanceof Map ? attachments : undefined;
  });
  return mergeFields({ base, ours, theirs }, prefer, true);
}

/** A new ID comes from the cell, so that the same merge gives the same bytes. */
export function withValidIds(cells: Fields[], minor: number): Fields[] {
  const taken = new Set<string>();
  for (const cell of cells) {
    let id = canonical(cell.get("id"));
    while (id === "" || taken.has(id)) {
      const hash = createHash("sha256").update(id + canonical(cell.get("source")));
      id = `"${hash.digest("hex").slice(0, 8)}"`;
    }
    taken.add(id);
    if (minor >= IDS_SINCE) cell.set("id", id);
    else cell.delete("id");
  }
  return cells;
}
