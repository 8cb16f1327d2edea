/** OpenAI, and any server that speaks its chat completions, over plain HTTP. */
import * as z from "zod";
import { decodeReply } from "../../wire/decode.ts";
import { toChat } from "../../wire/to-chat.ts";
import { fetchJson, type Model, type Provider } from "./provider.ts";

const OPENAI_URL = "https://api.openai.com/v1";

const Listing = z.object({ data: z.array(z.object({ id: z.string() })) }).catch({ data: [] });

export const openai: Provider = {
  service: {
    keyVariables: ["OPENAI_API_KEY"],
    keyPage: "https://platform.openai.com/api-keys",
    urlVariable: "OPENAI_BASE_URL",
    url: OPENAI_URL,
    canBeSelfHosted: true,
  },
  idOf: (given) => given,
  readsImages: (id) => !/gpt-oss/.test(id),

  translate({ id, baseUrl, readsImages }, input) {
    // OpenAI's reasoning models, behind a gateway too, refuse the older field, which is the only one that Ollama documents.
    const capField = baseUrl === OPENAI_URL || /^(?:o\d|gpt-[5-9])/.test(id) ? "max_completion_tokens" : "max_tokens";
    return toChat(input, { model: id, images: readsImages ? Infinity : 0, capField, validatesCalls: false });
  },

  async send(model, body, signal) {
    const headers = { ...keyHeader(model), "content-type": "application/json" };
    const request = { method: "POST", headers, body: JSON.stringify(body), signal };
    return decodeReply(await fetchJson(`${model.baseUrl}/chat/completions`, request), { dialect: "chat" });
  },

  async list(model, signal) {
    const { data } = Listing.parse(await fetchJson(`${model.baseUrl}/models`, { headers: keyHeader(model), signal }));
    return data.map(({ id }) => id);
  },
};

function keyHeader({ key }: Model): Record<string, string> {
  return key() === undefined ? {} : { authorization: `Bearer ${key()}` };
}
