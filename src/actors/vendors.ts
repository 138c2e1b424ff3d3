/** A kind of model server, named by what stands before the colon in an actor's spec. */
export interface Vendor {
  /** Variables that may hold the key. The first that is set wins. */
  keyVariables: readonly [string, ...string[]];
  needsKey: boolean;
  /** Variables that may hold the base URL. The first that is set wins. */
  urlVariables: readonly [string, ...string[]];
  defaultUrl: string | null;
  /** Added to a base URL that names no version, as the vendor's own client would add it. */
  version: string | null;
  exampleModel: string;
}

export const VENDORS = {
  anthropic: {
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    needsKey: true,
    urlVariables: ["ANTHROPIC_BASE_URL"],
    defaultUrl: "https://api.anthropic.com/v1",
    version: "v1",
    exampleModel: "claude-sonnet-5-5",
  },
  openai: {
    keyVariables: ["OPENAI_API_KEY"],
    needsKey: true,
    urlVariables: ["OPENAI_BASE_URL"],
    defaultUrl: "https://api.openai.com/v1",
    version: null,
    exampleModel: "gpt-5.5",
  },
  google: {
    keyVariables: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"],
    needsKey: true,
    urlVariables: ["GOOGLE_GEMINI_BASE_URL"],
    defaultUrl: "https://generativelanguage.googleapis.com/v1beta",
    version: "v1beta",
    exampleModel: "gemini-3.5-flash",
  },
  openrouter: {
    keyVariables: ["OPENROUTER_API_KEY"],
    needsKey: true,
    urlVariables: ["OPENROUTER_BASE_URL"],
    defaultUrl: "https://openrouter.ai/api/v1",
    version: null,
    exampleModel: "anthropic/claude-sonnet-5.5",
  },
  deepseek: {
    keyVariables: ["DEEPSEEK_API_KEY"],
    needsKey: true,
    urlVariables: ["DEEPSEEK_BASE_URL"],
    defaultUrl: "https://api.deepseek.com",
    version: null,
    exampleModel: "deepseek-flash",
  },
  ollama: {
    keyVariables: ["REGRAFT_API_KEY"],
    needsKey: false,
    urlVariables: ["REGRAFT_BASE_URL", "OLLAMA_HOST"],
    defaultUrl: "http://127.0.0.1:11434/v1",
    version: "v1",
    exampleModel: "qwen3-coder:30b",
  },
  "openai-compatible": {
    keyVariables: ["REGRAFT_API_KEY"],
    needsKey: false,
    urlVariables: ["REGRAFT_BASE_URL"],
    defaultUrl: null,
    version: null,
    exampleModel: "qwen3-coder",
  },
} as const satisfies Record<string, Vendor>;

export type VendorName = keyof typeof VENDORS;

export const VENDOR_NAMES = Object.keys(VENDORS) as readonly VendorName[];

export function isVendorName(name: string): name is VendorName {
  return Object.hasOwn(VENDORS, name);
}
