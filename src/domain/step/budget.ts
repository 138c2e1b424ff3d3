import type { Usage } from "./protocol.js";

const TOKENS_PER_CREDIT = 1000;

/** Null when none is known. The sum has a price only if every part has one. */
export function sumUsage(parts: Iterable<Usage | null | undefined>): Usage | null {
  let sum: Usage | null = null;
  for (const part of parts) {
    if (!part) continue;
    const so: Usage = sum ?? { input_tokens: 0, output_tokens: 0, usd: 0 };
    sum = {
      input_tokens: so.input_tokens + part.input_tokens,
      output_tokens: so.output_tokens + part.output_tokens,
      usd: so.usd === undefined || part.usd === undefined ? undefined : so.usd + part.usd,
    };
  }
  return sum;
}

export function creditsOf(usage: Usage): number {
  return (usage.input_tokens + usage.output_tokens) / TOKENS_PER_CREDIT;
}

export interface Cost {
  cost: number | null;
  cost_usd: number | null;
}

/** `share` scales it, as for a mean. */
export function costOf(usage: Usage | null, share = 1): Cost {
  const rounded = (value: number) => Number((value * share).toFixed(6));
  return {
    cost: usage && rounded(creditsOf(usage)),
    cost_usd: usage?.usd === undefined ? null : rounded(usage.usd),
  };
}
