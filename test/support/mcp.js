import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** The tools that the official client is offered by the server of `{ command, args, cwd, env }`. */
export async function toolsOf(launch) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport(launch));
  return (await client.listTools().finally(() => client.close())).tools;
}
