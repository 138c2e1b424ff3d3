// Measures the page on a large plan. docs/performance.md has the figures. It needs Linux.
import { readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { count, median, ms, sum } from "../bench/support/figures.js";
import { plan } from "../bench/support/process.js";
import { pathOf, repositoryOf } from "../bench/support/repositories.js";
import { withPage } from "./with-page.js";

const SIZE = 2000;
const RUNS = 7;
const IDLE_SECONDS = 20;

const report = (what, figure) => console.log(`| ${what} | ${figure} |`);

async function reportMedian(what, trial) {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push(await trial(run));
  report(what, ms(median(times)));
}

/** By the page's clock: from the input's event to the end of the first frame that holds `text`. */
async function timeUntil(page, selector, text, input) {
  await page.evaluate(
    ([selector, text]) => {
      globalThis.timing = new Promise((resolve) => {
        let start;
        const note = ({ timeStamp }) => {
          start ??= timeStamp;
        };
        for (const type of ["keydown", "click", "input"]) addEventListener(type, note, true);
        const look = () => {
          const isThere = start && document.querySelector(selector)?.textContent.includes(text);
          if (isThere) setTimeout(() => resolve(performance.now() - start));
          else requestAnimationFrame(look);
        };
        look();
      });
    },
    [selector, text],
  );
  await input();
  return page.evaluate(() => globalThis.timing);
}

/** The length of each frame, while the tree scrolls by two rows a frame. */
function framesOfScrolling(page) {
  return page.getByRole("tree").evaluate(async (tree) => {
    const frame = () => new Promise(requestAnimationFrame);
    const lengths = [];
    for (let last = await frame(); lengths.length < 300; ) {
      tree.scrollTop += 96;
      const now = await frame();
      lengths.push(now - last);
      last = now;
    }
    return lengths;
  });
}

/** With that of its children. The kernel counts in hundredths of a second. */
function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return sum(fields.slice(11, 15).map(Number)) / 100;
}

/** Gives a function that tells the same of the page's main thread. */
async function cpuClockOf(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration").value;
  };
}

async function reportScrolling(page, pageSeconds) {
  const before = await pageSeconds();
  const frames = (await framesOfScrolling(page)).toSorted((a, b) => a - b);
  const work = (1000 * ((await pageSeconds()) - before)) / frames.length;
  const slow = frames[Math.floor(frames.length * 0.95)];
  report("A frame while scrolling", `${ms(median(frames))}; 95th percentile ${ms(slow)}`);
  report("… the page's own work in it", `${work.toFixed(1)} ms`);
}

async function reportIdle(pid, pageSeconds) {
  const used = async () => [cpuSeconds(pid), await pageSeconds()];
  const before = await used();
  await sleep(IDLE_SECONDS * 1000);
  const [server, tab] = (await used()).map((now, at) => (100 * (now - before[at])) / IDLE_SECONDS);
  report("Idle, as a share of one core", `server ${server.toFixed(1)}%, page ${tab.toFixed(1)}%`);
}

const commits = Array.from({ length: SIZE - 1 }, (_, n) => ({ [pathOf(n)]: `${n}\n` }));
const folder = repositoryOf([{ README: "" }, ...commits]);
plan(folder, "import", `HEAD~${commits.length}..HEAD`);
console.log(`${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0]}\n`);

await withPage(folder, { viewport: { width: 1440, height: 900 } }, async (page, url, pid) => {
  const press = (key) => () => page.keyboard.press(key);
  const row = (number) => page.locator(`#row-DEC-${String(number).padStart(3, "0")}`);
  await reportMedian("Load, until the tree shows", async () => {
    // The server may still be answering the page of the last run.
    await sleep(500);
    await page.goto(url);
    const shown = () => document.querySelector("[role=treeitem]") && performance.now();
    return (await page.waitForFunction(shown)).jsonValue();
  });
  await sleep(2000);
  const pageSeconds = await cpuClockOf(page);
  await reportIdle(pid, pageSeconds);

  await reportMedian("Click a decision, until its card shows", (run) =>
    timeUntil(page, "article .id", `00${run + 2}`, () => row(run + 2).click()),
  );
  // Other rows, since the page still has the answers for those.
  await reportMedian("… until its links and diff show", (run) =>
    timeUntil(page, "article .path", pathOf(RUNS + run), () => row(RUNS + run + 2).click()),
  );
  for (const [what, number, tally] of [
    ["Preview the redo of one decision", 2, "1 redone"],
    ["Preview the redo of all", 1, `${count(SIZE)} redone`],
  ]) {
    await reportMedian(what, async () => {
      // Otherwise the page would show the answer that it kept from the last run.
      await page.goto(url);
      await row(number).click();
      await sleep(1000);
      const time = await timeUntil(page, ".tally", tally, press("r"));
      await page.getByRole("button", { name: "Close" }).click();
      return time;
    });
  }
  await page.getByRole("tree").press("r");
  await page.locator(".tally").waitFor();
  await reportMedian("Type a letter of guidance in that preview", (run) =>
    timeUntil(page, "textarea", "x".repeat(run + 1), press("x")),
  );
  await page.getByRole("button", { name: "Close" }).click();
  await reportMedian("Search for a file", async (run) => {
    const [search, path] = [page.getByRole("searchbox"), pathOf(1000 + run)];
    const time = await timeUntil(page, "[role=tree]", path, () => search.fill(path));
    await search.clear();
    return time;
  });

  await reportScrolling(page, pageSeconds);
  report("Rows in the page", await page.getByRole("treeitem").count());
});
