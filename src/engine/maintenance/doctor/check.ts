import { asRegraftError } from "../../../domain/errors.js";
import type { Check } from "../../../domain/plan/reports.js";

export type Finding = Omit<Check, "name">;

export const ok = (message: string): Finding => ({ status: "ok", message, hint: null });
export const warning = (message: string, hint: string): Finding => ({
  status: "warning",
  message,
  hint,
});
export const failed = (message: string, hint: string): Finding => ({
  status: "failed",
  message,
  hint,
});

/** An error is a finding too, so that one fault does not hide the next. `remedy` is for one with no hint. */
export async function check(
  name: string,
  remedy: string,
  examine: () => Promise<Finding> | Finding,
): Promise<Check> {
  try {
    return { name, ...(await examine()) };
  } catch (thrown) {
    const { message, hint } = asRegraftError(thrown);
    return { name, ...failed(message, hint ?? remedy) };
  }
}
