import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { completion } from "../samples.ts";
import { read, sent } from "../support.ts";
import { CHAT, interaction } from "./samples.ts";

const BODY = JSON.stringify(completion(CHAT[3]));
const PACKED = gzipSync(BODY).toString("base64");
const { request, response } = interaction(3);
const withBody = (yaml: string) => stringify({ interactions: [interaction(3, "BODY")] }).replace("BODY", yaml);
const posted = (path: string, body: unknown, reply: unknown) => ({
  request: { method: "POST", uri: `https://llm.example${path}`, parsed_body: body },
  response: { status: { code: 200 }, parsed_body: reply },
});

test.each([
  ["Python's gzipped body", withBody(`!!binary ${PACKED}`)],
  ["Ruby's", `---\nhttp_${withBody(`!binary ${PACKED}`)}`],
  ["Go's", stringify({ version: 2, interactions: [{ request, response: { code: 200, body: BODY } }] })],
  ["LangChain's", gzipSync(stringify({ requests: [request], responses: [response] }, { sortMapEntries: true }))],
  ["a stream", withBody(JSON.stringify('data: {"choices":[{"delta":{"content":"Milk."}}]}\n\ndata: [DONE]\n\n'))],
])("reads a cassette: %s", async (_, content) => {
  const { header, turns, warnings } = await read(content);
  expect(header).toMatchObject({ format: "vcr", fidelity: "exact", model: "m" });
  expect([sent(turns[0]).at(-1), turns[0].reply?.text, warnings]).toEqual(["tool: milk", "Milk.", []]);
});

test("a request that continues a reply has the history that the server held", async () => {
  const reply = (id: string) => ({
    id,
    output: [{ type: "message", role: "assistant", content: [{ text: "Milk." }] }],
  });
  const interactions = [
    posted("/v1/responses", { model: "m", input: "Shop" }, reply("r1")),
    posted("/v1/responses", { model: "m", input: "More", previous_response_id: "r1" }, reply("r2")),
  ];
  expect(sent((await read([{ interactions }])).turns[1])).toEqual(["user: Shop", "assistant: Milk.", "user: More"]);
});

test("a refused call is a turn, and what is no model call is named", async () => {
  const refused = { request, response: { status: { code: 429 }, body: '{"error":{"message":"Slow down"}}' } };
  const counting = posted("/v1/messages/count_tokens", { messages: [CHAT[0]] }, { input_tokens: 9 });
  const { turns, warnings } = await read([{ interactions: [refused, counting] }]);
  expect(turns).toMatchObject([{ error: { status: 429 } }]);
  expect(warnings).toEqual([expect.stringMatching(/^Left out 1 request .*count_tokens\.$/)]);
});
