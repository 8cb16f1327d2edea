import { expect, test } from "vitest";
import { labelOf } from "../../src/model/label.ts";
import { resolveModels } from "../../src/model/models.ts";

const names = (spec: string | undefined, env = {}) => resolveModels(spec, env).map(({ name }) => name);

test("the default chain is whichever keys are set", () => {
  expect(names(undefined, { GROQ_API_KEY: "k", GOOGLE_API_KEY: "k" })).toEqual([
    "gemini:gemini-3.8-flash",
    "groq:openai/gpt-oss-120b",
  ]);
  expect(names(undefined, { GROQ_API_KEY: "k", GEMINI_API_KEY: " " })).toEqual(["groq:openai/gpt-oss-120b"]);
});

test("a list may have spaces, repeats and ids with colons, and one's own server needs no key", () => {
  const env = { OPENAI_BASE_URL: "http://127.0.0.1:11434/v1" };
  expect(names("openai:qwen3:8b, offline,offline,", env)).toEqual(["openai:qwen3:8b", "offline"]);
});

test("a base URL may include the path that the SDK adds", () => {
  const env = { GROQ_API_KEY: "k", GROQ_BASE_URL: "http://127.0.0.1:1/openai/v1/" };
  expect(resolveModels("groq", env)).toMatchObject([{ baseUrl: "http://127.0.0.1:1" }]);
});

test("a model can be printed without its key, and the stand-in is called one", () => {
  expect(JSON.stringify(resolveModels("groq", { GROQ_API_KEY: "a-secret" }))).not.toContain("a-secret");
  expect(["offline:hasty", "openai:offline"].map(labelOf)).toEqual(["offline:hasty (stand-in)", "openai:offline"]);
});

test.each([
  [undefined, {}, /neither GEMINI_API_KEY nor GROQ_API_KEY/, /--model offline/],
  ["offline,groq", {}, /GROQ_API_KEY is not set/, /console\.groq\.com/],
  ["openai:gpt-5", {}, /OPENAI_API_KEY/, /OPENAI_BASE_URL/],
  ["openai", {}, /names no model/, /openai:ID/],
  ["claude", {}, /Unknown model "claude"/, /gemini\[:ID\]/],
  ["gemini-3.8-flash", {}, /Unknown model/, /gemini:gemini-3.8-flash/],
  ["gpt-4o", {}, /Unknown model/, /openai:gpt-4o/],
  ["offline:wise", {}, /no variant "wise"/, /offline:hasty/],
  ["", {}, /Unknown model/, /comma list/],
  ["groq", { GROQ_API_KEY: "k", GROQ_BASE_URL: "localhost:80" }, /GROQ_BASE_URL is not/, /https:/],
  ["groq", { GROQ_API_KEY: "“key”" }, /GROQ_API_KEY holds/, /Copy/],
])("%s with %j is refused with the cause and the cure", (spec, env, cause, cure) => {
  const expected = { name: "UserError", message: expect.stringMatching(cause), cure: expect.stringMatching(cure) };
  expect(() => resolveModels(spec, env)).toThrow(expect.objectContaining(expected));
});
