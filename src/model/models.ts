/** Turns a MODELS list and the environment into models that can be called. */
import { UserError } from "../trace/errors.ts";
import { OFFLINE_VARIANTS } from "./offline.ts";
import { DEFAULT_MODELS, defaultModel, isRemote, PROVIDERS, type RemoteProvider } from "./providers.ts";

export type RemoteModel = {
  provider: RemoteProvider;
  id: string;
  /** As a MODELS list spells it: `groq:openai/gpt-oss-120b`. */
  name: string;
  baseUrl: string;
  /** A function, so that a model can be printed or sent as JSON without its key. */
  key(): string | undefined;
};

/** The rule-based stand-in. Its `id` and `name` are both `offline` or `offline:VARIANT`. */
export type OfflineModel = { provider: "offline"; id: string; name: string; variant?: string };

export type Model = RemoteModel | OfflineModel;

type Env = NodeJS.ProcessEnv;

const FORMS = "gemini[:ID], groq[:ID], openai:ID or offline[:VARIANT]";

/** Without `spec`, the providers whose keys are set. Throws a `UserError` for a model that could not be called. */
export function resolveModels(spec: string | undefined, env: Env = process.env): Model[] {
  const models = parseModels(spec, env);
  for (const model of models) requireKey(model);
  return models;
}

/** As `resolveModels`, but a named model needs no key yet: for showing what would be sent. */
export function parseModels(spec: string | undefined, env: Env = process.env): Model[] {
  const entries = spec?.split(",").map((entry) => entry.trim()) ?? providersWithKeys(env);
  const models = entries.filter(Boolean).map((entry) => parseModel(entry, env));
  if (models.length === 0) throw spec === undefined ? noKeyError() : unknownModelError(spec);
  return [...new Map(models.map((model) => [model.name, model])).values()];
}

/** Of Gemini and Groq, in the order of the default chain. */
export function providersWithKeys(env: Env = process.env): RemoteProvider[] {
  return Object.keys(DEFAULT_MODELS)
    .filter(isRemote)
    .filter((provider) => keyOf(provider, env));
}

function parseModel(entry: string, env: Env): Model {
  // An id may hold colons of its own, as Ollama's do.
  const [prefix = "", ...rest] = entry.split(":");
  const provider = prefix.toLowerCase();
  const given = rest.join(":").trim() || undefined;
  if (provider === "offline") return offlineModel(given);
  if (!isRemote(provider)) throw unknownModelError(entry);
  const id = (provider === "gemini" ? given?.replace(/^models\//, "") : given) ?? defaultModel(provider);
  if (!id) throw new UserError(`"${entry}" names no model.`, `Add the model's id, as in ${provider}:ID.`);
  const key = keyOf(provider, env);
  return { provider, id, name: `${provider}:${id}`, baseUrl: baseUrlOf(provider, env), key: () => key };
}

function offlineModel(variant: string | undefined): OfflineModel {
  const variants: readonly string[] = OFFLINE_VARIANTS;
  if (variant !== undefined && !variants.includes(variant)) {
    const known = variants.map((name) => `offline:${name}`).join(", ");
    throw new UserError(`The offline stand-in has no variant "${variant}".`, `Use one of: offline, ${known}.`);
  }
  const name = variant ? `offline:${variant}` : "offline";
  return { provider: "offline", id: name, name, variant };
}

function keyOf(provider: RemoteProvider, env: Env): string | undefined {
  return PROVIDERS[provider].keyVariables.map((name) => env[name]?.trim()).find(Boolean);
}

function baseUrlOf(provider: RemoteProvider, env: Env): string {
  const { urlVariable, url, addedPath } = PROVIDERS[provider];
  const given = (env[urlVariable]?.trim() || url).replace(/\/+$/, "");
  if (!/^https?:\/\//i.test(given) || !URL.canParse(given) || new URL(given).username) {
    throw new UserError(
      `${urlVariable} is not a plain http or https address.`,
      `Set it to one such as ${url}, with no user name, or unset it.`,
    );
  }
  return addedPath ? given.replace(addedPath, "") : given;
}

export function requireKey(model: Model): void {
  if (model.provider === "offline") return;
  const { keyVariables, keyPage, urlVariable, url } = PROVIDERS[model.provider];
  const [variable] = keyVariables;
  const key = model.key();
  if (key !== undefined && /[^!-~]/.test(key)) {
    throw new UserError(`${variable} holds a space or another character that no key has.`, "Copy the key again.");
  }
  // A server of one's own, such as Ollama, needs none.
  if (key !== undefined || (model.provider === "openai" && model.baseUrl !== url)) return;
  const otherwise = model.provider === "openai" ? `set ${urlVariable} to your own server` : "use --model offline";
  throw new UserError(
    `${model.name} needs a key, and ${keyVariables.join(" or ")} is not set.`,
    `Get one at ${keyPage} and put ${variable}=… in .env, or ${otherwise}.`,
  );
}

function noKeyError(): UserError {
  const { gemini, groq } = PROVIDERS;
  return new UserError(
    "No model was named, and neither GEMINI_API_KEY nor GROQ_API_KEY is set.",
    `Get a key at ${gemini.keyPage} or ${groq.keyPage} and put it in .env, or use --model offline, a rule-based stand-in.`,
  );
}

function unknownModelError(entry: string): UserError {
  const hint = /^gemini-/.test(entry) ? `Write it as gemini:${entry}.` : `Give a comma list of ${FORMS}.`;
  return new UserError(`Unknown model "${entry}".`, hint);
}
