/** Recording must not change where a request goes. These are the cases in which a variable of ours would. */
import { existsSync, statSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { dirname, join, resolve } from "node:path";
import { parse } from "dotenv";
import { readUserText } from "../trace/files.ts";
import type { Route } from "./routes.ts";

export type Surroundings = {
  /** The shell's variables and those of our `.env`. */
  env: NodeJS.ProcessEnv;
  /** What the agent would start with. */
  shellEnv: NodeJS.ProcessEnv;
  /** The agent's script, near which it may keep settings. */
  script?: string;
  /** Other files from which the agent takes the variables that are unset. */
  envFiles?: string[];
};

/** The routes whose variables are safe to set, and why the others are not. */
export function withoutDetours(routes: Route[], around: Surroundings): { routes: Route[]; warnings: string[] } {
  const files = settingsIn([...filesNear(around.script), ...(around.envFiles ?? [])]);
  const warnings = new Set<string>();
  const safe = routes.filter((route) => {
    const siblings = routes.filter(({ provider }) => provider === route.provider);
    const isTheAgents = siblings.some(({ variable = "" }) => around.shellEnv[variable]);
    const reason =
      signedForItsHost(route, around.env) ??
      (isTheAgents ? undefined : (shadowing(siblings, files) ?? misleadingAzure(route, around.env, files)));
    if (reason) warnings.add(reason);
    return reason === undefined;
  });
  return { routes: safe, warnings: [...warnings] };
}

type SettingsFile = { path: string; settings: Record<string, string> };

/** Python's `dotenv` looks from the script's folder upwards. The working folder's `.env` is one that we read too. */
function filesNear(script = "script"): string[] {
  const nearest = upwards(dirname(script), ".env").find(isFile);
  return [resolve(".env.local"), ...(nearest && nearest !== resolve(".env") ? [nearest] : [])];
}

/** The paths that `name` would have in a folder and in each one above it. */
export function upwards(folder: string, name: string): string[] {
  const here = resolve(folder);
  return [join(here, name), ...(here === dirname(here) ? [] : upwards(dirname(here), name))];
}

/** A virtual environment is often named `.env` too. */
function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function settingsIn(paths: string[]): SettingsFile[] {
  return paths.filter(isFile).map((path) => ({ path, settings: parse(readUserText(path, "the settings in")) }));
}

/** A variable that is set wins over a file's, so ours would hide the server that the file names. */
function shadowing(routes: Route[], files: SettingsFile[]): string | undefined {
  for (const { path, settings } of files) {
    const named = routes.find(({ variable = "" }) => settings[variable]);
    if (named) return `${path} sets ${named.variable}, so those calls are not recorded. To record them, export it.`;
  }
  return undefined;
}

/** Azure's clients prefer OpenAI's variables to their own, or refuse to start. An empty reason is none worth saying. */
function misleadingAzure({ provider }: Route, env: NodeJS.ProcessEnv, files: SettingsFile[]): string | undefined {
  const all = Object.assign({}, ...files.map(({ settings }) => settings), env) as NodeJS.ProcessEnv;
  const usesAzure = Object.keys(all).some((name) => /^(?:AZURE_OPENAI_|OPENAI_API_VERSION$)/.test(name) && all[name]);
  if (provider !== "openai" || !usesAzure) return undefined;
  if (!all.OPENAI_API_KEY) return "";
  return (
    "Calls to OpenAI itself are not recorded, since Azure is set up and its clients would follow OPENAI_BASE_URL. " +
    "If the agent does not use Azure, export OPENAI_BASE_URL=https://api.openai.com/v1."
  );
}

function signedForItsHost({ provider, upstream }: Route, env: NodeJS.ProcessEnv): string | undefined {
  if (provider !== "bedrock" || env.AWS_BEARER_TOKEN_BEDROCK || !/\.(?:amazonaws\.com|aws)$/.test(upstream.hostname)) {
    return undefined;
  }
  return "Bedrock is recorded only with AWS_BEARER_TOKEN_BEDROCK: a signed request is valid for one address alone.";
}

const KEY_OWNERS: [start: string, owner: string][] = [
  ["sk-ant-", "anthropic"],
  ["sk-proj-", "openai"],
  ["sk-or-", "openrouter"],
  ["gsk_", "groq"],
  ["AIza", "gemini"],
  ["xai-", "xai"],
];

/** Why a request must not go to a public service that nobody named: it shows that it was meant for another. */
export function strayReason({ isAssumed, provider, variable }: Route, request: IncomingMessage): string | undefined {
  if (!isAssumed) return undefined;
  const { headers, url = "" } = request;
  if (headers["api-key"] !== undefined || /[?&]api-version=/.test(url)) {
    return `it is from an Azure client, which followed ${variable}. Export AZURE_OPENAI_ENDPOINT.`;
  }
  const key = String(headers["x-api-key"] ?? headers.authorization).replace(/^Bearer /i, "");
  const owner = KEY_OWNERS.find(([start]) => key.startsWith(start))?.[1] ?? provider;
  return owner === provider
    ? undefined
    : `its key is not one of ${provider}'s. Export ${variable} with its server's address.`;
}
