// The tokens that a line of a transcript counts.

import type { Usage } from "../domain/step/protocol.js";
import type { Fields } from "../system/fields.js";

/** One request to a model. A transcript may have several lines with the same `id`. */
export interface ModelCall extends Usage {
  id: string;
}

export function claudeModelCall(line: Fields): ModelCall | null {
  const message = line.at("message");
  const id = message.optional("id");
  if (line.optional("type") !== "assistant" || !id) return null;
  const usage = message.at("usage");
  return {
    id,
    input_tokens: usage.sum(
      "input_tokens",
      "cache_creation_input_tokens",
      "cache_read_input_tokens",
    ),
    output_tokens: usage.sum("output_tokens"),
  };
}

export function codexModelCall(line: Fields): ModelCall | null {
  const info = line.at("payload").at("info");
  if (!info.has("last_token_usage")) return null;
  const last = info.at("last_token_usage");
  return {
    // A count is repeated whenever the rate limits change, but its running total then stays.
    id: String(info.at("total_token_usage").sum("total_tokens")),
    input_tokens: last.sum("input_tokens"),
    output_tokens: last.sum("output_tokens"),
  };
}
