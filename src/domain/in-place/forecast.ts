import type { Forecast } from "../correction/correction.js";
import { costOf } from "../step/budget.js";
import type { Usage } from "../step/protocol.js";

/**
 * Every step pays for its instructions. The larger the files, the more it searches and reads, until
 * it reads only parts of them. A few lines are shown to it at once, and then it reads less. The
 * numbers are fitted to the runs in docs/performance.md.
 */
const TOKENS = { instructions: 1_100, forEachByte: 1, mostRead: 7_000, mostReadForFewLines: 4_000 };
const FEW_LINES = 20;

/**
 * `bytes` is the size of the files that hold the target's `lines`. `spent` is all that the plan has
 * spent, from which the price of a token is taken.
 */
export function forecastEdit(bytes: number, lines: number, spent: Usage | null): Forecast {
  const most = lines <= FEW_LINES ? TOKENS.mostReadForFewLines : TOKENS.mostRead;
  const tokens = TOKENS.instructions + Math.min(bytes * TOKENS.forEachByte, most);
  const usd = spent?.usd
    ? (spent.usd * tokens) / (spent.input_tokens + spent.output_tokens)
    : undefined;
  return { steps: 1, reviews: 0, ...costOf({ input_tokens: tokens, output_tokens: 0, usd }) };
}
