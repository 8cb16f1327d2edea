import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { strayReason, withoutDetours } from "../../src/record/detours.ts";
import { launcherFor } from "../../src/record/launchers.ts";
import { findRoute, routesFrom, upstreamTarget, variablesFor } from "../../src/record/routes.ts";
import { tempFolder } from "../support/folders.ts";

/** Where a request would go when a client appends `path` to what the proxy put in `variable`. Nothing is sent. */
function destination(env: Record<string, string>, variable: string, path: string) {
  const routes = routesFrom(env);
  const found = findRoute(routes, variablesFor("", routes)[variable] + path);
  return found && found.route.upstream.origin + upstreamTarget(found.route, found.rest);
}

const GEMINI = "https://generativelanguage.googleapis.com";
const GROQ = "https://api.groq.com/openai/v1";

test.each([
  ["GOOGLE_GEMINI_BASE_URL", "/v1beta/models/g:generateContent", `${GEMINI}/v1beta/models/g:generateContent`],
  ["GOOGLE_GEMINI_BASE_URL", "/v1/models/g:generateContent?alt=sse", `${GEMINI}/v1/models/g:generateContent?alt=sse`],
  ["GOOGLE_GEMINI_BASE_URL", "/upload/v1beta/files", `${GEMINI}/upload/v1beta/files`],
  ["GEMINI_API_BASE", "/models/g:generateContent", `${GEMINI}/v1beta/models/g:generateContent`],
  ["GROQ_BASE_URL", "/openai/v1/chat/completions", `${GROQ}/chat/completions`],
  ["GROQ_BASE_URL", "/chat/completions", `${GROQ}/chat/completions`],
  ["GROQ_API_BASE", "/audio/speech", `${GROQ}/audio/speech`],
  ["GROQ_API_BASE", "/openai/v1/chat/completions", `${GROQ}/chat/completions`],
  ["OPENAI_API_BASE", "/responses", "https://api.openai.com/v1/responses"],
  ["ANTHROPIC_BASE_URL", "/v1/messages?beta=true", "https://api.anthropic.com/v1/messages?beta=true"],
  ["ANTHROPIC_BASE_URL", "/messages", "https://api.anthropic.com/v1/messages"],
])("with nothing set, %s + %s is the provider's own address", (variable, path, expected) => {
  expect(destination({}, variable, path)).toBe(expected);
});

test.each([
  ["OPENAI_BASE_URL", "http://localhost:1/api/v1/", "/chat/completions", "/api/v1/chat/completions"],
  ["OPENAI_BASE_URL", "http://localhost:1", "/chat/completions", "/chat/completions"],
  ["OPENAI_BASE_URL", "http://localhost:1/d?api-version=2", "/models?limit=1", "/d/models?api-version=2&limit=1"],
  ["GROQ_API_BASE", "http://localhost:1", "/openai/v1/chat/completions", "/openai/v1/chat/completions"],
  ["ANTHROPIC_BASE_URL", "http://localhost:1/gateway", "/messages", "/gateway/messages"],
  ["ANTHROPIC_BASE_URL", "http://localhost:1/v1", "/v1/messages", "/v1/messages"],
])("%s=%s sends %s to %s", (variable, value, path, expected) => {
  expect(destination({ [variable]: value }, variable, path)).toBe(`http://localhost:1${expected}`);
});

test("a provider's second variable follows its official one only to this machine, and two that are set stay apart", () => {
  const chat = "/chat/completions";
  const local = "http://localhost:1";
  expect(destination({ GROQ_BASE_URL: local }, "GROQ_API_BASE", chat)).toBe(`${local}/openai/v1${chat}`);
  expect(variablesFor("", routesFrom({ GROQ_BASE_URL: "http://a.test" }))).not.toHaveProperty("GROQ_API_BASE");
  expect(variablesFor("", routesFrom({ OPENAI_API_BASE: "http://a.test/x" }))).not.toHaveProperty("OPENAI_BASE_URL");
  const both = { OPENAI_BASE_URL: "http://a.test/v1", OPENAI_API_BASE: "http://b.test/v1" };
  expect(destination(both, "OPENAI_API_BASE", chat)).toBe(`http://b.test/v1${chat}`);
});

test("a base URL that is no address is named, and an empty one counts as unset", () => {
  expect(() => routesFrom({ GROQ_BASE_URL: "localhost:8080" })).toThrow(/GROQ_BASE_URL is not an http/);
  expect(destination({ GROQ_BASE_URL: "" }, "GROQ_API_BASE", "/models")).toBe(`${GROQ}/models`);
});

function chosen(shellEnv: Record<string, string>, script?: string) {
  const { routes, warnings } = withoutDetours(routesFrom(shellEnv), { env: shellEnv, shellEnv, script });
  return { variables: routes.map(({ variable }) => variable), warnings };
}

test("where Azure is set up, OpenAI's variables are set only if the agent has them anyway", () => {
  const azure = { AZURE_OPENAI_ENDPOINT: "https://a.test" };
  expect(chosen(azure).variables.filter((name) => name?.includes("OPENAI"))).toEqual(["AZURE_OPENAI_ENDPOINT"]);
  expect(chosen(azure).warnings).toEqual([]);
  expect(chosen({ ...azure, OPENAI_API_KEY: "k" }).warnings).toEqual([expect.stringContaining("not recorded")]);
  expect(chosen({ ...azure, OPENAI_BASE_URL: "https://b.test" }).variables).toContain("OPENAI_BASE_URL");
});

test("a server that is named in the .env beside the script is not hidden by our variable", () => {
  const folder = tempFolder();
  writeFileSync(join(folder, ".env"), "ANTHROPIC_BASE_URL=https://gateway.test");
  const { variables, warnings } = chosen({}, join(folder, "src", "agent.py"));
  expect(variables.join()).not.toContain("ANTHROPIC");
  expect(warnings).toEqual([expect.stringContaining("sets ANTHROPIC_BASE_URL")]);
});

test("Bedrock's own address is recorded only with a key that is not a signature", () => {
  const env = { AWS_ENDPOINT_URL_BEDROCK_RUNTIME: "https://bedrock-runtime.us-east-1.amazonaws.com" };
  expect(chosen(env).variables.join()).not.toContain("BEDROCK");
  expect(chosen({ ...env, AWS_BEARER_TOKEN_BEDROCK: "k" }).variables.join()).toContain("BEDROCK");
});

test.each([
  [{}, { "api-key": "k" }, /Azure/],
  [{}, { authorization: "Bearer sk-or-v1-abc" }, /not one of openai's/],
  [{}, { authorization: "Bearer sk-proj-abc" }, /^undefined$/],
  [{ OPENAI_BASE_URL: "http://a.test" }, { "api-key": "k" }, /^undefined$/],
])("with %j set, the reason to keep a request with %j from OpenAI's route is %s", (env, headers, reason) => {
  const route = findRoute(routesFrom(env), "/openai/v1/chat/completions")?.route;
  expect(String(strayReason(route, { headers, url: "/" }))).toMatch(reason);
});

test("Codex keeps the server of its settings or its sign-in, or is left alone", () => {
  const CODEX_HOME = tempFolder();
  const launch = (...words: string[]) => launcherFor(words, { CODEX_HOME }, routesFrom({}));
  const signedIn = { "chatgpt-account-id": "a" };
  expect(launch("npx", "-y", "@openai/codex@1")).toMatchObject({
    at: 2,
    route: { upstream: { host: "api.openai.com" } },
  });
  expect(launch("codex")?.route?.upstreamFor?.(signedIn)?.host).toBe("chatgpt.com");
  expect(launch("codex", "--profile", "work")).toEqual({ at: 0, warning: expect.stringContaining("not recorded") });

  writeFileSync(
    join(CODEX_HOME, "config.toml"),
    'model_provider = "own"\n[model_providers.own]\nbase_url = "http://a.test/v1"',
  );
  const own = launch("/bin/codex", "exec");
  expect([own?.route?.upstream.href, own?.route?.upstreamFor?.(signedIn)]).toEqual(["http://a.test/v1", undefined]);
  expect(own?.flags?.("URL")).toEqual(["-c", 'model_providers.own.base_url="URL"']);
});

test("Codex ignores OPENAI_BASE_URL, and its calls follow it only to this machine", () => {
  const launch = (OPENAI_BASE_URL: string) =>
    launcherFor(["codex", "profile this code"], { CODEX_HOME: tempFolder() }, routesFrom({ OPENAI_BASE_URL }));
  expect(launch("https://a.test/v1")?.route?.upstream.host).toBe("api.openai.com");
  expect(launch("http://localhost:1/v1")).toMatchObject({
    route: { upstream: { port: "1" } },
    warning: expect.any(String),
  });
});

test("a server that is named in Gemini CLI's own .env is not hidden by our variable", () => {
  const env = { GEMINI_CLI_HOME: tempFolder() };
  mkdirSync(join(env.GEMINI_CLI_HOME, ".gemini"));
  writeFileSync(join(env.GEMINI_CLI_HOME, ".gemini/.env"), "GOOGLE_GEMINI_BASE_URL=https://gateway.test");
  const envFiles = launcherFor(["gemini"], env, [])?.envFiles;
  const { routes, warnings } = withoutDetours(routesFrom(env), { env, shellEnv: env, envFiles });
  expect(routes.map(({ provider }) => provider)).not.toContain("gemini");
  expect(warnings).toEqual([expect.stringContaining("sets GOOGLE_GEMINI_BASE_URL")]);
});
