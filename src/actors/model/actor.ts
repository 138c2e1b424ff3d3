import type { Actor, StepRequest } from "../../domain/step/protocol.js";
import { openShell, type ShellAccess } from "../shell/shell.js";
import type { ActorOptions } from "../spec.js";
import { Checkout } from "../tools/checkout.js";
import { runLoop } from "./loop.js";
import type { Model } from "./model.js";
import { openingMessages } from "./prompt.js";

/** The built-in actor: a model that works through tools until it answers. */
export function modelActor(
  modelFor: (request: StepRequest) => Model,
  options: ActorOptions,
): Actor {
  let access: Promise<ShellAccess> | undefined;
  return {
    async step(request, context) {
      const model = modelFor(request);
      access ??= openShell(options, context.folder);
      const { shell, warning } = await access;
      if (warning !== null) context.report({ type: "warning", text: warning });
      const opening = openingMessages(request, new Checkout(context.folder));
      return runLoop(model, { ...opening, step: request }, shell, context);
    },
  };
}
