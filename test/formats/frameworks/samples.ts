/** More samples of the same story, from coding agents, frameworks and tracers, and the pieces to build others from. */
import { asks, assistant, completion, result, TASK, toolResult, toolUse, user } from "../samples.ts";

export const FILE = { path: "notes.txt" };
export const text = (text: string) => ({ type: "text", text });
export const at = (second: number) => new Date(1_767_000_000_000 + second * 1000).toISOString();

export const DETAILS = text("<environment_details>\n# Current Time\nnoon\n</environment_details>");
export const clineTask = user([text(`<task>\n${TASK}\n</task>`), DETAILS]);

export const openMessage = (id: string, role: string, parts: unknown[], info = {}) => ({
  info: { id: `msg_${id}`, sessionID: "ses_1", role, time: { created: 1_767_000_000_000 }, ...info },
  parts,
});
export const openTool = (callID: string, state = {}) => ({
  type: "tool",
  tool: "read",
  callID,
  state: { status: "completed", input: FILE, output: "milk", ...state },
});
export const OPENCODE_MESSAGES = [
  openMessage("1", "user", [text(TASK)]),
  openMessage("2", "assistant", [{ type: "step-start" }, openTool("c1"), { type: "step-finish" }]),
  openMessage("3", "assistant", [text("Milk.")], { finish: "stop" }),
];

export const PI_HEADER = { type: "session", version: 3, id: "s", cwd: "/" };
export const piEntry = (id: string, parentId: string | null, message: unknown) => ({
  type: "message",
  id,
  parentId,
  message,
});
export const piCall = (id: string) => assistant([{ type: "toolCall", id, name: "read", arguments: FILE }]);
export const piResult = (toolCallId: string) => ({ role: "toolResult", toolCallId, content: [text("milk")] });
const PI_MESSAGES = [user(TASK), piCall("c1"), piResult("c1"), assistant([text("Milk.")])];

export const request = (part: unknown, more = {}) => ({ kind: "request", parts: [part], ...more });
export const response = (part: unknown, more = {}) => ({ kind: "response", parts: [part], ...more });
export const PYDANTIC_MESSAGES = [
  request({ part_kind: "user-prompt", content: TASK }),
  response({ part_kind: "tool-call", tool_name: "read", tool_call_id: "c1", args: JSON.stringify(FILE) }),
  request({ part_kind: "tool-return", tool_name: "read", tool_call_id: "c1", content: "milk" }),
  response({ part_kind: "text", content: "Milk." }),
];

export const chained = (kind: string, kwargs: unknown) => ({ lc: 1, id: ["langchain", `${kind}Message`], kwargs });
export const CHAINED = [
  chained("Human", { content: TASK }),
  chained("AI", { content: "", tool_calls: [{ id: "c1", name: "read", args: FILE }] }),
  chained("Tool", { content: "milk", tool_call_id: "c1" }),
  chained("AI", { content: "Milk." }),
];
export const smithRun = (id: string, second: number, run_type: string, more = {}) => ({
  id,
  name: id,
  trace_id: "t",
  run_type,
  start_time: at(second),
  ...more,
});
export const smithCall = (id: string, length: number, more = {}) =>
  smithRun(id, length, "llm", {
    inputs: { messages: [CHAINED.slice(0, length)] },
    outputs: { generations: [[{ message: CHAINED[length] }]] },
    ...more,
  });

export const CHAT = [user(TASK), asks("c1"), result("c1"), assistant("Milk.")];
export const generation = (id: string, length: number, more = {}) => ({
  id,
  traceId: "t",
  type: "GENERATION",
  startTime: at(length),
  input: CHAT.slice(0, length),
  output: CHAT[length],
  ...more,
});

export const anySpan = (operation: string, attributes: Record<string, unknown>) => ({
  attributes: Object.fromEntries(
    Object.entries({ "operation.name": operation, ...attributes }).map(([name, value]) => [`gen_ai.${name}`, value]),
  ),
});
export const ANY_SPANS = [
  anySpan("call_llm", {
    "input.messages": JSON.stringify([user(TASK)]),
    output: JSON.stringify([{ "tool.name": "read", "tool.args": "{}" }]),
  }),
  anySpan("execute_tool", { "tool.name": "read", "tool.args": JSON.stringify(FILE), output: "milk" }),
  anySpan("call_llm", { output: "Milk." }),
];

const INSPECTED = [
  user("attachment://a1"),
  { ...assistant(""), tool_calls: [{ id: "c1", function: "read", arguments: FILE }] },
  { ...result("c1"), function: "read" },
  assistant("Milk."),
];
export const modelEvent = (length: number, more = {}) => ({
  event: "model",
  model: "openai/m",
  input: INSPECTED.slice(0, length),
  output: { choices: [{ message: INSPECTED[length] }] },
  ...more,
});
export const INSPECT_HEADER = { eval: { task: "notes", model: "openai/m" } };
export const inspectSample = (more = {}) => ({
  id: 7,
  epoch: 1,
  target: "Milk.",
  messages: INSPECTED,
  events: [modelEvent(1), modelEvent(3)],
  attachments: { a1: TASK },
  ...more,
});

export const interaction = (length: number, body: unknown = JSON.stringify(completion(CHAT[length]))) => ({
  request: {
    method: "POST",
    uri: "https://llm.example/v1/chat/completions",
    body: JSON.stringify({ model: "m", messages: CHAT.slice(0, length) }),
  },
  response: { status: { code: 200 }, body: { string: body } },
});

const USAGE = { prompt_tokens: 10, completion_tokens: 2 };

export const FRAMEWORK_SHAPES: [format: string, shape: string, records: unknown[]][] = [
  ["cline", "native calls", [clineTask, assistant([toolUse("c1")]), toolResult("c1"), assistant("Milk.")]],
  [
    "cline",
    "the CLI's session",
    [
      {
        sessionId: "s",
        agent: "lead",
        updated_at: at(0),
        messages: [user([text(TASK)]), assistant([toolUse("c1")]), toolResult("c1"), assistant("Milk.")],
      },
    ],
  ],
  ["opencode", "an export", [{ info: { id: "ses_1" }, messages: OPENCODE_MESSAGES }]],
  ["opencode", "the server's list", OPENCODE_MESSAGES],
  ["pi", "a session", [PI_HEADER, ...PI_MESSAGES.map((one, id) => piEntry(`${id}`, id ? `${id - 1}` : null, one))]],
  [
    "pi",
    "printed events",
    [
      PI_HEADER,
      ...PI_MESSAGES.flatMap((message) => ["start", "end"].map((at) => ({ type: `message_${at}`, message }))),
    ],
  ],
  ["pydantic-ai", "a history", PYDANTIC_MESSAGES],
  ["pydantic-ai", "a field of a record", [{ agent_name: "notes", messages: PYDANTIC_MESSAGES }]],
  ["langsmith", "a list, newest first", [smithCall("b", 3), smithCall("a", 1), smithRun("root", 0, "chain")]],
  [
    "langsmith",
    "a tree",
    [smithRun("root", 0, "chain", { child_runs: [smithCall("a", 1, { run_type: "chat_model" }), smithCall("b", 3)] })],
  ],
  ["langfuse", "a trace", [{ trace: { id: "t" }, observations: [generation("b", 3), generation("a", 1)] }]],
  [
    "langfuse",
    "a bulk export",
    [1, 3].map((length) => ({
      id: `g${length}`,
      trace_id: "t",
      type: "GENERATION",
      start_time: at(length),
      input: JSON.stringify(CHAT.slice(0, length)),
      output: JSON.stringify(CHAT[length]),
    })),
  ],
  ["any-agent", "a trace", [{ spans: ANY_SPANS }]],
  ["inspect", "a JSON log", [{ ...INSPECT_HEADER, samples: [inspectSample()] }]],
  ["inspect", "a sample without events", [INSPECT_HEADER, inspectSample({ events: [] })]],
  ["vcr", "JSON", [{ interactions: [interaction(1), interaction(3)] }]],
  [
    "autogen",
    "a task's result",
    [
      {
        messages: [
          { type: "TextMessage", source: "user", content: TASK },
          {
            type: "ToolCallRequestEvent",
            source: "reader",
            models_usage: USAGE,
            content: [{ id: "c1", name: "read", arguments: JSON.stringify(FILE) }],
          },
          { type: "ToolCallExecutionEvent", source: "reader", content: [{ call_id: "c1", content: "milk" }] },
          { type: "ToolCallSummaryMessage", source: "reader", content: "milk" },
          { type: "TextMessage", source: "reader", models_usage: USAGE, content: "Milk." },
        ],
      },
    ],
  ],
  [
    "autogen",
    "AG2's chat history",
    [
      { ...assistant(TASK), name: "user_proxy" },
      { ...asks("c1"), name: "reader" },
      { role: "tool", name: "user_proxy", content: "milk", tool_responses: [result("c1")] },
      { ...user("Milk."), name: "reader" },
    ],
  ],
];
