import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { describeDifference } from "../../src/record/nearest.ts";
import { chatBody, chatEvent, chatReply, open, runningProxy, send, upstream } from "./support.ts";

/** Records these bodies, and gives a way to play them back against an upstream that has heard nothing yet. */
async function recorded(bodies: string[], handle?: Parameters<typeof upstream>[0], headers = {}) {
  const first = await runningProxy((await upstream(handle)).env);
  for (const body of bodies) await send(first.chat, body, { headers }).catch(() => {});
  await first.stop();
  const live = await upstream((response) => response.end(chatReply("live")));
  const playBack = (...args: string[]) => runningProxy(live.env, ["--playback", first.run, ...args], first.space);
  return { live, playBack, run: first.run, space: first.space };
}

const said = async (url: string, body: string) => {
  const { choices, error } = JSON.parse((await send(url, body)).text);
  return choices?.[0].message.content ?? error.message;
};

test("equal requests get their replies in order, others in any order, and nothing goes out", async () => {
  const { live, playBack } = await recorded([chatBody("a"), chatBody("b"), chatBody("a")]);
  const { chat, variables, stop, run } = await playBack();
  const respelled = '{ "messages": [{"content": "b", "role": "user"}], "model": "m" }';

  expect(await said(chat, respelled)).toBe("reply 2");
  expect([await said(chat, chatBody("a")), await said(chat, chatBody("a"))]).toEqual(["reply 1", "reply 3"]);
  expect(await said(chat, chatBody("a"))).toMatch(/turn 3, which has been played already.*--live-from 4/s);
  expect((await send(`${variables.OPENAI_BASE_URL}/models`)).status).toBe(400);

  expect((await stop()).stderr).toMatch(/Played back 3 of 3 calls from \S+; 1 did not match/);
  expect([live.received, run]).toEqual([[], null]);
});

test("errors, streams and broken streams come back as they happened", async () => {
  const stream = chatEvent("whole", "stop");
  const { playBack } = await recorded(Array(3).fill(chatBody("a")), (response, _, count) => {
    if (count === 1) response.writeHead(503).end("{}");
    else if (count === 2) response.write(chatEvent("half"), () => response.socket?.end());
    else response.setHeader("content-type", "text/event-stream").end(stream);
  });
  const { chat } = await playBack();

  expect(await send(chat, chatBody("a"))).toMatchObject({ status: 503, text: "{}" });
  await expect(buffer(await open(chat, chatBody("a")))).rejects.toThrow("aborted");
  expect(await send(chat, chatBody("a"))).toMatchObject({
    text: stream,
    headers: { "content-type": "text/event-stream" },
  });
});

test("requests are matched after redaction, so another key still matches", async () => {
  const asking = (key: string) => chatBody(`Use ${key} and gsk_${key.replaceAll("-", "").repeat(3)}`);
  const { playBack } = await recorded([asking("old-secret")], undefined, { authorization: "Bearer old-secret" });
  const { chat } = await playBack();

  const { text } = await send(chat, asking("new-secret"), { headers: { authorization: "Bearer new-secret" } });

  expect(text).toBe(chatReply("reply 1"));
});

test("a miss shows the diff against the nearest request, and fails even a command that ignores it", async () => {
  const { live, run, space } = await recorded([chatBody("Say hello"), chatBody("Cart\nitems: 2\nPay")]);
  const script = `fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: process.argv[1] })`;
  const command = [process.execPath, "-e", script, chatBody("Cart\nitems: 3\nPay")];

  const { code, stdout, stderr } = await space.run(["record", "--json", "--playback", run, "--", ...command], live);

  expect(stderr).toMatch(/nearest recorded request is turn 2.*\n-items: 2\\n\n\+items: 3\\n\n/s);
  expect(JSON.parse(stdout)).toMatchObject({ exitCode: 0, playback: { run, played: 0, missed: 1 } });
  expect([code, live.received]).toEqual([1, []]);
});

test("--live-from plays the start, never goes live before its end, and records the whole", async () => {
  const { live, playBack, run, space } = await recorded(["a", "b", "c"].map((text) => chatBody(text)));
  const proxy = await playBack("--live-from", "3");

  expect(await said(proxy.chat, chatBody("a"))).toBe("reply 1");
  for (const _ of [1, 2, 3]) expect(await said(proxy.chat, chatBody("other"))).toContain("has no answer");
  expect(await said(proxy.chat, chatBody("b"))).toBe("reply 2");
  expect([await said(proxy.chat, chatBody("c")), await said(proxy.chat, chatBody("d"))]).toEqual(["live", "live"]);
  await proxy.stop();

  expect(live.received.map(({ body }) => String(body))).toEqual([chatBody("c"), chatBody("d")]);
  expect((await proxy.turns()).map(({ reply }) => reply?.text)).toEqual(["reply 1", "reply 2", "live", "live"]);
  const beyond = await space.run(["proxy", "--playback", run, "--live-from", "5"], live);
  expect([beyond.code, beyond.stderr]).toEqual([2, expect.stringContaining("from 1 to 4")]);
});

test("the diff of two long lines shows where they differ", () => {
  const line = (word: string) => `${"x".repeat(5000)} ${word} ${"y".repeat(5000)}`;
  expect(describeDifference(line("before"), line("after"))).toMatch(/^@@ line 1\n-…x+ before y+…\n\+…x+ after y+…$/);
});

const afterClick = (result: string, id = "call_1", more = {}) =>
  JSON.stringify({
    model: "m",
    messages: [
      { role: "user", content: "Pay" },
      { role: "assistant", tool_calls: [{ id, type: "function", function: { name: "click", arguments: "{}" } }] },
      { role: "tool", tool_call_id: id, content: result },
    ],
    ...more,
  });

test("--masked overlooks clocks and ids, and nothing else; without it, a miss says that it would help", async () => {
  const snapshot = (time: string) => `- [Snapshot](.playwright-mcp/page-2026-03-01T${time}Z.yml)`;
  const { playBack } = await recorded([afterClick(snapshot("10-15-02-114"))]);
  const later = afterClick(snapshot("11-40-59-007"), "call_2");

  expect(await said((await playBack()).chat, later)).toContain("add --masked");
  const { chat, run } = await playBack("--masked");
  expect(await said(chat, later.replace("Snapshot", "Picture"))).toMatch(/\+.*Picture.*add --loose/s);
  expect(await said(chat, later.replace('"model"', '"temperature":1,"model"'))).toContain("has no answer");
  expect([await said(chat, later), run]).toEqual(["reply 1", null]);
});

test("a session's id in the request's metadata is no difference", async () => {
  const { playBack } = await recorded([afterClick("ok", "c", { metadata: { user_id: "one" } })]);
  expect(await said((await playBack()).chat, afterClick("ok", "c", { metadata: { user_id: "two" } }))).toBe("reply 1");
});

test("--loose answers in order whatever is asked, keeps side calls apart, and stores the new prompts", async () => {
  const side = (text: string) => chatBody(text).replace('"m"', '"small"');
  const { playBack, live } = await recorded([chatBody("a"), chatBody("b"), side("title"), side("title")]);
  const proxy = await playBack("--loose");

  expect(await said(proxy.chat, side("name it"))).toBe("reply 3");
  expect([await said(proxy.chat, chatBody("b")), await said(proxy.chat, chatBody("new"))]).toEqual([
    "reply 1",
    "reply 2",
  ]);
  expect(await said(proxy.chat, chatBody("more"))).toContain("No reply of the kind");

  expect([(await proxy.stop()).code, live.received]).toEqual([1, []]);
  expect((await proxy.turns()).map(({ input }) => input.messages[0].text)).toEqual(["name it", "b", "new"]);
});
