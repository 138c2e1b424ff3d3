import { structuredPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { placeOfTurn, versionsInOrder } from "../../src/domain/past-turns/order.js";
import { trace } from "../../src/domain/past-turns/trace.js";
import { hunkOf } from "../../src/transcripts/format.js";
import { numberedLines } from "../support/folder.js";

const USER = 2;

const step = fc.record({
  who: fc.nat(USER),
  line: fc.nat(15),
  deletes: fc.nat(1),
  /** A session's turn ends, or the user commits. */
  ends: fc.boolean(),
  hasOriginal: fc.nat(3).map((it) => it === 0),
});

/** Two sessions and the user edit one short file, and each new line names its writer. */
function play(steps, hasGit) {
  const start = numberedLines(16);
  const file = { start: hasGit ? start : undefined, end: start, commits: [], edits: [] };
  const current = [{}, {}];
  const writers = new Map();
  for (const [at, { who, line, deletes, ends, hasOriginal }] of steps.entries()) {
    const before = file.end;
    const after = before.split("\n").toSpliced(line, deletes, `written at ${at}`).join("\n");
    file.end = after;
    if (who === USER) {
      if (ends && hasGit) file.commits.push({ at, isFromGit: false, read: async () => after });
      continue;
    }
    const { hunks } = structuredPatch("", "", before, after, "", "", { context: 3 });
    const edit = {
      before: hasOriginal ? before : undefined,
      hunks: hunks.map((it) => hunkOf([it.oldStart, it.newStart], it.lines)),
    };
    const turn = Object.assign(current[who], { end: at });
    writers.set(`written at ${at}`, file.edits.push({ at, turn, edit: () => edit }) - 1);
    if (ends) current[who] = {};
  }
  const turns = [...new Set(file.edits.map(({ turn }) => turn))].sort((a, b) => a.end - b.end);
  const order = {
    turnOf: ({ turn }) => turns.indexOf(turn),
    turnsBy: (time) => turns.filter(({ end }) => end <= time).length,
  };
  return { file: { ...file, changed_at: steps.length }, order, writers };
}

test("a turn gets all of its lines and no others, and the last version is the file", async () => {
  const steps = fc.array(step, { minLength: 6, maxLength: 14 });
  const property = fc.asyncProperty(steps, fc.boolean(), async (steps, hasGit) => {
    const { file, order, writers } = play(steps, hasGit);
    const traced = await trace(file, (value) => () => value);
    fc.pre(traced.some(Boolean));
    const rightPlace = (line) =>
      writers.has(line) ? placeOfTurn(order.turnOf(file.edits[writers.get(line)])) : null;

    const places = new Map();
    let lines = [];
    for await (const [place, text] of versionsInOrder(file, traced, order)) {
      for (const line of text.split("\n").filter((it) => !lines.includes(it))) {
        if (place > 0 && place % 3 === 0) expect(rightPlace(line)).toBe(place);
        places.set(line, place);
      }
      lines = text.split("\n");
    }
    expect(lines.join("\n")).toBe(file.end);
    for (const line of lines.filter((it) => writers.has(it)))
      expect(places.get(line)).toBe(rightPlace(line));
  });
  await fc.assert(property, { seed: 14, numRuns: 1_000 });
});
