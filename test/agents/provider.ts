/** A provider on loopback that speaks every API, follows a script, and refuses what the real one would. */
import { crc32 } from "node:zlib";
import { decompress } from "fzstd";
import { upstream } from "../record/support.ts";

export const KEY = "made-up-key-for-tests";

export type Move = { text: string } | { name: string; args: object | string };

/** Given the request's text and how many replies and tool calls came before it. */
export type Script = (request: string, counts: { replies: number; calls: number }) => Move;

type Turn = { id: string; model: string; text?: string; call?: { id: string; name: string; args: object | string } };

type Api = {
  path: RegExp;
  /** The calls that a request answers, by id or by name. */
  answered(body): string[];
  whole(turn: Turn): object;
  events?(turn: Turn): object[];
};

const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];
const listOf = (value) => (Array.isArray(value) ? value : []);

const chatCall = ({ id, name, args }) => ({
  id,
  type: "function",
  function: { name, arguments: JSON.stringify(args) },
});
const chatUsage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
const chat: Api = {
  path: /^\/(?:v1|openai\/deployments\/[^/]+)\/chat\/completions/,
  answered: (body) => body.messages.map((message) => message.tool_call_id),
  whole: ({ id, model, text = null, call }) => ({
    ...{ id, model, object: "chat.completion", created: 1, usage: chatUsage },
    choices: [
      {
        index: 0,
        message: { role: "assistant", content: text, tool_calls: call && [chatCall(call)] },
        finish_reason: call ? "tool_calls" : "stop",
      },
    ],
  }),
  events({ id, model, text = "", call }) {
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      ...{ id, model, object: "chat.completion.chunk", created: 1, usage: finish_reason && chatUsage },
      choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason }],
    });
    const deltas = call
      ? [{ tool_calls: [{ index: 0, ...chatCall(call) }] }]
      : halves(text).map((content) => ({ content }));
    return [...deltas.map((delta) => chunk(delta)), chunk({}, call ? "tool_calls" : "stop")];
  },
};

function outputOf({ id, text, call }: Turn) {
  const said = (words: string) => ({
    ...{ id: `msg_${id}`, type: "message", role: "assistant", status: "completed" },
    content: [{ type: "output_text", text: words, annotations: [] }],
  });
  if (!call) return [said(text)];
  const made =
    typeof call.args === "string"
      ? { type: "custom_tool_call", input: call.args }
      : { type: "function_call", arguments: JSON.stringify(call.args) };
  return [said("One moment."), { id: `fc_${id}`, call_id: call.id, name: call.name, status: "completed", ...made }];
}
const responses: Api = {
  path: /^\/v1\/responses$/,
  answered: (body) => listOf(body.input).map((item) => item.type?.endsWith("_output") && item.call_id),
  whole: (turn) => ({
    ...{ id: `resp_${turn.id}`, model: turn.model, object: "response", created_at: 1, status: "completed" },
    output: outputOf(turn),
    usage: {
      ...{ input_tokens: 100, output_tokens: 10, total_tokens: 110 },
      ...{ input_tokens_details: { cached_tokens: 0 }, output_tokens_details: { reasoning_tokens: 0 } },
    },
  }),
  events: (turn) => [
    { type: "response.created", response: { ...responses.whole(turn), status: "in_progress", output: [] } },
    ...outputOf(turn).flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item: item.content ? { ...item, content: [] } : item },
      ...listOf(item.content).map(({ text }) => ({
        ...{ type: "response.output_text.delta", item_id: item.id, output_index, content_index: 0 },
        delta: text,
      })),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: responses.whole(turn) },
  ],
};

const anthropic: Api = {
  path: /^\/v1\/messages(?:\?|$)/,
  answered: (body) => body.messages.flatMap(({ content }) => listOf(content)).map((block) => block.tool_use_id),
  whole: ({ id, model, text, call }) => ({
    ...{ id: `msg_${id}`, model, type: "message", role: "assistant", usage: { input_tokens: 100, output_tokens: 10 } },
    content: [call ? { type: "tool_use", id: call.id, name: call.name, input: call.args } : { type: "text", text }],
    stop_reason: call ? "tool_use" : "end_turn",
  }),
  events(turn) {
    const { content, stop_reason, ...message } = anthropic.whole(turn);
    const deltas = turn.call
      ? halves(JSON.stringify(turn.call.args)).map((partial_json) => ({ type: "input_json_delta", partial_json }))
      : halves(turn.text).map((text) => ({ type: "text_delta", text }));
    return [
      { type: "message_start", message: { ...message, content: [] } },
      {
        type: "content_block_start",
        index: 0,
        content_block: { ...content[0], ...(turn.call ? { input: {} } : { text: "" }) },
      },
      ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 10 } },
      { type: "message_stop" },
    ];
  },
};

const gemini: Api = {
  path: /^\/v1beta\/models\/[^/]+:(?:streamG|g)enerateContent/,
  answered: (body) =>
    body.contents.flatMap(({ parts }) => parts).map((part) => (part.functionResponse ?? part.function_response)?.name),
  whole: ({ text, call }) => ({
    candidates: [
      { content: { role: "model", parts: [call ? { functionCall: call } : { text }] }, finishReason: "STOP" },
    ],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  }),
  events: (turn) => [gemini.whole(turn)],
};

const interactions: Api = {
  path: /^\/v1(?:beta)?\/interactions/,
  answered: (body) => listOf(body.input).map((step) => step.call_id),
  whole: ({ id, model, text, call }) => ({
    ...{ id, model, status: call ? "requires_action" : "completed", usage: { total_input_tokens: 100 } },
    steps: [
      call
        ? { type: "function_call", id: call.id, name: call.name, arguments: call.args }
        : { type: "model_output", content: [{ type: "text", text }] },
    ],
  }),
  events({ id, model, text }) {
    return [
      { event_type: "interaction.created", interaction: { id, model, status: "in_progress" } },
      { event_type: "step.start", index: 0, step: { type: "model_output" } },
      ...halves(text).map((half) => ({ event_type: "step.delta", index: 0, delta: { type: "text", text: half } })),
      { event_type: "step.stop", index: 0 },
      {
        event_type: "interaction.completed",
        interaction: { id, status: "completed", usage: { total_input_tokens: 100 } },
      },
    ];
  },
};

const converseUsage = { usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 }, metrics: { latencyMs: 1 } };
const converse: Api = {
  path: /^\/model\/[^/]+\/converse/,
  answered: (body) => body.messages.flatMap(({ content }) => content).map((block) => block.toolResult?.toolUseId),
  whole: ({ text, call }) => ({
    output: {
      message: {
        role: "assistant",
        content: [call ? { toolUse: { toolUseId: call.id, name: call.name, input: call.args } } : { text }],
      },
    },
    stopReason: call ? "tool_use" : "end_turn",
    ...converseUsage,
  }),
  events({ text, call }) {
    const start = call && { toolUse: { toolUseId: call.id, name: call.name } };
    const deltas = call
      ? halves(JSON.stringify(call.args)).map((input) => ({ toolUse: { input } }))
      : halves(text).map((half) => ({ text: half }));
    return [
      { messageStart: { role: "assistant" } },
      ...(start ? [{ contentBlockStart: { contentBlockIndex: 0, start } }] : []),
      ...deltas.map((delta) => ({ contentBlockDelta: { contentBlockIndex: 0, delta } })),
      { contentBlockStop: { contentBlockIndex: 0 } },
      { messageStop: { stopReason: call ? "tool_use" : "end_turn" } },
      { metadata: converseUsage },
    ];
  },
};

/** One frame of AWS's binary event stream. */
function frameOf(event: object): Buffer {
  const [[kind, payload]] = Object.entries(event);
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const checked = (...parts: Buffer[]) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const header = (name: string, value: string) =>
    `${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`;
  const headers = Buffer.from(header(":event-type", kind) + header(":message-type", "event"));
  const body = Buffer.from(JSON.stringify(payload));
  return checked(checked(word(16 + headers.length + body.length), word(headers.length)), headers, body);
}

/** `faults` are the requests that were refused, and `replies` counts the others. */
export async function provider(script: Script) {
  const faults: string[] = [];
  let open: Turn["call"];
  const counts = { replies: 0, calls: 0 };

  const server = await upstream((response, { method, url, headers, body: bytes }) => {
    const api = [chat, responses, anthropic, gemini, interactions, converse].find(({ path }) => path.test(url));
    function refuse(status: number, message: string) {
      if (method === "POST") faults.push(`${url}: ${message}`);
      response.writeHead(status).end(JSON.stringify({ error: { message } }));
    }
    if (!api || method !== "POST") return refuse(404, "no such route");
    const key =
      headers["x-api-key"] ??
      headers["x-goog-api-key"] ??
      headers["api-key"] ??
      /(?:Bearer |Credential=)([^/]+)/.exec(headers.authorization)?.[1];
    if (key !== KEY) return refuse(401, "wrong key");

    const text = Buffer.from(headers["content-encoding"] === "zstd" ? decompress(bytes) : bytes).toString();
    const body = JSON.parse(text);
    if (open && api.answered(body).includes(api === gemini ? open.name : open.id)) open = undefined;
    if (open && (body.tools?.length || body.toolConfig)) return refuse(400, `no result for ${open.id}`);

    const move = script(text, counts);
    const turn: Turn = { id: `r${++counts.replies}`, model: body.model ?? "model" };
    if ("text" in move) turn.text = move.text;
    else turn.call = { id: `call_${++counts.calls}`, ...move };
    open = turn.call ?? open;

    if (!body.stream && !/stream/.test(url)) return response.end(JSON.stringify(api.whole(turn)));
    response.setHeader("content-type", api === converse ? "application/vnd.amazon.eventstream" : "text/event-stream");
    for (const event of api.events(turn)) {
      const name = event.type ?? event.event_type;
      response.write(
        api === converse ? frameOf(event) : `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end(api === chat ? "data: [DONE]\n\n" : "");
  });
  return { url: server.url, env: server.env, received: server.received, faults, counts };
}
