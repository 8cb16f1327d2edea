import { expect, test } from "vitest";
import { findRoute, routesFrom, upstreamTarget, variablesFor } from "../../src/record/routes.ts";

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

test("a provider's unset variable follows the one that is set, and two that are set stay apart", () => {
  const chat = "/chat/completions";
  expect(destination({ GROQ_BASE_URL: "http://a.test" }, "GROQ_API_BASE", chat)).toBe(`http://a.test/openai/v1${chat}`);
  expect(destination({ OPENAI_API_BASE: "http://a.test/x" }, "OPENAI_BASE_URL", chat)).toBe(`http://a.test/x${chat}`);
  const both = { OPENAI_BASE_URL: "http://a.test/v1", OPENAI_API_BASE: "http://b.test/v1" };
  expect(destination(both, "OPENAI_API_BASE", chat)).toBe(`http://b.test/v1${chat}`);
});

test("a base URL that is no address is named, and an empty one counts as unset", () => {
  expect(() => routesFrom({ GROQ_BASE_URL: "localhost:8080" })).toThrow(/GROQ_BASE_URL is not an http/);
  expect(destination({ GROQ_BASE_URL: "" }, "GROQ_API_BASE", "/models")).toBe(`${GROQ}/models`);
});
