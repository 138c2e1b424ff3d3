// The environment variables that our MCP server needs in order to run an actor. Codex and Gemini CLI
// hold them back unless the server's entry names them. Only names are ever written to a file.
import { PROXY_VARIABLES } from "../actors/endpoint.js";
import { VENDORS } from "../actors/vendors.js";
import { SETTING_KEYS } from "../settings/definitions.js";
import type { Environment } from "../system/environment.js";

export const SERVER_VARIABLES: readonly string[] = [
  ...new Set([
    "REGRAFT_STEP",
    ...Object.values(VENDORS).flatMap((it) => [...it.keyVariables, ...it.urlVariables]),
    "OLLAMA_CONTEXT_LENGTH",
    ...Object.values(PROXY_VARIABLES).flat(),
    ...["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"],
    ...["CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "CODEX_API_KEY", "CODEX_HOME"],
    ...["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "REGRAFT_AGENT_TIMEOUT"],
    ...SETTING_KEYS.map((key) => `REGRAFT_${key.toUpperCase()}`),
  ]),
];

/** Gemini CLI holds back only what looks like a secret by its name, or as a URL with a password. */
export const SECRET_LIKE_VARIABLES = SERVER_VARIABLES.filter((name) =>
  /KEY|TOKEN|CERT|URL|PROXY/i.test(name),
);

/** Gemini CLI passes a variable that is not set as an empty one, which some programs take for set. */
export function withoutUnsetVariables(env: Environment): Environment {
  const isUnset = (name: string) => SECRET_LIKE_VARIABLES.includes(name) && env[name] === "";
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isUnset(name)));
}
