import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

export class RelayError extends Error {}

export const relayUrl = (port) => `http://127.0.0.1:${port}`;

/** Gives the relay's response, however long that takes. `fetch` would give up after five minutes. */
export async function askRelay(port, path, query, body = "") {
  let response;
  try {
    const url = `${relayUrl(port)}/${path}?${new URLSearchParams(query)}`;
    [response] = await once(request(url, { method: "POST" }).end(body), "response");
  } catch (cause) {
    const message = `No relay answers on port ${port} (${cause.message}). Start eval/relay.js there.`;
    throw new RelayError(message, { cause });
  }
  const said = await text(response);
  if (response.statusCode !== 200) throw new RelayError(said.trim());
  return said;
}
