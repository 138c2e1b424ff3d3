// The merge that runs in this process, against git's, on texts full of repeated lines.
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { mergeLines } from "../../src/domain/rebase/line-merge.js";
import { createObjectStore, ObjectStore } from "../../src/files/git/objects.js";
import { mergeWithGit } from "../../src/files/merge/merger.js";
import { makeFolder, numberedLines } from "../support/folder.js";

/** More of them: VITEST_MERGES=100000 npx vitest run line-merge --testTimeout 0 */
const RUNS = Number(process.env.VITEST_MERGES ?? 1500);
const BATCH = 500;

const texts = fc.constantFrom(2, 3, 5, 12, 40).chain((kinds) => {
  const lines = (maxLength) =>
    fc.array(
      fc.nat(kinds - 1).map((kind) => `line ${kind}\n`),
      { maxLength, size: "max" },
    );
  const edits = (minLength, maxLength) =>
    fc.array(fc.tuple(fc.nat(999), fc.nat(2), lines(3)), { minLength, maxLength });
  const edit = (base, all) =>
    all.reduce((text, [at, cut, put]) => text.toSpliced(at % (text.length + 1), cut, ...put), base);
  return fc
    .tuple(lines(50), edits(0, 1), edits(1, 3), edits(1, 2), fc.nat(24))
    .map(([base, both, ours, theirs, unended]) =>
      [base, edit(base, [...both, ...ours]), edit(base, [...both, ...theirs])].map((text, side) =>
        text.join("").slice(0, unended < 8 && unended & (1 << side) ? -1 : undefined),
      ),
    );
});

/** Merges all at once, each as a file of its own. */
async function byGit(objects, triples) {
  const side = (at) =>
    new Map(
      triples.map((triple, name) => [
        String(name),
        { oid: objects.put("blob", Buffer.from(triple[at])), mode: 0o100644 },
      ]),
    );
  const sides = { base: side(0), ours: side(1), theirs: side(2) };
  const { files, conflicts } = await mergeWithGit(objects, sides);
  return Promise.all(
    Array.from(sides.base.keys(), async (name) =>
      conflicts.includes(name)
        ? "conflict"
        : { text: String(await objects.read(files.get(name).oid)) },
    ),
  );
}

test("whenever it is sure, it agrees with git", async () => {
  const gitDir = join(makeFolder(), "objects.git");
  createObjectStore(gitDir);
  const objects = new ObjectStore(gitDir, process.env);
  onTestFinished(() => objects.close());

  const seen = { clean: 0, conflict: 0, unsure: 0 };
  for (let seed = 0; seed * BATCH < RUNS; seed++) {
    const triples = fc.sample(fc.noBias(texts), { seed, numRuns: BATCH });
    const expected = await byGit(objects, triples);
    for (const [at, triple] of triples.entries()) {
      const merged = mergeLines(...triple);
      const found = merged.regions ? "conflict" : merged;
      seen[typeof found === "string" ? found : "clean"]++;
      if (found !== "unsure") expect(found, JSON.stringify(triple)).toEqual(expected[at]);
    }
  }
  expect(Math.min(seen.clean, seen.conflict)).toBeGreaterThan(RUNS / 4);
  expect(seen.unsure).toBeLessThan(RUNS / 50);
});

test("texts that git diffs in another way, or that would take long, are left to git", () => {
  const same = "same\n".repeat(100);
  expect(mergeLines(same, `first\n${same}`, `${same}last\n`)).toBe("unsure");

  const long = numberedLines(5000);
  expect(mergeLines(long, long.replaceAll("5\n", "five\n"), `${long}last\n`)).toBe("unsure");
});

test("a conflict holds its regions, each in the lines of all three texts", () => {
  const text = (letters) => [...letters].map((letter) => `${letter}\n`).join("");
  const range = (start, end) => ({ start, end });
  expect(mergeLines(text("abcdefghi"), text("01abXYdefgi"), text("abZdfgHi"))).toEqual({
    regions: [
      { base: range(2, 3), ours: range(4, 6), theirs: range(2, 3) },
      { base: range(7, 8), ours: range(10, 10), theirs: range(6, 7) },
    ],
  });
});
