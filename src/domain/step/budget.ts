// Tokens, credits and dollars, and the budget that limits them.

import { RegraftError } from "../errors.js";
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

export function costOf(usage: Usage | null): Cost {
  const rounded = (value: number) => Number(value.toFixed(6));
  return {
    cost: usage && rounded(creditsOf(usage)),
    cost_usd: usage?.usd === undefined ? null : rounded(usage.usd),
  };
}

/** The usage of one step. */
export interface StepUsage {
  readonly usage: Usage | null;
  add(usage: Usage): void;
  /** The step's own total takes the place of what was added along the way. */
  setTotal(usage: Usage): void;
}

/** Counts what one command spends, against its budget. */
export class Budget {
  readonly credits: number | null;
  readonly #steps: StepUsage[] = [];
  #tokens = 0;

  constructor(budget: number | null) {
    this.credits = budget;
  }

  get total(): Usage | null {
    return sumUsage(this.#steps.map(({ usage }) => usage));
  }

  trackStep(): StepUsage {
    const tokensOf = (usage: Usage | null) =>
      usage ? usage.input_tokens + usage.output_tokens : 0;
    const set = (usage: Usage | null) => {
      this.#tokens += tokensOf(usage) - tokensOf(spent.usage);
      spent.usage = usage;
    };
    const spent = {
      usage: null as Usage | null,
      add: (usage: Usage) => set(sumUsage([spent.usage, usage])),
      setTotal: set,
    };
    this.#steps.push(spent);
    return spent;
  }

  /** The error to stop with, once the budget is spent. */
  overrun(): RegraftError | null {
    const spent = creditsOf({ input_tokens: this.#tokens, output_tokens: 0 });
    if (this.credits === null || spent < this.credits) return null;
    return new RegraftError(
      "budget_exceeded",
      `The budget of ${this.credits} credits is spent (${spent} used), and work remains.`,
    );
  }
}
