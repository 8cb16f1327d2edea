import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor, keysIn, REDACTED } from "../../src/trace/redact.ts";

const redact = createRedactor();
const tail = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j";
const PREFIXES = ["AIza", "AQ.", "gsk_", "sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "hf_", "xoxb-", "xai-"];

test("a key of a known shape is removed wherever it stands", () => {
  const before = fc.constantFrom("", " ", '"', "=", "\n", "\\n", "%3D", "KEY_", "키");
  fc.assert(
    fc.property(fc.string(), before, fc.constantFrom(...PREFIXES), fc.string(), (start, edge, prefix, end) => {
      expect(redact.text(`${start} ${edge}${prefix}${tail} ${end}`)).not.toContain(tail);
    }),
  );
});

test.each([
  `api_key=${tail}`,
  `{"apiKey": "${tail}"}`,
  `{\\"x-api-key\\":\\"${tail}\\"}`,
  `export AZURE_API_KEY='${tail}'`,
  `Authorization: Bearer ${tail}`,
  `https://example.test/v1?alt=sse&key=${tail}`,
  `postgres://app:${tail}@db.example.test/orders`,
  `-----BEGIN RSA PRIVATE KEY-----\n${tail}\n-----END RSA PRIVATE KEY-----`,
])("a secret of no known shape is recognised by its label: %s", (text) => {
  expect(redact.text(text)).not.toContain(tail);
  expect(redact.text(text)).toContain(REDACTED);
});

test.each([
  "See the task-runner-configuration-reference-2024 page",
  "sk-learn-model-selection-guide",
  "api_key = os.environ['OPENAI_API_KEY']",
  "max_tokens: 4096, key=value, ada@example.test",
  "http://localhost:8080/path@2x.png",
])("ordinary text is left alone: %s", (text) => {
  expect(redact.text(text)).toBe(text);
});

test("fields named like credentials lose their values, and schemas keep their shape", () => {
  const value = { llm_args: { api_key: "short" }, properties: { api_key: { type: "string" } }, n: 1 };
  expect(redact.value(value)).toEqual({ ...value, llm_args: { api_key: REDACTED } });
});

test("a named secret is removed in each of its spellings", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (middle) => {
      const secret = `s3${middle}cret`;
      const text = [secret, JSON.stringify(secret), encodeURIComponent(secret)].join(" ");
      expect(createRedactor([secret]).text(text)).toBe(`${REDACTED} "${REDACTED}" ${REDACTED}`);
    }),
  );
});

test("redacting twice changes nothing more, which playback relies on", () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom(...PREFIXES, tail, "api_key=", "Bearer ", "://a:", "@", " "));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const once = redact.text(pieces.join(""));
      expect(redact.text(once)).toBe(once);
    }),
  );
});

test("the environment's keys count as secrets, but placeholders do not", () => {
  expect(keysIn({ GROQ_API_KEY: "plain-old-key", OPENAI_API_KEY: "none", HOME: "/home/someone" })).toEqual([
    "plain-old-key",
  ]);
});
