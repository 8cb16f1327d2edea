/** The rules for chat completions: OpenAI's, and Groq's stricter ones. */
import type { Json, Provider, Raw, Request, Said } from "./providers-types.ts";

const GROQ_IMAGES = { "openai/gpt-oss-120b": 0, "openai/gpt-oss-20b": 0, "qwen/qwen3.8-27b": 3 };
const FIELDS =
  /^(model|messages|tools|tool_choice|parallel_tool_calls|max_(completion_)?tokens|temperature|top_p|seed|stop|stream|stream_options|n|user|response_format|reasoning_effort)$/;
const MESSAGE_FIELDS: Json = {
  system: ["role", "content"],
  user: ["role", "content"],
  assistant: ["role", "content", "tool_calls"],
  tool: ["role", "content", "tool_call_id"],
};

export function chatError(status: number, message: string, more: object = {}, headers?: Raw["headers"]): Raw {
  return { status, body: { error: { type: "invalid_request_error", message, ...more } }, headers };
}

function* faultsInBody({ messages, tools, tool_choice, ...rest }: Json): Generator<string> {
  for (const name of Object.keys(rest)) if (!FIELDS.test(name)) yield `property '${name}' is unsupported`;
  if (!messages?.length) yield "'messages' : minimum number of items is 1";
  if (tools && (tools.length === 0 || tools.length > 128)) yield "'tools' must hold 1 to 128 items";
  if (tool_choice && !tools) yield "'tool_choice' is only allowed when 'tools' are specified";
  for (const { type, function: tool } of tools ?? []) {
    if (type !== "function" || !/^[\w-]{1,64}$/.test(tool.name)) yield `invalid tool ${tool.name}`;
    if (tool.parameters && tool.parameters.type !== "object") yield `the schema of ${tool.name} is not an object's`;
    if (/"type":"[A-Z]+"/.test(JSON.stringify(tool.parameters))) yield `invalid JSON schema for tool ${tool.name}`;
  }
  for (const [at, message] of messages.entries()) yield* faultsInMessage(message, `'messages.${at}'`);
  yield* faultsInPairing(messages);
}

function* faultsInMessage(message: Json, where: string): Generator<string> {
  const { role, content, tool_calls: calls } = message;
  if (!MESSAGE_FIELDS[role]) yield `${where} : role '${role}' is not one of the allowed values`;
  for (const name of Object.keys(message)) {
    if (!MESSAGE_FIELDS[role].includes(name)) yield `${where} : property '${name}' is unsupported`;
  }
  const isParts = Array.isArray(content) && content.length > 0 && role === "user";
  if (typeof content !== "string" && !isParts && !calls?.length) yield `${where} : content is missing or not a string`;
  for (const { id, type, function: call, ...rest } of calls ?? []) {
    if (!id || type !== "function" || Object.keys(rest).length > 0) yield `${where} : invalid tool call`;
    if (!/^[\w-]{1,64}$/.test(call.name)) yield `${where} : invalid function name`;
    if (typeof call.arguments !== "string" || !JSON.parse(call.arguments)) yield `${where} : invalid arguments`;
  }
}

function* faultsInPairing(messages: Json[]): Generator<string> {
  let waiting: string[] = [];
  for (const { role, tool_call_id: id, tool_calls: calls = [] } of [...messages, {}]) {
    if (role === "tool" && !waiting.includes(id)) yield `the tool message ${id} answers no call`;
    if (role !== "tool" && waiting.length > 0) yield `the calls ${waiting} have no tool message`;
    waiting = role === "tool" ? waiting.filter((other) => other !== id) : calls.map((call: Json) => call.id);
    if (new Set(waiting).size < waiting.length) yield "duplicate tool call ids";
  }
}

function refuseKey({ headers }: Request, key: string): Raw | undefined {
  if (headers.authorization === `Bearer ${key}`) return undefined;
  return chatError(401, `Invalid API Key: ${headers.authorization?.slice(7)}`, { code: "invalid_api_key" });
}

function refuse({ body }: Request): Raw | undefined {
  const [fault] = faultsInBody(body);
  return fault ? chatError(400, fault) : undefined;
}

function refuseAsGroq(request: Request): Raw | undefined {
  const { model, body } = request;
  if (model.startsWith("llama-3")) {
    return chatError(400, `The model \`${model}\` has been decommissioned.`, { code: "model_decommissioned" });
  }
  const most = GROQ_IMAGES[model as keyof typeof GROQ_IMAGES];
  if (most === undefined) return chatError(404, `The model \`${model}\` does not exist.`, { code: "model_not_found" });
  const at = body.messages.findIndex(({ content }: Json) => Array.isArray(content));
  if (most === 0 && at >= 0) return chatError(400, `messages[${at}].content must be a string`);
  const images = body.messages.flatMap(({ content }: Json) => content).filter((part: Json) => part?.image_url);
  if (images.length > most) return chatError(400, "Too many images provided.");
  if (body.tools && body.response_format) return chatError(400, "json mode cannot be combined with tool calling");
  return (body.n ?? 1) === 1 ? refuse(request) : chatError(400, "'n' : number must be at most 1");
}

function answer({ text, calls = [] }: Said, { model, body }: Request): Raw {
  const made = calls.map(({ name, args = {} }, index) => ({
    id: `call-${body.messages.length}-${index}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const finish_reason = made.length > 0 ? "tool_calls" : "stop";
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  const head = { id: "chatcmpl-1", created: 1, model };
  if (!body.stream) {
    const message = { role: "assistant", content: text ?? null, tool_calls: made.length > 0 ? made : undefined };
    const choices = [{ index: 0, message, finish_reason }];
    return { status: 200, body: { ...head, object: "chat.completion", choices, usage } };
  }
  const deltas = [
    { role: "assistant" },
    ...[...(text ?? "")].map((content) => ({ content })),
    ...made.flatMap(({ function: { name, arguments: args }, ...call }, index) => [
      { tool_calls: [{ index, ...call, function: { name, arguments: "" } }] },
      ...[...args].map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }], usage, x_groq: { usage } },
  ];
  const events = chunks.map(
    (chunk) => `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk })}`,
  );
  return {
    status: 200,
    body: `${events.join("\n\n")}\n\ndata: [DONE]\n\n`,
    headers: { "content-type": "text/event-stream" },
  };
}

function chatProvider(prefix: string, models: string[]): Omit<Provider, "env" | "refuse"> {
  return {
    modelOf: (path, body) => (path === `${prefix}/chat/completions` ? body.model : undefined),
    listing: (path) =>
      path === `${prefix}/models` ? { object: "list", data: models.map((id) => ({ id })) } : undefined,
    refuseKey,
    answer,
  };
}

export const groq: Provider = {
  ...chatProvider("/openai/v1", Object.keys(GROQ_IMAGES)),
  env: (url, key) => ({ GROQ_BASE_URL: url, GROQ_API_KEY: key }),
  refuse: refuseAsGroq,
};

/** It answers to any model id. */
export const openai: Provider = {
  ...chatProvider("/v1", ["local:latest"]),
  env: (url, key) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key }),
  refuse,
};
