// An MCP server for one step, through which a coding agent calls `answer` and `run_command`.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { McpServerStdio } from "@agentclientprotocol/sdk";
import { type Tool as McpTool, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { withProgress } from "../../system/mcp-progress.js";
import { ToolError } from "../tools/checkout.js";
import type { Tool, ToolContext } from "../tools/tool.js";

/** `prompts/agent.md` names it too. */
export const SERVER_NAME = "regraft-step";

/**
 * Stdio is the one transport that every agent has, but the tools must run in this process. So the
 * agent starts this relay, which joins its stdio to our socket.
 */
const RELAY = `
const socket = require("node:net").connect(process.argv[1]);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("close", () => process.stdin.destroy());`.replaceAll("\n", "");

export interface ToolServer {
  /** For `session/new`. */
  address: McpServerStdio;
  /** Stops the calls that still run, and waits for them. */
  close(): Promise<void>;
}

/** Offers tools to an agent over MCP. `fail` hears of errors that are not the agent's to fix. */
export async function serveTools(
  tools: Tool[],
  context: ToolContext,
  fail: (error: unknown) => void,
): Promise<ToolServer> {
  const closing = new AbortController();
  const calls: Promise<unknown>[] = [];

  const call = async (name: string, input: unknown, cancelled: AbortSignal) => {
    const signal = AbortSignal.any([context.signal, closing.signal, cancelled]);
    try {
      const tool = tools.find(({ definition }) => definition.name === name);
      if (tool === undefined) throw new ToolError(`There is no tool named ${name}.`);
      return result(await tool.call(input, { ...context, signal }), false);
    } catch (error) {
      if (error instanceof ToolError) return result(error.message, true);
      if (!signal.aborted) fail(error);
      return result("The call was stopped.", true);
    }
  };
  const makeServer = () => {
    const server = new Server({ name: SERVER_NAME, version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools: tools.map(describe) }));
    server.setRequestHandler("tools/call", ({ params }, request) => {
      const running = withProgress(request, fail, () =>
        call(params.name, params.arguments ?? {}, request.mcpReq.signal),
      );
      calls.push(running);
      return running;
    });
    return server;
  };

  const sockets: Socket[] = [];
  const listener = createServer((socket) => {
    sockets.push(socket);
    // A relay dies with its agent, whose own ending is what gets reported.
    socket.on("error", () => socket.destroy());
    serveStdio(makeServer, { transport: new StdioServerTransport(socket, socket) });
  });
  // Only its owner can enter this folder, and so reach the socket.
  const folder = mkdtempSync(join(tmpdir(), "regraft-"));
  const path = join(folder, "mcp");
  const remove = () => rmSync(folder, { recursive: true, force: true });
  await once(listener.listen(path), "listening").catch((error) => {
    remove();
    throw error;
  });

  return {
    address: { name: SERVER_NAME, command: process.execPath, args: ["-e", RELAY, path], env: [] },
    async close() {
      closing.abort();
      for (const socket of sockets) socket.destroy();
      await Promise.all([once(listener.close(), "close"), ...calls]);
      remove();
    },
  };
}

function describe({ definition: { name, description, inputSchema } }: Tool): McpTool {
  return { name, description, inputSchema: inputSchema as McpTool["inputSchema"] };
}

function result(text: string, isError: boolean) {
  return { content: [{ type: "text" as const, text }], isError };
}
