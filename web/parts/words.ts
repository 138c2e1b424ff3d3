import { type CorrectionMode, MODE_WORDS } from "../../src/domain/correction/modes.js";
import type { Decision } from "../../src/domain/decision/views.js";
import type { VerifyStatus } from "../../src/domain/plan/plan.js";

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const modeWord = (mode: CorrectionMode) => capital(MODE_WORDS[mode]);

export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: value < 1 ? 2 : 1 });
}

export function costWords(credits: number | null, usd: number | null = null): string {
  if (credits === null) return "unknown";
  const money =
    usd === null ? "" : usd > 0 && usd < 0.005 ? " (under $0.01)" : ` ($${usd.toFixed(2)})`;
  return `${figure(credits)} ${credits === 1 ? "credit" : "credits"}${money}`;
}

const TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const timeWords = (time: Date) => TIME.format(time);

export const CHECK_WORDS: Record<VerifyStatus, string> = {
  passed: "check passed",
  failed: "check failed",
  not_run: "not checked",
};

/** What sets a decision apart from a live task. */
export function tagsOf({ status, kind, turn }: Decision): string[] {
  const tags: string[] = status === "live" ? [] : [status];
  if (turn) tags.push(`${turn.agent} turn ${turn.number}`);
  else if (!["task", "recorded", "imported"].includes(kind)) tags.push(kind);
  return tags;
}

/** The guidance that asks for a rejected alternative. */
export function guidanceFor(alternative: string, { choice }: Decision): string {
  const inSentence = (text: string) =>
    text.replace(/^(An?|The) /, (article) => article.toLowerCase()).replace(/\.$/, "");
  return `Use ${inSentence(alternative)} instead of ${inSentence(choice ?? "that")}`;
}
