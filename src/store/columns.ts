import type { Usage } from "../domain/step/protocol.js";
import type { UsageColumns } from "./schema.js";

/** UTC to the millisecond with no zone, as SQLite's `%Y-%m-%dT%H:%M:%f` gives it. */
export function writeTime(time: Date = new Date()): string {
  return time.toISOString().slice(0, -1);
}

export function readTime(text: string): Date {
  return new Date(`${text}Z`);
}

export function readOptionalTime(text: string | null): Date | null {
  return text === null ? null : readTime(text);
}

export function writeUsage(usage: Usage | null): UsageColumns {
  return {
    input_tokens: usage?.input_tokens ?? null,
    output_tokens: usage?.output_tokens ?? null,
    usd: usage?.usd ?? null,
  };
}

export function readUsage({ input_tokens, output_tokens, usd }: UsageColumns): Usage | null {
  if (input_tokens === null || output_tokens === null) return null;
  return { input_tokens, output_tokens, usd: usd ?? undefined };
}

/** Splits rows into inserts that stay under SQLite's limit on parameters. */
export function* inBatches<T>(rows: readonly T[], size = 500): Generator<T[]> {
  for (let at = 0; at < rows.length; at += size) yield rows.slice(at, at + size);
}
