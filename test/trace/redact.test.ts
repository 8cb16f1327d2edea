import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor, keysIn, REDACTED } from "../../src/trace/redact.ts";

const redact = createRedactor();
const tail = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j";
const PREFIXES = ["AIza", "AQ.", "gsk_", "sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "hf_", "xoxb-", "xai-"];

test("a key of a known shape is removed wherever it stands", () => {
  const before = fc.constantFrom(
    "",
    " ",
    '"',
    "=",
    "\n",
    "\\n",
    "%3D",
    "KEY_",
    "키",
    "\\u201c",
    "x\x1b[32m",
    "\\u001b[K",
    "\x1b[2J",
    "\x1b[?25h",
  );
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
  `{"token": "${tail}"}`,
  `const botToken = '${tail}';`,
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
  'connect(user=user, password=password, host="db")',
  'password = input("Password: ")\nprint("ok")',
  '[e3] text "Password:"\n[e4] textbox "Password" value=""',
  'type={shown ? "text" : "password"} or {hidden ? "password" : "text"}',
  "password: string; DB_PASSWORD: str; show_password=false; if password==other",
  'DB_PASSWORD=$DB_PASSWORD {"password": "{{password}}"} PWD=/home/ada',
  "DB_PASSWORD=<your-password> API_KEY={key} and the --password flag",
  '{"token": "Hello", "next_page_token": "CiAKGjBpNDd2Nmp2Zml2", "first_pass": "done"} token = lexer.peek2ahead',
  "DB_PASSWORD = read_secret()\nDB_PASSWORD = settings.db\nDB_PASSWORD = DEFAULT_PASSWORD\nDB_PASSWORD = None",
  "Forgot your password: click here. 12 tests pass: 100%",
  "\x1b[32mpassed\x1b[0m in 3s",
])("ordinary text is left alone: %s", (text) => {
  expect(redact.text(text)).toBe(text);
  expect(redact.text(JSON.stringify(text))).toBe(JSON.stringify(text));
});

test.each([
  ["DB_PASSWORD=hunter", "DB_PASSWORD=[redacted]"],
  ["[db]\nDB_PASSWORD = hunter\nPORT = 1", "[db]\nDB_PASSWORD = [redacted]\nPORT = 1"],
  ['{"db_pass": "hunter", "dbPass": "hunter"}', '{"db_pass": "[redacted]", "dbPass": "[redacted]"}'],
  ["export PGPASSWORD='two words'\nls", "export PGPASSWORD='[redacted]'\nls"],
  ["SMTP_PASS=p(a)ss&w,rd\nPORT=25", "SMTP_PASS=[redacted]\nPORT=25"],
  ["  POSTGRES_PASSWORD: example\n", "  POSTGRES_PASSWORD: [redacted]\n"],
  ['{"user": "ada", "password": "correct horse"}', '{"user": "ada", "password": "[redacted]"}'],
  ['{"password":   "a\\"b", "next": "c"}', '{"password":   "[redacted]", "next": "c"}'],
  ['{"password": "ends\\\\", "next": "c"}', '{"password": "[redacted]", "next": "c"}'],
  ["DB_PASSWORD=$Pring1 DB_PASS={x7", "DB_PASSWORD=[redacted] DB_PASS=[redacted]"],
  ["<password>hunter</password>", "<password>[redacted]</password>"],
  ["Uid=ada;Pwd=hunter; redis://:hunter@db", "Uid=ada;Pwd=[redacted]; redis://:[redacted]@db"],
  ["login --password hunter2 --user ada", "login --password [redacted] --user ada"],
  ['{"newPassword":123456}', '{"newPassword":"[redacted]"}'],
  ["{'jwt_secret': 'abc'}", "{'jwt_secret': '[redacted]'}"],
  ["mysql --password=hunter -h db", "mysql --password=[redacted] -h db"],
  ["Server=db;Password=hunter;Port=1", "Server=db;Password=[redacted];Port=1"],
  ["password: hunter2\nport: 1", "password: [redacted]\nport: 1"],
  [`\x1b[01;31m\x1b[Ksk-\x1b[m\x1b[Kproj-${tail}\n\x1b[1mnext`, "[redacted]\n\x1b[1mnext"],
  ['\x1b[34;1m"password"\x1b[0m: \x1b[0;32m"hunter"\x1b[0m', '"password": "[redacted]"'],
])("%j loses its secret and nothing else, also inside JSON", (text, clean) => {
  expect(redact.text(text)).toBe(clean);
  expect(JSON.parse(redact.text(JSON.stringify({ text, next: "x" })))).toEqual({ text: clean, next: "x" });
});

test("JSON is still JSON after its text was redacted", () => {
  const piece = fc.constantFrom(
    "password",
    "DB_PASSWORD",
    "=",
    ": ",
    ":",
    '"',
    "'",
    "\\",
    "\n",
    " ",
    "ab1",
    "\x1b[m",
    ",",
  );
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.dictionary(text, fc.oneof(text, fc.nat(), fc.array(text))), fc.nat(2), (value, indent) => {
      expect(() => JSON.parse(redact.text(JSON.stringify(value, null, indent)))).not.toThrow();
    }),
    { numRuns: 2000 },
  );
});

test("a field that is named like one of the format's own is spared only in the format's own places", () => {
  const event = { source: "record", kind: `sk-${tail}`, params: { other: { metadata: { source: "record" } } } };
  expect(createRedactor(["record"]).value(event, new Set(["source", "kind"]))).toEqual({
    source: "record",
    kind: REDACTED,
    params: { other: { metadata: { source: REDACTED } } },
  });
});

test("fields named like credentials lose their values, and schemas keep their shape", () => {
  const value = { llm_args: { api_key: "short" }, properties: { api_key: { type: "string" } }, n: 1 };
  expect(redact.value(value)).toEqual({ ...value, llm_args: { api_key: REDACTED } });
});

test("a field named token loses a value that looks like a secret, and keeps a model's word", () => {
  expect(redact.value([{ token: tail }, { token: "Hello" }])).toEqual([{ token: REDACTED }, { token: "Hello" }]);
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
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom(...PREFIXES, tail, "api_key=", "DB_PASSWORD=", '"password": "', '"', "Bearer ", "://a:", "@", " "),
  );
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
