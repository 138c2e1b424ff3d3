import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { asRegraftError, type ErrorCode, messageOf, type RegraftError } from "../domain/errors.js";
import { openProject, type ProgressEvent } from "../index.js";
import type { Environment } from "../system/environment.js";
import { withProgress } from "../system/mcp-progress.js";
import instructions from "./instructions.md";
import type { Tool } from "./tool.js";
import {
  applyPlan,
  correctDecision,
  correctWithActor,
  previewCorrection,
  undoCorrection,
} from "./tools/correct.js";
import { finishCorrection, startCorrection } from "./tools/in-chat.js";
import { blameFile, explainDecision, showDiff, showTree } from "./tools/inspect.js";
import { recordDecision } from "./tools/record.js";
import { bounded, clipped, MAX_ANSWER } from "./words.js";

const TOOLS = [
  recordDecision,
  startCorrection,
  finishCorrection,
  showTree,
  explainDecision,
  showDiff,
  blameFile,
  previewCorrection,
  correctDecision,
  correctWithActor,
  undoCorrection,
  applyPlan,
];

export interface ServerOptions {
  cwd: string;
  env: Environment;
  version: string;
  /** False in a project that has not asked for the server. */
  isWanted: boolean;
  /** The command line's next step after an error. */
  hintFor(error: RegraftError): string;
  /** For trouble that no call can be told of. Stdout belongs to the protocol. */
  log(line: string): void;
}

/** Serves one client on stdin and stdout, for as long as it stays. */
export function serve(options: ServerOptions): void {
  serveStdio(() => createServer(options), { onerror: (error) => options.log(error.message) });
}

function createServer(options: ServerOptions): McpServer {
  const about = { name: "regraft", version: options.version };
  // An agent that runs one of our steps must not record or correct the plan that it works for.
  if (options.env.REGRAFT_STEP || !options.isWanted)
    return new McpServer(about, { capabilities: { tools: {} } });

  const server = new McpServer(about, { instructions });
  const logError = (error: unknown) => options.log(messageOf(error));
  // Models send calls side by side, and a plan has one writer at a time.
  let lastWrite: Promise<unknown> = Promise.resolve();
  for (const tool of TOOLS) {
    const { name, title, description, input: inputSchema, annotations } = tool;
    server.registerTool(name, { title, description, inputSchema, annotations }, (input, context) =>
      withProgress(context, logError, (report) => {
        const start = () => call(tool, input, context.mcpReq.signal, report, options);
        if (annotations.readOnlyHint) return start();
        const result = lastWrite.then(start);
        lastWrite = result;
        return result;
      }),
    );
  }
  return server;
}

/** It never throws. The project is opened each time, since its store may come or go meanwhile. */
async function call(
  tool: Tool,
  input: Record<string, unknown>,
  signal: AbortSignal,
  report: (message: string) => void,
  { cwd, env, hintFor }: ServerOptions,
): Promise<CallToolResult> {
  const onProgress = (event: ProgressEvent) => {
    if (event.type === "step_started") report(`${event.decision_id} ${clipped(event.task, 80)}`);
    if (event.type === "command_started") report(`${event.name}: ${clipped(event.command, 80)}`);
  };

  try {
    signal.throwIfAborted();
    const project = await openProject(cwd, { env, create: false });
    const lines = await tool.run(input, { project, signal, onProgress }).finally(project.close);
    return { content: [{ type: "text", text: bounded(lines.join("\n"), MAX_ANSWER) }] };
  } catch (error) {
    return { content: [{ type: "text", text: failureText(error, hintFor) }], isError: true };
  }
}

const MAX_MESSAGE = 4000;

/** The next steps that a model can take with its own tools. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  usage: "Mend the input, and call again.",
  invalid_value: "Mend the input, and call again.",
  invalid_guidance: "Say in a sentence or two what should be different.",
  unknown_decision:
    "show_tree lists and searches the decisions, and blame_file tells who wrote a line.",
  unknown_file: "Give the path from the top of the project.",
  no_active_plan:
    "Nothing has been recorded here. record_decision starts a plan, and the user's `agents connect` records each turn.",
  no_actor: "Call correct_decision instead, and redo the work yourself.",
  no_edits: "Make the edits first, and then call finish_correction again.",
  no_correction_started: "Call start_correction before you edit.",
  cannot_keep: "Call again without that decision in keep.",
  nothing_to_undo: "To take back other work, call correct_decision.",
  plan_busy: "Wait a little, and call again.",
};

/** `otherwise` words the next step for the command line, which the model can pass on. */
function failureText(thrown: unknown, otherwise: (error: RegraftError) => string): string {
  const error = asRegraftError(thrown);
  const usual = otherwise(error);
  const hint = usual.includes("apply --markers")
    ? "Call apply_plan with markers, and settle the conflicts."
    : (HINTS[error.code] ?? usual);
  return `${bounded(error.message, MAX_MESSAGE)}\nNext: ${hint} (${error.code})`;
}
