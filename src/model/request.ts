import type { Input } from "../trace/message.ts";
import { type ChatTarget, toChat } from "../wire/to-chat.ts";
import { toGemini } from "../wire/to-gemini.ts";
import type { Translation } from "../wire/translation.ts";
import type { Model, RemoteModel } from "./models.ts";
import { PROVIDERS } from "./providers.ts";

const GROQ_READS_IMAGES = /qwen3\.[5-9]|llama-4|vision/;
const GROQ_MOST_IMAGES = 3;

/** The body that a model is sent for an input. The stand-in reads the input as it is. */
export function requestFor(model: Model, input: Input): Translation {
  if (model.provider === "offline") return { body: input, notes: [], restore: (reply) => reply };
  return model.provider === "gemini" ? toGemini(input) : toChat(input, chatTarget(model));
}

function chatTarget({ provider, id, baseUrl }: RemoteModel): ChatTarget {
  if (provider === "groq") {
    const images = GROQ_READS_IMAGES.test(id) ? GROQ_MOST_IMAGES : 0;
    return { model: id, images, capField: "max_completion_tokens", validatesCalls: true };
  }
  // OpenAI's newer models refuse the older field, which is the only one that Ollama documents.
  const capField = baseUrl === PROVIDERS.openai.url ? "max_completion_tokens" : "max_tokens";
  return { model: id, images: /gpt-oss/.test(id) ? 0 : Infinity, capField, validatesCalls: false };
}
