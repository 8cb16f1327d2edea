/** Where each provider is, and how a user points at it. */

export type RemoteProvider = "gemini" | "groq" | "openai";

type Facts = {
  /** The first that is set holds the key. */
  keyVariables: [string, ...string[]];
  keyPage: string;
  urlVariable: string;
  url: string;
  /** What the SDK adds to the base URL itself, and users often include as well. */
  addedPath?: RegExp;
};

export const PROVIDERS: Record<RemoteProvider, Facts> = {
  gemini: {
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    keyPage: "https://aistudio.google.com/apikey",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    url: "https://generativelanguage.googleapis.com",
    addedPath: /\/v1(?:beta)?$/,
  },
  groq: {
    keyVariables: ["GROQ_API_KEY"],
    keyPage: "https://console.groq.com/keys",
    urlVariable: "GROQ_BASE_URL",
    url: "https://api.groq.com",
    addedPath: /\/openai\/v1$/,
  },
  openai: {
    keyVariables: ["OPENAI_API_KEY"],
    keyPage: "https://platform.openai.com/api-keys",
    urlVariable: "OPENAI_BASE_URL",
    url: "https://api.openai.com/v1",
  },
};

/** In the order of the default fallback chain. */
export const DEFAULT_MODELS = { gemini: "gemini-3.8-flash", groq: "openai/gpt-oss-120b" } as const;

export function isRemote(provider: string | undefined): provider is RemoteProvider {
  return provider !== undefined && Object.hasOwn(PROVIDERS, provider);
}

export function defaultModel(provider: RemoteProvider): string | undefined {
  return provider === "openai" ? undefined : DEFAULT_MODELS[provider];
}
