// What steps and reviews are sent, and how large that can grow.
import { describe, expect, test } from "vitest";
import { numberedLines } from "../support/folder.js";
import { chooses, planned } from "../support/planned.js";
import { split } from "../support/project.js";

describe("a review", () => {
  test("gets the diff of the files that it relied on, since it was last found to hold", async () => {
    const { correct, actor } = await planned({
      goal: split("w", "r"),
      w: ({ told = "old" }) => ({ write: { "w.txt": `${told}\n`, "unread.txt": told } }),
      r: chooses("r.txt", { reads: ["w.txt"] }),
    });
    await correct("w", "second");
    await correct("w", "third");
    const { changed_diff } = actor.requests.at(-1);
    expect(changed_diff).toContain("+++ b/w.txt\n@@ -1 +1 @@\n-second\n+third\n");
    expect(changed_diff).not.toContain("unread");
  });

  test("gets a bounded diff, in which a large or binary file crowds out no other", async () => {
    const write = (told) => ({
      "a-large.txt": numberedLines(5000).replaceAll("line", told),
      "b.bin": `\0${told}`,
      "c-small.txt": `${told}\n`,
    });
    const { correct, actor } = await planned({
      goal: split("w", "r"),
      w: ({ told = "old" }) => ({ write: write(told) }),
      r: chooses("r.txt", { reads: Object.keys(write("")) }),
    });
    await correct("w", "new");
    const { changed_diff } = actor.requests.at(-1);
    expect(changed_diff.length).toBeLessThanOrEqual(8000);
    expect(changed_diff).toMatch(
      /-old 1\n.*left out.*b\.bin.*Binary files differ.*-old\n\+new\n$/s,
    );
  });

  test("runs beside all others that are ready", async () => {
    const readers = ["r1", "r2", "r3"];
    let arrived = 0;
    let release;
    const together = new Promise((resolve) => {
      release = resolve;
    });
    const script = { goal: split("w", ...readers), w: chooses("w.txt") };
    for (const task of readers) {
      script[task] = chooses(`${task}.txt`, { reads: ["w.txt"] });
      // None answers until all have been asked.
      script[`review ${task}`] = () => {
        if (++arrived === readers.length) release("keep");
        return together;
      };
    }
    const { correct } = await planned(script);
    expect((await correct("w", "new", {}, { jobs: 3 })).reviews).toHaveLength(3);
  });
});

describe("guidance", () => {
  test("repeats no long prompt or reply", async () => {
    const prompt = "Build it. ".repeat(500).trim();
    const { correct, actor } = await planned({
      goal: split(prompt),
      [prompt]: { choice: "Built. ".repeat(100).trim() },
    });
    await correct(prompt, "Again");
    const { task, guidance } = actor.requests.at(-1);
    expect(task).toBe(prompt);
    expect(guidance).toMatchObject([
      {
        text: "Again",
        task: `${prompt.slice(0, 240)}…`,
        rejected: expect.stringMatching(/^Built.{235}…$/),
      },
    ]);
  });

  test("is shortened from the oldest on, and the newest is always whole", async () => {
    const { correct, actor } = await planned({ goal: split("a") });
    // In JSON, the last of these is over every budget by itself.
    const texts = [..."abcd"].map((letter) => letter.repeat(5000)).concat("\u0001".repeat(10_000));
    const [sent, warned] = [[], []];
    for (const text of texts) {
      warned.push((await correct("a", text)).warnings.length);
      sent.push(actor.requests.at(-1).guidance.map((it) => it.text.length));
    }
    expect(sent.slice(3)).toEqual([[241, 241, 5000, 5000], [10_000]]);
    expect(warned).toEqual([0, 0, 1, 1, 1]);
  });
});
