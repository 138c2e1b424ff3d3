// Reads a model server's address, key and proxy from the environment.
import { RegraftError, ValueError } from "../domain/errors.js";
import type { Environment } from "../system/environment.js";
import { VENDORS, type Vendor, type VendorName } from "./vendors.js";

/** A value from the environment, with the variable to name when it turns out to be wrong. */
export interface Variable {
  name: string;
  value: string;
}

/** Where a model is served, and the key that opens it. */
export interface Endpoint {
  vendor: VendorName;
  model: string;
  baseUrl: string;
  /** The variable that gave the base URL, or null for the vendor's default. */
  urlVariable: string | null;
  key: Variable | null;
  proxy?: HttpProxy;
  /** The context length that the user wants from Ollama. */
  contextTokens?: number;
}

interface HttpProxy {
  variable: string;
  /** It may hold a password. */
  url: string;
  /** The hosts that are reached directly, as `NO_PROXY` lists them. */
  exceptions: string;
}

export const PROXY_VARIABLES = {
  https: ["https_proxy", "HTTPS_PROXY"],
  http: ["http_proxy", "HTTP_PROXY"],
  exceptions: ["no_proxy", "NO_PROXY"],
};

const THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const OLLAMA_PORT = 11434;

/** The first of these variables that is set and not blank. */
export function firstSet(env: Environment, names: readonly string[]): Variable | null {
  for (const name of names) {
    const value = env[name]?.trim();
    if (value) return { name, value };
  }
  return null;
}

export function resolveEndpoint(vendor: VendorName, model: string, env: Environment): Endpoint {
  const { keyVariables, needsKey, urlVariables, defaultUrl, version }: Vendor = VENDORS[vendor];
  const missing = (name: string, hint: string) =>
    new RegraftError("missing_key", `${vendor}:${model} needs ${name}, which is not set.`, {
      hint,
    });

  const key = firstSet(env, keyVariables);
  if (key === null && needsKey) {
    const names = keyVariables.join(" or ");
    throw missing(keyVariables[0], `Export your key as ${names}, or pass another --actor.`);
  }
  if (key !== null && /[^ -~]/.test(key.value)) {
    throw new ValueError(`${key.name} holds a character that no API key has.`, {
      hint: "Copy the key again, with no line break or typographic quote in it.",
    });
  }

  const url = firstSet(env, urlVariables);
  const baseUrl = url === null ? defaultUrl : parseBaseUrl(url, version);
  if (baseUrl === null) {
    const [name] = urlVariables;
    throw missing(name, `Export the server's address, such as ${name}=http://localhost:8000/v1.`);
  }
  const proxy = proxyFor(new URL(baseUrl), env);
  const contextTokens = vendor === "ollama" ? ollamaContext(env) : undefined;
  return { vendor, model, baseUrl, urlVariable: url?.name ?? null, key, proxy, contextTokens };
}

function proxyFor({ protocol, hostname }: URL, env: Environment): HttpProxy | undefined {
  const isPlain = protocol === "http:";
  const given = firstSet(env, PROXY_VARIABLES[isPlain ? "http" : "https"]);
  if (given === null || (isPlain && THIS_MACHINE.test(hostname))) return undefined;
  const url = given.value.includes("://") ? given.value : `http://${given.value}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new ValueError(`${given.name} is not the address of an HTTP proxy.`, {
      hint: "Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, or unset it.",
    });
  }
  const exceptions = firstSet(env, PROXY_VARIABLES.exceptions)?.value ?? "";
  return { variable: given.name, url, exceptions };
}

function ollamaContext(env: Environment): number | undefined {
  const given = firstSet(env, ["OLLAMA_CONTEXT_LENGTH"]);
  if (given === null) return undefined;
  // To Ollama, 0 means that none was chosen.
  if (/^\d{1,9}$/.test(given.value)) return Number(given.value) || undefined;
  throw new ValueError(`${given.name} must be a whole number of tokens.`, {
    hint: "Correct the variable, or unset it.",
  });
}

function parseBaseUrl({ name, value }: Variable, version: string | null): string {
  const text = name === "OLLAMA_HOST" ? ollamaUrl(value) : value;
  const url = URL.canParse(text) ? new URL(text) : null;
  if (
    url === null ||
    !/^https?:$/.test(url.protocol) ||
    url.username ||
    url.password ||
    url.search
  ) {
    // The value is left out of the message, since it may hold a password.
    throw new ValueError(`${name} is not a base URL.`, {
      hint: "It must start with http:// or https://, and hold no user name, password or query.",
    });
  }
  const base = url.origin + url.pathname.replace(/\/+$/, "");
  const versioned = /\/v\d+((alpha|beta)\d*)?\/*$/.test(url.pathname);
  return version === null || versioned ? base : `${base}/${version}`;
}

/** Ollama also takes `host`, `host:port` and `:port`. */
function ollamaUrl(host: string): string {
  if (host.includes("://")) return host;
  const named = host.replace(/^:(?=\d)/, "127.0.0.1:");
  return /:\d+(\/|$)/.test(named) ? `http://${named}` : `http://${named}:${OLLAMA_PORT}`;
}
