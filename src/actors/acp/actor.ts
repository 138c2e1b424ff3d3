import { interrupted } from "../../domain/errors.js";
import type { Actor, StepAnswer, StepContext } from "../../domain/step/protocol.js";
import { withoutGitVariables } from "../../system/environment.js";
import { openingText } from "../model/prompt.js";
import aboutTools from "../prompts/agent.md";
import { openShell, type ShellAccess } from "../shell/shell.js";
import type { ActorOptions } from "../spec.js";
import { answerTool } from "../tools/answer.js";
import { Checkout } from "../tools/checkout.js";
import { runTool } from "../tools/run.js";
import { refusedInReview, type Tool } from "../tools/tool.js";
import { withAgent } from "./connection.js";
import { allowedSilence, converse } from "./conversation.js";
import type { Launch } from "./launch.js";
import { Observer } from "./observer.js";
import { serveTools } from "./tool-server.js";

/** The user's own coding agent, started afresh for each step and driven over ACP. */
export function acpActor(launch: Launch, options: ActorOptions): Actor {
  const { shell } = options;
  const silence = allowedSilence(options.env);

  let access: Promise<ShellAccess> | undefined;
  /** The agent's own shell cannot be confined from outside, so it is offered ours. */
  const confinedShell = async ({ folder, report }: StepContext): Promise<Tool[]> => {
    if (shell === "free" || shell === "off") return [];
    access ??= openShell(options, folder);
    const opened = await access;
    if (opened.warning !== null) report({ type: "warning", text: opened.warning });
    return opened.shell === null ? [] : [runTool(opened.shell)];
  };

  return {
    async step(request, context) {
      const { report, assertBudget, inspect } = context;
      assertBudget();
      const isReview = request.kind === "review";
      const checkout = new Checkout(context.folder);
      const cwd = checkout.root;
      const opening = openingText(request, checkout, aboutTools);
      const observer = new Observer(launch.title, { checkout, shell, isReview }, report);
      const env = {
        ...withoutGitVariables(options.env),
        ...launch.environment?.({ isReview }),
        PWD: cwd,
        REGRAFT_PROJECT_DIR: options.projectDir,
        REGRAFT_STEP: "1",
      };

      const answers: StepAnswer[] = [];
      const lent = await confinedShell(context);
      const tools = [
        answerTool(context.check, (it) => answers.push(it)),
        ...(isReview ? lent.map(refusedInReview) : lent),
      ];
      const failed = new AbortController();
      const signal = AbortSignal.any([context.signal, failed.signal]);
      const server = await serveTools(tools, { checkout, signal, report }, (error) =>
        failed.abort(error),
      );
      try {
        const answer = await withAgent(launch, observer.app, { cwd, env, signal }, (connection) =>
          converse(connection, {
            ...{ launch, cwd, opening, observer, silence, assertBudget, inspect, report, answers },
            server: server.address,
          }),
        );
        // Usage counts as the agent reported it, never as its model claims.
        const told = { ...answer, usage: undefined };
        return isReview ? told : { ...told, reads: observer.calls.reads };
      } catch (error) {
        throw context.signal.aborted ? interrupted() : error;
      } finally {
        await server.close();
      }
    },
  };
}
