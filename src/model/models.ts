/** Turns a MODELS list and the environment into models that can be called. */
import { UserError } from "../trace/errors.ts";
import type { Model, Service } from "./providers/provider.ts";
import { PROVIDERS, providerOf } from "./providers/table.ts";

export type { Model };

type Env = NodeJS.ProcessEnv;

/** The providers that are asked when no model is named, in order. */
export const DEFAULT_PROVIDERS: (Service & { name: string })[] = [...PROVIDERS].flatMap(([name, { service, idOf }]) =>
  service && idOf(undefined) ? [{ name, ...service }] : [],
);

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

export function providersWithKeys(env: Env = process.env): string[] {
  return DEFAULT_PROVIDERS.filter((service) => keyOf(service, env)).map(({ name }) => name);
}

function parseModel(entry: string, env: Env): Model {
  // An id may hold colons of its own, as Ollama's do.
  const [prefix = "", ...rest] = entry.split(":");
  const provider = prefix.toLowerCase();
  const known = PROVIDERS.get(provider);
  if (!known) throw unknownModelError(entry);
  const id = known.idOf(rest.join(":").trim() || undefined);
  if (!id) throw new UserError(`"${entry}" names no model.`, `Add the model's id, as in ${provider}:ID.`);
  const { service } = known;
  const key = service && keyOf(service, env);
  return {
    provider,
    id,
    name: service ? `${provider}:${id}` : id,
    readsImages: known.readsImages(id),
    baseUrl: service ? baseUrlOf(service, env) : "",
    key: () => key,
  };
}

function keyOf({ keyVariables }: Service, env: Env): string | undefined {
  return keyVariables.map((name) => env[name]?.trim()).find(Boolean);
}

function baseUrlOf({ urlVariable, url, addedPath }: Service, env: Env): string {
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
  const { service } = providerOf(model);
  if (!service) return;
  const { keyVariables, keyPage, urlVariable, url, canBeSelfHosted } = service;
  const [variable] = keyVariables;
  const key = model.key();
  if (key !== undefined && /[^!-~]/.test(key)) {
    throw new UserError(`${variable} holds a space or another character that no key has.`, "Copy the key again.");
  }
  if (key !== undefined || (canBeSelfHosted && model.baseUrl !== url)) return;
  const otherwise = canBeSelfHosted ? `set ${urlVariable} to your own server` : "use --model offline";
  throw new UserError(
    `${model.name} needs a key, and ${keyVariables.join(" or ")} is not set.`,
    `Get one at ${keyPage} and put ${variable}=… in .env, or ${otherwise}.`,
  );
}

function noKeyError(): UserError {
  const variables = DEFAULT_PROVIDERS.map(({ keyVariables }) => keyVariables[0]);
  const pages = DEFAULT_PROVIDERS.map(({ keyPage }) => keyPage);
  return new UserError(
    `No model was named, and neither ${variables.join(" nor ")} is set.`,
    `Get a key at ${pages.join(" or ")} and put it in .env, or use --model offline, a rule-based stand-in.`,
  );
}

function unknownModelError(entry: string): UserError {
  const forms = [...PROVIDERS].map(([name, { service, idOf }]) => {
    if (!service) return `${name}[:VARIANT]`;
    return idOf(undefined) ? `${name}[:ID]` : `${name}:ID`;
  });
  const list = `comma list of ${forms.join(", ")}.`;
  // What has a version in it is a model's id with its provider left out.
  const meant = `${/^(?:models\/)?gemini-/.test(entry) ? "gemini" : "openai"}:${entry}`;
  return new UserError(
    `Unknown model "${entry}".`,
    /\d/.test(entry) ? `Did you mean ${meant}? Give a ${list}` : `Give a ${list}`,
  );
}
