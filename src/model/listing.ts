/** Checks a key, an address and a model id against the provider's list of models, which costs no quota. */
import { explainFailure } from "./failure.ts";
import { type Model, Refusal } from "./providers/provider.ts";
import { providerOf } from "./providers/table.ts";
import { withinLimits } from "./sample.ts";

export type ModelCheck = { ok: boolean; message: string; cure?: string };

const TIMEOUT_MS = 10_000;
const MOST_SUGGESTED = 12;

export async function checkModel(model: Model): Promise<ModelCheck> {
  const { provider, id, name } = model;
  const { service, list } = providerOf(model);
  const ids = await withinLimits(model, { timeoutMs: TIMEOUT_MS }, (signal) => list(model, signal));
  if (ids instanceof Refusal) {
    const { message = ids.message, cure } =
      explainFailure({ provider, model: id, error: ids.error, attempts: [] }) ?? {};
    return { ok: false, message, cure };
  }
  // Ollama lists `llama3:latest`, and answers to `llama3`.
  if (ids.includes(id) || ids.includes(`${id}:latest`)) {
    return { ok: true, message: `${name} is ${service ? "available" : "a stand-in, and needs nothing"}.` };
  }
  return {
    ok: false,
    message: `${name} is not among the provider's models.`,
    cure: `Use --model ${provider}:ID with one of: ${ids.slice(0, MOST_SUGGESTED).join(", ") || "(none listed)"}.`,
  };
}
