// Follows the tool calls that a coding agent reports, and decides which of them it may make.
import type {
  PermissionOption,
  RequestPermissionResponse,
  ToolCallUpdate,
  ToolKind,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { ShellMode } from "../../domain/step/protocol.js";
import { type Checkout, ToolError } from "../tools/checkout.js";
import { SERVER_NAME } from "./tool-server.js";

/** All that an agent has told of one of its tool calls. */
interface ToolCall {
  kind: ToolKind;
  title: string;
  paths: string[];
  hasFailed: boolean;
  /** Whether it calls a tool of our own MCP server. */
  isOurs: boolean;
}

/** ACP has no field for a tool's server, so each agent spells it into a name in its own way. */
const OUR_TOOL = new RegExp(
  `^((mcp[._]+)?${SERVER_NAME}([._/]+|: )\\w+|\\w+ \\(${SERVER_NAME} MCP Server\\))$`,
);

const namedByGemini = z.object({
  "gemini-cli": z.object({ mcp: z.object({ server_name: z.literal(SERVER_NAME) }) }),
});

/** Joins the reports of each call, of which the first is often empty and the last has no paths. */
export class ToolCalls {
  readonly #calls = new Map<string, ToolCall>();

  note(update: ToolCallUpdate): ToolCall {
    const known = this.#calls.get(update.toolCallId);
    const paths = [
      ...(known?.paths ?? []),
      ...(update.locations ?? []).map(({ path }) => path),
      ...(update.content ?? []).flatMap((part) => (part.type === "diff" ? [part.path] : [])),
    ];
    const call = {
      kind: update.kind ?? known?.kind ?? "other",
      title: update.title ?? known?.title ?? "",
      paths: [...new Set(paths)],
      hasFailed: update.status ? update.status === "failed" : (known?.hasFailed ?? false),
      isOurs:
        known?.isOurs ||
        [update.name, update.title].some((name) => OUR_TOOL.test(name ?? "")) ||
        namedByGemini.safeParse(update._meta).success,
    };
    this.#calls.set(update.toolCallId, call);
    return call;
  }

  /** A lower bound: what a command or a search reads is not reported. */
  get reads(): string[] {
    const reading = [...this.#calls.values()].filter((it) => it.kind === "read" && !it.hasFailed);
    return [...new Set(reading.flatMap(({ paths }) => paths))];
  }
}

export interface Rules {
  checkout: Checkout;
  shell: ShellMode;
  isReview: boolean;
}

/** Why a call may not run, or null if it may. */
export function objectionTo(call: ToolCall, { checkout, shell, isReview }: Rules): string | null {
  const { kind, paths } = call;
  if (call.isOurs || kind === "think") return null;
  // The agent would stop asking.
  if (kind === "switch_mode") return "a step keeps its mode";
  const isLooking = kind === "read" || kind === "search";
  if (isReview && !isLooking) return "a review only reads";
  if (shell === "free") return null;

  if (isLooking || kind === "edit" || kind === "delete" || kind === "move") {
    if (paths.length === 0) return "it names no path, which needs --shell free";
    const isInside = paths.every((path) => liesIn(checkout, path));
    return isInside ? null : "it reaches outside the checkout, which needs --shell free";
  }
  if (kind === "fetch") return shell === "network" ? null : "it needs --shell network";
  return "it cannot be confined, and needs --shell free";
}

/** Never allows for good, since the agent would write that into the user's settings. */
export function permissionResponse(
  options: PermissionOption[],
  allow: boolean,
): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (allow ? "allow_once" : "reject_once"));
  return {
    outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
  };
}

function liesIn(checkout: Checkout, path: string): boolean {
  try {
    checkout.locate(path);
    return true;
  } catch (error) {
    if (error instanceof ToolError) return false;
    throw error;
  }
}
