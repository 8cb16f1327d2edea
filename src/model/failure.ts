/** Says what a failed call means for the run, and what the user can do about it. */
import type { Attempt, CallError } from "../trace/events.ts";
import { excerpt } from "../trace/text.ts";
import type { Call, CallStatus } from "./chain.ts";
import { labelOf } from "./label.ts";
import { PROVIDERS } from "./providers/table.ts";

export type Failure = {
  /**
   * `setup`: a bad key, an unknown or retired model, or a wrong address; only the user can mend it.
   * `malformed`: the model is up but made no usable call, and can be told so. `outage`: anything else.
   */
  type: "setup" | "malformed" | "outage" | "cancelled";
  message: string;
  cure?: string;
};

type Failed = Pick<Attempt, "provider" | "model"> & { error: CallError };

const SETUP_KINDS = ["auth", "model", "unreachable"];
const MALFORMED_KINDS = ["malformed", "empty", "truncated"];

/** Undefined for a call that was answered. */
export function explainFailure({ provider = "", model = "", error, attempts }: Call): Failure | undefined {
  if (!error) return undefined;
  if (error.kind === "cancelled") return { type: "cancelled", message: error.message };
  if (MALFORMED_KINDS.includes(error.kind)) return { type: "malformed", message: error.message };

  const lastOfEach = new Map<string, Failed>();
  for (const { error: met, ...made } of [...attempts, { provider, model, error }]) {
    if (met) lastOfEach.set(`${made.provider}:${made.model}`, { ...made, error: met });
  }
  const failures = [...lastOfEach.values()];
  const cures = new Set(failures.flatMap((failed) => cureFor(failed) ?? []));
  return {
    type: failures.some((failed) => SETUP_KINDS.includes(failed.error.kind)) ? "setup" : "outage",
    message: failures.map(describeFailed).join(" "),
    cure: [...cures].join(" ") || undefined,
  };
}

const WHAT_HAPPENED = new Map([
  ["auth", "refused the key"],
  ["model", "is unknown or retired"],
  ["quota", "has spent its quota"],
  ["rate-limit", "is rate-limited"],
  ["too-large", "found the request too large"],
  ["cut-input", "read only part of the input"],
  ["request", "refused the request"],
]);

/** One failed attempt, as a sentence. */
export function describeFailed({ provider, model, error }: Failed): string {
  const status = error.status === undefined ? "" : ` (HTTP ${error.status})`;
  const detail = excerpt(error.message, 200).replace(/(?<![.…!?])$/, ".");
  return `${provider}:${model} ${WHAT_HAPPENED.get(error.kind) ?? "failed"}${status}: ${detail}`;
}

/** What a call is doing now, and why: `groq:x is rate-limited (HTTP 429): Slow down. Waiting 20 s for groq:x.` */
export function describeStatus({ model, attempt, isFallback, waitMs, after }: CallStatus): string {
  const cause = after?.error ? `${describeFailed({ ...after, error: after.error })} ` : "";
  if (waitMs !== undefined) return `${cause}Waiting ${Math.ceil(waitMs / 1000)} s for ${labelOf(model)}.`;
  if (attempt > 1) return `${cause}Asking ${labelOf(model)} again, attempt ${attempt}.`;
  return `${cause}${isFallback ? "Falling back to" : "Asking"} ${labelOf(model)}.`;
}

function cureFor({ provider, model, error }: Failed): string | undefined {
  const known = PROVIDERS.get(provider);
  if (!known?.service) return undefined;
  const { keyVariables, keyPage, urlVariable } = known.service;
  switch (error.kind) {
    case "auth":
      return `Check ${keyVariables[0]}, or get a new key at ${keyPage}.`;
    case "model": {
      const usual = known.idOf(undefined);
      if (!usual) return `Check the model's id, and that ${urlVariable} ends as the server expects, usually in /v1.`;
      if (usual !== model) return `Use a current model, such as --model ${provider}:${usual}.`;
      return `Name a current model with --model ${provider}:ID (\`turnscope doctor\` lists them), and check ${urlVariable}.`;
    }
    case "unreachable":
      return `Check ${urlVariable}, and that the server is running and can be reached.`;
    case "quota":
      return "Wait for the quota to reset, or use another model.";
    case "too-large":
      return "Use a model or a plan with a higher token limit.";
    case "cut-input":
      return "Raise the server's context window (num_ctx in Ollama), or use another model.";
    case "blocked":
    case "request":
      return "Try another model.";
    default:
      return "Try again later, or use another model.";
  }
}
