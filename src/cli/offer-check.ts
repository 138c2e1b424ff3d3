// Offers the commands that a project seems to be tested with. None runs until the user has agreed.

import { interrupted } from "../domain/errors.js";
import { settingCommand } from "../domain/text.js";
import type { Project, StepOptions } from "../index.js";
import type { Cli } from "./context.js";
import { fields } from "./terminal/layout.js";
import { hanging, visible } from "./terminal/text.js";

type OfferFor = Parameters<Project["plans"]["checkOffer"]>[0];
type Flags = Pick<StepOptions, "setup" | "verify"> & { yes?: boolean };

/** Asks on a terminal, and remembers either answer. `--yes` asks nothing, and so accepts nothing. */
export async function offerCheck(
  cli: Cli,
  project: Project,
  flags: Flags,
  subject?: OfferFor,
): Promise<void> {
  if (!cli.isInteractive || flags.yes || flags.verify !== undefined) return;
  const offer = await project.plans.checkOffer(subject);
  if (!offer) return;
  const { err } = cli;
  const setup = flags.setup === undefined ? offer.setup : undefined;
  const say = (text: string) => hanging("", text, err.width);
  err.writeLines([
    ...say("No check is set, so nothing would test a result. This project seems to use:"),
    ...fields(err, [
      ["  setup", setup !== undefined && visible(setup)],
      ["  verify", visible(offer.verify)],
    ]),
    ...say("They would run in a scratch checkout, unconfined, on code that a model wrote."),
  ]);
  const { confirm, isCancel } = await import("@clack/prompts");
  const agreed = await confirm({ message: "Check each result with these?", output: err.stream });
  if (isCancel(agreed)) throw interrupted();
  await project.plans.answerCheckOffer(agreed ? { setup, verify: offer.verify } : null);
  const remembered = agreed
    ? "Remembered. `agents config` shows them."
    : "Remembered. To be asked again, run `agents config unset offer_check`.";
  err.writeLines([...say(remembered), ""]);
}

/** Names the commands that would set a check, where the offer has had no answer. */
export async function suggestCheck(
  { err }: Cli,
  project: Project,
  flags: Flags,
  subject?: OfferFor,
): Promise<void> {
  const offer = flags.verify === undefined ? await project.plans.checkOffer(subject) : null;
  if (!offer) return;
  err.writeLines([
    "No check is set. To have each result tested, run:",
    ...Object.entries(offer).map(
      ([key, command]) => `  ${err.paint("cyan", visible(settingCommand(key, command)))}`,
    ),
  ]);
}
