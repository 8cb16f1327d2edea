/** Checks a key, an address and a model id against the provider's list of models, which costs no quota. */
import type { CallError } from "../trace/events.ts";
import { decodeError } from "../wire/errors.ts";
import { asObject, asObjects, asString, asText, parseJson } from "../wire/json.ts";
import { withinLimits, withoutKey } from "./attempt.ts";
import { explainFailure } from "./failure.ts";
import type { Model, RemoteModel } from "./models.ts";
import { requestListing } from "./transport.ts";

export type ModelCheck = { ok: boolean; message: string; cure?: string };

const TIMEOUT_MS = 10_000;
const MOST_PAGES = 10;
const MOST_SUGGESTED = 12;

export async function checkModel(model: Model): Promise<ModelCheck> {
  if (model.provider === "offline") return { ok: true, message: `${model.name} is a stand-in, and needs nothing.` };
  const ids = await listModels(model);
  if (!Array.isArray(ids)) {
    const call = { provider: model.provider, model: model.id, error: withoutKey(ids, model), attempts: [] };
    const { message = ids.message, cure } = explainFailure(call) ?? {};
    return { ok: false, message, cure };
  }
  // Ollama lists `llama3:latest`, and answers to `llama3`.
  if (ids.includes(model.id) || ids.includes(`${model.id}:latest`))
    return { ok: true, message: `${model.name} is available.` };
  return {
    ok: false,
    message: `${model.name} is not among the provider's models.`,
    cure: `Use --model ${model.provider}:ID with one of: ${ids.slice(0, MOST_SUGGESTED).join(", ") || "(none listed)"}.`,
  };
}

async function listModels(model: RemoteModel): Promise<string[] | CallError> {
  const ids: string[] = [];
  let pageToken: string | undefined;
  for (let page = 0; page < MOST_PAGES && (page === 0 || pageToken); page++) {
    const token = pageToken;
    const received = await withinLimits(model, { timeoutMs: TIMEOUT_MS }, (abort) =>
      requestListing(model, abort, token),
    );
    if ("kind" in received) return received;
    if (received.status >= 400) return decodeError(received.text, received.status);
    const body = asObject(parseJson(received.text));
    ids.push(...asObjects(body.models ?? body.data).map(({ id, name }) => asText(id ?? name).replace(/^models\//, "")));
    pageToken = asString(body.nextPageToken);
  }
  return ids;
}
