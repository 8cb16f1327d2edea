/** Groq, through `groq-sdk`. */
import type Groq from "groq-sdk";
import type { ChatCompletionCreateParamsNonStreaming } from "groq-sdk/resources/chat/completions";
import { decodeReply } from "../../wire/decode.ts";
import { toChat } from "../../wire/to-chat.ts";
import { type Model, type Provider, Refusal } from "./provider.ts";

const MOST_IMAGES = 3;
const HIGHEST_CAP = 65_536;
// The caller's signal is the deadline. The SDK's own cannot be turned off, so it is put out of reach.
const SDK_TIMEOUT_MS = 3_600_000;

export const groq: Provider = {
  service: {
    keyVariables: ["GROQ_API_KEY"],
    keyPage: "https://console.groq.com/keys",
    urlVariable: "GROQ_BASE_URL",
    url: "https://api.groq.com",
    addedPath: /\/openai\/v1$/,
  },
  idOf: (given = "openai/gpt-oss-120b") => given,
  readsImages: (id) => /qwen3\.[5-9]|llama-4|vision/.test(id),

  translate({ id, readsImages }, input) {
    const images = readsImages ? MOST_IMAGES : 0;
    return toChat(input, {
      model: id,
      images,
      capField: "max_completion_tokens",
      highestCap: HIGHEST_CAP,
      validatesCalls: true,
    });
  },

  async send(model, body, signal) {
    const request = body as unknown as ChatCompletionCreateParamsNonStreaming;
    const completion = await withClient(model, ({ chat }) => chat.completions.create(request, { signal }));
    return decodeReply(completion, { dialect: "chat" });
  },

  async list(model, signal) {
    const { data } = await withClient(model, ({ models }) => models.list({ signal }));
    return data.map(({ id }) => id);
  },
};

async function withClient<T>({ key, baseUrl }: Model, call: (client: Groq) => Promise<T>): Promise<T> {
  const { Groq, APIError } = await import("groq-sdk");
  const client = new Groq({
    apiKey: key(),
    baseURL: baseUrl,
    maxRetries: 0,
    timeout: SDK_TIMEOUT_MS,
    logLevel: "off",
    fetchOptions: { redirect: "manual" },
  });
  try {
    const result = await call(client);
    // The SDK hands over as text a body that is not labelled as JSON, such as a web page.
    return typeof result === "string" ? JSON.parse(result) : result;
  } catch (error) {
    if (!(error instanceof APIError) || error.status === undefined) throw error;
    throw Refusal.of(error.status, error.error ?? error.message, error.headers?.get("retry-after"));
  }
}
