// Retakes docs/ui.png: the preview of a correction in place, on the demo's plan.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { newFolder, plan } from "../bench/support/process.js";
import { withPage } from "./with-page.js";

const checkout = join(import.meta.dirname, "..");
const example = join(checkout, "examples/todo-api");
const folder = join(newFolder(), "todo-api");
cpSync(join(example, "project"), folder, { recursive: true });
const actor = `replay:${join(example, "transcript.yaml")}`;
plan(folder, "run", "Build a todo API with tests and docs", "--actor", actor);
plan(folder, "correct", "-y", "-g", "Use FastAPI instead of Flask", "DEC-002");

const screen = { viewport: { width: 1360, height: 830 } };
await withPage(folder, screen, async (page, url) => {
  await page.goto(url);
  await page.getByRole("treeitem", { name: "Choose how todos are stored" }).click();
  await page.getByRole("button", { name: "Redo", exact: true }).click();
  await page.getByLabel("What should be different?").fill("Use a JSON file instead of SQLite");
  await page.getByText("Starting over", { exact: true }).waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(checkout, "docs/ui.png"), animations: "disabled" });
});
