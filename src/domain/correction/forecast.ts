// The forecast that a preview shows, and the words for it.

import { counted } from "../text.js";
import type { CorrectionDryRunReport, Forecast } from "./correction.js";

/** That of the strategy which would run. An `append` has no strategy, and is one step. */
export function chosenForecast({ strategy, forecasts, impact }: CorrectionDryRunReport): Forecast {
  const { estimated_cost: cost, estimated_cost_usd: cost_usd } = impact;
  return (strategy && forecasts[strategy]) ?? { steps: 1, reviews: 0, cost, cost_usd };
}

/** "3 steps and 1 review, about 20 credits". Each front end rounds a cost in its own way. */
export function spendingWords(
  { steps, reviews, cost, cost_usd }: Forecast,
  costWords: (credits: number, usd: number | null) => string,
): string {
  const calls = counted(steps, "step") + (reviews > 0 ? ` and ${counted(reviews, "review")}` : "");
  return `${calls}, ${cost === null ? "of unknown cost" : `about ${costWords(cost, cost_usd)}`}`;
}
