import type { Forecast } from "../../domain/correction/correction.js";
import { forecastEdit } from "../../domain/in-place/forecast.js";
import { sumUsage } from "../../domain/step/budget.js";
import { isRegular } from "../../files/modes.js";
import type { Draft } from "../draft.js";
import type { Engine } from "../engine.js";

const MOST_FILES_MEASURED = 12;

/** What an `edit` step is expected to take, when the target's work stands in these files. */
export async function forecastInPlace(
  { files }: Engine,
  draft: Draft,
  paths: readonly string[],
  lines = Infinity,
): Promise<Forecast> {
  let bytes = 0;
  for (const path of [...new Set(paths)].slice(0, MOST_FILES_MEASURED)) {
    const file = await files.trees.fileAt(draft.tree, path);
    if (file && isRegular(file.mode)) bytes += (await files.objects.read(file.oid)).length;
  }
  return forecastEdit(bytes, lines, sumUsage(draft.graph.live().map(({ usage }) => usage)));
}
