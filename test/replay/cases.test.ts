/** Pinned cases, written and read as files, and sampled through the real SDKs. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { resolveModels } from "../../src/model/models.ts";
import { readCase } from "../../src/replay/cases/file.ts";
import { isAvoided, isExpected, parseCall, patternsIn } from "../../src/replay/cases/pattern.ts";
import { pin } from "../../src/replay/cases/pin.ts";
import { planTest, runTest } from "../../src/replay/cases/test.ts";
import { tempFolder } from "../support/folders.ts";
import { chatError } from "../support/providers-chat.ts";
import { say } from "../support/traces.ts";
import { clicks, MOVE_ON, REPEAT, setUp } from "./loops.ts";
import { history, turnOf } from "./planted.ts";

const calling = (...calls) => ({ text: "", toolCalls: calls.map(([name, args]) => ({ name, args })) });
const saying = (text: string) => ({ text, toolCalls: [] });

async function pinning(turns = clicks(), script?) {
  const dir = tempFolder();
  const { run, env, ...servers } = await setUp(turns, script, script, dir);
  const out = join(tempFolder(), "cases", "a.yaml");
  return {
    ...servers,
    dir,
    out,
    pinned: (options = {}, turn = turns.length) => pin(run, turn, { out, ...options }),
    tested: ({ spec = "groq", files = [out], ...options } = {}) =>
      runTest(planTest(files, { models: resolveModels(spec, env), ...options })),
  };
}

describe("the decision to avoid", () => {
  const click = calling(["click", { ref: "e7", reasoning: "It is closed." }]);
  const lookAndPay = calling(["get_order", {}], ["refund", { id: 1 }]);
  test.each([
    ["the same call, for another reason", click, calling(["click", { ref: "e7", reasoning: "Again." }]), true],
    ["the same call among others", click, calling(["scroll", {}], ["click", { ref: "e7" }]), true],
    ["another target", click, calling(["click", { ref: "e70" }]), false],
    ["one more argument", calling(["search", { q: "mug" }]), calling(["search", { q: "mug", page: 2 }]), false],
    ["the deed without the look", lookAndPay, calling(["refund", { id: 1 }]), true],
    ["the look without the deed", lookAndPay, calling(["get_order", {}]), false],
    ["a command in other prose", saying("So:\n```bash\nmake\n```"), saying("Again.\n```bash\nmake\n```"), true],
    ["the same words", saying("It is sold out."), saying("it is  SOLD out."), true],
    ["other words", saying("It is sold out."), saying("It is in stock."), false],
  ])("%s", (_, recorded, fresh, isWrong) => {
    expect(patternsIn(recorded).some((pattern) => isAvoided(pattern, fresh))).toBe(isWrong);
  });
});

test.each([
  ["type", true],
  ["type()", true],
  ['type {"ref":"e7"}', true],
  ['type({"ref": "e7", "text": "Oslo"})', true],
  ['{"name":"type","arguments":{"text":"Oslo"}}', true],
  ['type {"ref":"e"}', false],
  ['type {"ref":"e7","submit":true}', false],
  ["click", false],
])("--expect %s", (written, isRight) => {
  expect(isExpected(parseCall(written), calling(["type", { ref: "e7", text: "Oslo" }]))).toBe(isRight);
});

test.each(["a.yaml", "a.json", "a.case"])("%s sends what a replay sends, with the trace gone", async (name) => {
  const input = history({ files: 1, system: "  yes: 'no' # 007\r\n\ttrue \u001b[31m字\u2028\n\n" });
  input.messages.push({ role: "user", text: "null", images: [{ mime: "image/png", data: "iVBORw0KGgo=" }] });
  const { pinned, tested, replay, gemini, dir } = await pinning([turnOf(input)]);
  await replay({ spec: "gemini" });
  const { path } = pinned({ out: join(tempFolder(), name) });
  rmSync(dir, { recursive: true });
  await tested({ spec: "gemini", files: [path], samples: 1 });
  expect(gemini.requests[1].body).toEqual(gemini.requests[0].body);
  expect(readFileSync(path, "utf8")).not.toContain(dir);
});

test("a case in YAML shows a prompt line by line", async () => {
  const { pinned, out } = await pinning([turnOf(history({ files: 0, system: "Be kind." }))]);
  pinned();
  expect(readFileSync(out, "utf8")).toContain("text: |-\n      You run an office.\n      Be kind.\n");
});

test("a case that was saved as UTF-16, with tabs and CRLF, is read", async () => {
  const { pinned, out } = await pinning();
  pinned();
  const before = readCase(out);
  writeFileSync(out, `\ufeff${JSON.stringify(before, null, "\t").replaceAll("\n", "\r\n")}`, "utf16le");
  expect(readCase(out)).toEqual(before);
});

describe("a case's status", () => {
  const down = chatError(400, "Not today.");
  test.each([
    ["failed", [REPEAT], {}],
    ["passed", [MOVE_ON], {}],
    ["passed", [REPEAT, MOVE_ON], {}],
    ["failed", [REPEAT, REPEAT, MOVE_ON], {}],
    ["failed", [REPEAT, MOVE_ON], { tolerate: 0 }],
    ["passed", [down, MOVE_ON], {}],
    ["undecided", [down], {}],
    ["undecided", [down, REPEAT, MOVE_ON], {}],
    ["failed", [REPEAT, REPEAT, down], {}],
  ])("%#: is %s", async (status, script, options) => {
    const { pinned, tested } = await pinning(clicks(), script);
    pinned();
    expect(await tested(options)).toMatchObject({ status, [status]: 1, calls: 5, cases: [{ status }] });
  });

  test("with --expect, only that call passes", async () => {
    const { pinned, tested } = await pinning(clicks(), [MOVE_ON]);
    pinned({ expect: 'click {"selector":"#pay"}' });
    expect((await tested()).cases).toMatchObject([{ wrong: 5, replies: [{ action: "done Express", isWrong: true }] }]);
  });

  test("prose is judged by what it holds", async () => {
    const turn = turnOf({ messages: [say("user", "Is it there?")] }, saying("Sorry, it is sold out."));
    const { pinned, tested } = await pinning([turn], [{ text: "That one is Sold Out now." }]);
    expect(pinned().notes).toEqual([expect.stringContaining("--match")]);
    const statuses = [];
    for (const options of [{ match: "sold out" }, { expectText: "in stock" }, { expectText: "sold out" }]) {
      pinned(options);
      statuses.push((await tested()).status);
    }
    expect(statuses).toEqual(["failed", "failed", "passed"]);
  });

  test("a bad key costs one call, and is named for every case in the folder", async () => {
    const { pinned, tested, out } = await pinning(clicks(), [chatError(401, "Invalid API Key")]);
    pinned();
    pinned({ out: `${out}.json` });
    const files = [dirname(out)];
    const undecided = { status: "undecided", failure: { kind: "auth" } };
    expect(await tested({ files })).toMatchObject({ calls: 1, cases: [undecided, undecided] });
  });
});

describe("bad input", () => {
  test.each([
    [{ expect: "click e7" }, "is not a call"],
    [{ expect: "clik" }, "offers no tool named clik"],
    [{ match: " " }, "is empty"],
  ])("pin refuses %j", async (options, message) => {
    const { pinned } = await pinning();
    expect(() => pinned(options)).toThrow(message);
  });

  test("pin replaces a case, and no other file", async () => {
    const { pinned, out } = await pinning();
    pinned();
    expect(pinned({ expect: "click" }).summary).toBe("expects click");
    writeFileSync(out, "my notes");
    expect(() => pinned()).toThrow("exists, and is not a case");
    expect(readFileSync(out, "utf8")).toBe("my notes");
  });

  const messages = "messages: [{role: user, text: Hi}]";
  test.each([
    ["", "is not a case"],
    ['{"turnscopeCase": 1', "is not valid"],
    ["turnscopeCase: 1\nmessages: [{role: user, content: Hi}]\navoid: [{call: b}]", "content"],
    ["turnscopeCase: 2", "later Turnscope"],
    [`turnscopeCase: 1\n${messages}`, "needs `avoid` or `expect`"],
    [`turnscopeCase: 1\n${messages}\nexpect: [{call: a}]\navoyd: [{call: b}]`, "avoyd"],
    [`turnscopeCase: 1\n${messages}\navoid: [{args: {}}]`, "avoid[0] needs `call` or `says`"],
  ])("a case of %j is refused", (text, message) => {
    const path = join(tempFolder(), "a.yaml");
    writeFileSync(path, text);
    expect(() => readCase(path)).toThrow(message);
  });

  test("a misspelt tool, which no reply would call, is pointed out", async () => {
    const { pinned, tested, out } = await pinning();
    pinned();
    writeFileSync(out, readFileSync(out, "utf8").replace("call: click", "call: Click"));
    expect((await tested()).cases[0].notes).toContain("The case names Click, which is not among its tools.");
  });

  test("a test that could not fail is refused", () => {
    expect(() => planTest(["a.yaml"], { models: [], tolerate: 5 })).toThrow("cannot tolerate 5");
  });
});
