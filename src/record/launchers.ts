/** What a command-line agent needs besides the variables. It holds for that process alone: no setting is edited. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { messageOf, UserError } from "../trace/errors.ts";
import { readUserText } from "../trace/files.ts";
import { asObject, asString, type JsonObject } from "../wire/json.ts";
import { upwards } from "./detours.ts";
import { isLoopback } from "./gate.ts";
import { baseUrl, type Route } from "./routes.ts";

export type Launcher = {
  route?: Route;
  /** The flags that go first, given the route's address. */
  flags?(url: string): string[];
  env?: Record<string, string>;
  /** Where it looks for the variables that are unset. */
  envFiles?: string[];
  warning?: string;
};

type Context = { args: string[]; env: NodeJS.ProcessEnv; routes: Route[] };

const AGENTS: [command: RegExp, launcher: (context: Context) => Launcher][] = [
  [/(?:^|[/\\])codex(?:\.js|\.exe|\.cmd)?$|^@openai\/codex(?:@|$)/, codex],
  [/(?:^|[/\\])gemini(?:\.js|\.cmd)?$|^@google\/gemini-cli(?:@|$)/, geminiCli],
];

const RUNNER = /(?:^|[/\\])(?:npx|bunx|pnpx|node)$/;

/** `at` is the position of the agent's own name among the words, which may follow `npx` or the like. */
export function launcherFor(
  words: string[],
  env: NodeJS.ProcessEnv,
  routes: Route[],
): (Launcher & { at: number }) | undefined {
  const at = RUNNER.test(words[0] ?? "")
    ? words.findIndex((word, position) => position > 0 && !word.startsWith("-"))
    : 0;
  const [, launcher] = AGENTS.find(([command]) => command.test(words[at] ?? "")) ?? [];
  return launcher && { ...launcher({ args: words.slice(at + 1), env, routes }), at };
}

const OPENAI = new URL("https://api.openai.com/v1");
const CHATGPT = new URL("https://chatgpt.com/backend-api/codex");
const CHOOSES_SERVER =
  /^(?:-p|--profile|--oss|--ignore-user-config)\b|^(?:-c|--config=)?(?:model_provider|openai_base_url|profile)[\w.-]* ?=/;

/** Codex reads no variable. Its server is a setting, which a flag can override. */
function codex({ args, env, routes }: Context): Launcher {
  const unrecorded = (why: string): Launcher => ({ warning: `Codex is not recorded ${why}.` });
  if (args.some((arg) => CHOOSES_SERVER.test(arg))) {
    return unrecorded("when its flags choose a profile or a server. Set the server in its config.toml");
  }
  const config = readToml(join(env.CODEX_HOME ?? join(homedir(), ".codex"), "config.toml"));
  if (config.profile) return unrecorded("while its config.toml chooses a profile");

  const provider = asString(config.model_provider) ?? "openai";
  const isOwn = provider === "openai";
  const setting = isOwn ? "openai_base_url" : `model_providers.${provider}.base_url`;
  const address = isOwn ? config.openai_base_url : asObject(asObject(config.model_providers)[provider]).base_url;
  const named = baseUrl(setting, asString(address));
  const local = routes.find(({ variable, upstream }) => variable === "OPENAI_BASE_URL" && isLoopback(upstream.host));
  const upstream = named ?? (isOwn ? (local?.upstream ?? OPENAI) : undefined);
  if (!upstream) return unrecorded(`with the provider "${provider}", which has no base_url in its config.toml`);

  const route: Route = {
    provider,
    prefix: "/codex",
    version: "",
    suffix: "",
    upstream,
    upstreamFor: (headers) => (!named && headers["chatgpt-account-id"] ? CHATGPT : undefined),
  };
  const warning =
    upstream === local?.upstream
      ? `Codex's calls go to ${upstream}, from OPENAI_BASE_URL, which it would itself ignore.`
      : undefined;
  return { route, flags: (url) => ["-c", `${setting}="${url}"`], warning };
}

function readToml(path: string): JsonObject {
  if (!existsSync(path)) return {};
  const text = readUserText(path, "Codex's settings in");
  try {
    return parseToml(text);
  } catch (error) {
    const [reason] = messageOf(error).split("\n");
    throw new UserError(`Cannot tell Codex's server from ${path}: ${reason}.`, "Mend that file.");
  }
}

/** With a base URL and no saved way to sign in, Gemini CLI picks a way that it then refuses. */
function geminiCli({ env }: Context): Launcher {
  const home = env.GEMINI_CLI_HOME ?? homedir();
  const envFiles = [...upwards(".", ".gemini/.env"), join(home, ".gemini/.env"), join(home, ".env")];
  const path = join(home, ".gemini/settings.json");
  // The file may have comments, so it is not parsed.
  const [, saved] =
    /"selectedType"\s*:\s*"([\w-]+)"/.exec(existsSync(path) ? readUserText(path, "the settings in") : "") ?? [];
  const isChosen =
    saved !== undefined || env.GOOGLE_GENAI_USE_GCA === "true" || env.GOOGLE_GENAI_USE_VERTEXAI === "true";
  if (!isChosen) return { envFiles, env: { GEMINI_CLI_AUTH_OVERRIDE: "gemini-api-key" } };
  return saved === "gemini-api-key" || saved === "gateway"
    ? { envFiles }
    : { envFiles, warning: "Gemini CLI is recorded only when it signs in with an API key." };
}
