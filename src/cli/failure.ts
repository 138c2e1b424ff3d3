import { inspect } from "node:util";
import { asRegraftError, categoryOf } from "../domain/errors.js";
import { Keys } from "../domain/secrets.js";
import { type Cli, EXIT, type ExitStatus } from "./context.js";
import { hintFor } from "./hints.js";
import { print } from "./output.js";
import { hanging, hangingHint, visible } from "./terminal/text.js";

export function tellError({ err }: Cli, message: string, hint: string): void {
  // Further lines are a program's own output, whose layout must stay.
  const [sentence = "", ...output] = visible(
    [...err.warnings].some((warning) => warning.includes(message))
      ? "This cannot go ahead, for the reason in the warning above."
      : message,
  ).split("\n");
  err.writeLines([
    ...hanging(err.paint("red", "error: "), sentence, err.width),
    ...output.map((line) => `  ${line}`),
    ...hangingHint(err.paint("cyan", "hint:  "), hint, err.width),
  ]);
}

/** Tells of an error on stderr and, where a program is reading, on stdout too. */
export async function reportFailure(
  cli: Cli,
  thrown: unknown,
  resumeWith?: string,
): Promise<ExitStatus> {
  const error = asRegraftError(thrown);
  const { code, message, details } = error;
  const hint = hintFor(error, resumeWith);
  tellError(cli, message, hint);
  if (cli.env.REGRAFT_DEBUG) cli.err.writeLines([visible(new Keys(cli.env).hide(inspect(thrown)))]);
  if (cli.format === "json" || cli.format === "yaml") {
    // A refused apply also has the fields of its usual result.
    const { plan_id, files, conflicts } = details;
    const refused = (files ?? conflicts) && {
      plan_id,
      files: files ?? [],
      conflicts: conflicts ?? [],
    };
    await print(cli, {
      data: { error: { code, message, hint, ...details }, ...refused },
      rich: () => [],
    });
  }
  return EXIT[categoryOf(code)];
}
