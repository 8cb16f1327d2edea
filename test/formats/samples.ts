/** A small log of each format, as its records. In all of them the agent reads one file, then answers. */

export const TASK = "Résumé of 笔记 🙂";
const FILE = { path: "notes.txt" };

export const user = (content: unknown) => ({ role: "user", content });
export const assistant = (content: unknown) => ({ role: "assistant", content });
export const toolCall = (id: string, name = "read", args: unknown = FILE) => ({
  id,
  type: "function",
  function: { name, arguments: JSON.stringify(args) },
});
export const asks = (id: string, name?: string, args?: unknown) => ({
  role: "assistant",
  content: null,
  tool_calls: [toolCall(id, name, args)],
});
export const result = (id: string, content = "milk") => ({ role: "tool", tool_call_id: id, content });
export const completion = (message: unknown, id = "r") => ({
  id,
  model: "m-1",
  choices: [{ message }],
  usage: { prompt_tokens: 10, completion_tokens: 2 },
});

const MESSAGES = [user(TASK), asks("c1"), result("c1"), assistant("Milk.")];

export const claudeLine = (uuid: string, parentUuid: string | null, message: { role: string }, more = {}) => ({
  type: message.role,
  uuid,
  parentUuid,
  sessionId: "s",
  message,
  ...more,
});
export const claudeSays = (id: string, block: unknown) => ({
  role: "assistant",
  id,
  model: "claude",
  content: [block],
  usage: { input_tokens: 1, cache_read_input_tokens: 9, output_tokens: 2 },
});
export const toolUse = (id: string) => ({ type: "tool_use", id, name: "read", input: FILE });
export const toolResult = (id: string) => user([{ type: "tool_result", tool_use_id: id, content: "milk" }]);

export const codexItem = (payload: unknown) => ({ timestamp: "2026-01-02T03:04:05Z", type: "response_item", payload });
export const codexText = (role: string, text: string) => ({
  type: "message",
  role,
  content: [{ type: "input_text", text }],
});
export const codexCall = (call_id: string) => ({
  type: "function_call",
  call_id,
  name: "read",
  arguments: JSON.stringify(FILE),
});
export const codexOutput = (call_id: string) => ({ type: "function_call_output", call_id, output: "milk" });

export const geminiCall = (id: string) => ({
  id,
  name: "read",
  args: FILE,
  status: "success",
  result: [{ functionResponse: { id, name: "read", response: { output: "milk" } } }],
});

export const v1Action = (id: string, llm_response_id = id) => ({
  kind: "ActionEvent",
  source: "agent",
  id,
  llm_response_id,
  tool_call: toolCall(id),
  thought: [],
});
export const v1Observation = (id: string) => ({
  kind: "ObservationEvent",
  source: "environment",
  id: `${id}-seen`,
  tool_call_id: id,
  observation: { content: [{ type: "text", text: "milk" }] },
});
export const v1Message = (source: string, message: unknown) => ({
  kind: "MessageEvent",
  source,
  id: JSON.stringify(message),
  llm_message: message,
});

export function span(id: string, [start, end]: number[], attributes: Record<string, unknown>, more = {}) {
  const nanoseconds = (seconds: number) => `${1_767_000_000 + seconds}000000000`;
  return {
    traceId: "t1",
    spanId: id,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
    attributes: keyValues(attributes),
    ...more,
  };
}

export function keyValues(attributes: Record<string, unknown>) {
  return Object.entries(attributes).map(([key, value]) => ({
    key,
    value:
      typeof value === "number"
        ? { intValue: String(value) }
        : { stringValue: typeof value === "string" ? value : JSON.stringify(value) },
  }));
}

export const spans = (...all: unknown[]) => ({ resourceSpans: [{ scopeSpans: [{ spans: all }] }] });
export const part = (role: string, content: string) => ({ role, parts: [{ type: "text", content }] });
export const genAi = (input: unknown[], output: unknown) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.input.messages": input,
  "gen_ai.output.messages": [output],
});
const partsCall = { role: "assistant", parts: [{ type: "tool_call", id: "c1", name: "read", arguments: FILE }] };
const partsResult = { role: "tool", parts: [{ type: "tool_call_response", id: "c1", response: "milk" }] };

export function browserStep(step_number: number, action: unknown[], more = {}) {
  return {
    model_output: { next_goal: "Go on", action },
    result: [{ extracted_content: "milk" }],
    state: {
      url: "http://shop.test/",
      title: "Shop",
      interacted_element: [{ node_name: "A", ax_name: "Notes", x_path: "html/body/a" }],
    },
    metadata: { step_number, step_start_time: 1_767_000_000.5 },
    state_message: `<agent_history>\nStep ${step_number}\n</agent_history>\n\n<agent_state>\n<user_request>\n${TASK}\n</user_request>\n<todo_contents />\n</agent_state>\n<browser_state>\n[${step_number}]<a>Notes</a>\n</browser_state>\n`,
    ...more,
  };
}

export const SAMPLES: Record<string, unknown[]> = {
  turnscope: [
    { type: "run", version: 1, id: "notes", source: "record", task: TASK, fidelity: "exact" },
    {
      type: "turn",
      turn: 1,
      input: { messages: [{ role: "user", text: TASK }], firstMessage: 1, tools: [{ name: "read" }] },
      reply: { text: "", toolCalls: [{ id: "c1", name: "read", args: FILE }] },
      http: { method: "POST", path: "/", request: ["first body"] },
    },
    { type: "outcome", turn: 1, results: [{ text: "milk" }] },
    {
      type: "turn",
      turn: 2,
      input: { messages: [{ ref: [1, 1] }, { role: "tool", text: "milk" }], firstMessage: 2, toolsFrom: 1 },
      reply: { text: "Milk.", toolCalls: [] },
      http: { method: "POST", path: "/", request: ["second", [5, 5]], requestBase: 1 },
    },
    { type: "end", status: "done" },
  ],
  "llm-calls": [
    {
      timestamp: 1_767_000_000,
      request: { model: "m", messages: MESSAGES.slice(0, 1) },
      response: completion(MESSAGES[1]),
      dom: "<p>a</p>",
    },
    {
      timestamp: 1_767_000_001,
      request: { model: "m", messages: MESSAGES.slice(0, 3) },
      response: completion(MESSAGES[3]),
    },
  ],
  chat: MESSAGES,
  "tau-bench": [{ task_id: 1, reward: 1, traj: MESSAGES }],
  "mini-swe-agent": [
    {
      trajectory_format: "mini-swe-agent-1.1",
      info: { exit_status: "Submitted" },
      messages: [...MESSAGES, { role: "exit", content: "diff" }],
    },
  ],
  "swe-agent": [
    {
      info: { exit_status: "submitted" },
      trajectory: [
        { action: "read notes.txt", response: "", observation: "milk" },
        { action: "", response: "Milk.", observation: "" },
      ],
      history: [
        MESSAGES[0],
        { ...MESSAGES[1], action: "read notes.txt" },
        { role: "tool", content: "milk", tool_call_ids: ["c1"] },
      ],
    },
  ],
  "browser-use": [
    { history: [browserStep(0, [{ navigate: {} }]), browserStep(1, [{ read: FILE }]), browserStep(2, [])] },
  ],
  "claude-code": [
    { type: "file-history-snapshot" },
    claudeLine("1", null, user(TASK)),
    claudeLine("2", "1", claudeSays("m1", toolUse("c1"))),
    claudeLine("3", "2", toolResult("c1")),
    claudeLine("4", "3", claudeSays("m2", { type: "text", text: "Milk." })),
  ],
  codex: [
    { type: "session_meta", payload: { base_instructions: { text: "Be brief." } } },
    ...[codexText("user", TASK), codexCall("c1"), codexOutput("c1"), codexText("assistant", "Milk.")].map(codexItem),
  ],
  "gemini-cli": [
    {
      sessionId: "s",
      projectHash: "p",
      messages: [
        { id: "1", type: "user", content: TASK },
        {
          id: "2",
          type: "gemini",
          content: "",
          toolCalls: [geminiCall("c1")],
          tokens: { input: 10, output: 2, thoughts: 3 },
        },
        { id: "3", type: "info", content: "Update available" },
        { id: "4", type: "gemini", content: "Milk." },
      ],
    },
  ],
  atif: [
    {
      schema_version: "ATIF-v1.6",
      agent: { model_name: "m" },
      steps: [
        { step_id: 1, source: "user", message: TASK },
        {
          step_id: 2,
          source: "agent",
          tool_calls: [{ tool_call_id: "c1", function_name: "read", arguments: FILE }],
          observation: { results: [{ source_call_id: "c1", content: "milk" }] },
        },
        { step_id: 3, source: "agent", message: "Milk." },
      ],
    },
  ],
  openhands: [
    v1Message("user", user(TASK)),
    v1Action("c1"),
    v1Observation("c1"),
    v1Message("agent", assistant("Milk.")),
  ],
  otlp: [
    spans(
      span("b", [2, 3], genAi([part("user", TASK), partsCall, partsResult], part("assistant", "Milk."))),
      span("a", [0, 1], genAi([part("user", TASK)], partsCall)),
    ),
  ],
};

const v0Call = { tool_call_id: "c1", model_response: completion(asks("c1")) };

/** The same run in the other shapes that some formats have. */
export const OTHER_SHAPES: [format: string, shape: string, records: unknown[]][] = [
  [
    "openhands",
    "V0",
    [
      { id: 1, source: "user", action: "message", args: { content: TASK } },
      { id: 2, source: "user", action: "recall", args: {} },
      { id: 3, source: "agent", action: "run", args: { hidden: false }, tool_call_metadata: v0Call },
      { id: 4, source: "agent", observation: "run", cause: 3, content: "milk" },
      { id: 5, source: "environment", observation: "agent_state_changed", content: "" },
      { id: 6, source: "agent", action: "message", args: { content: "Milk." } },
    ],
  ],
  ["openhands", "an evaluation record", [{ instance_id: "i", history: SAMPLES.openhands }]],
  [
    "codex",
    "unwrapped",
    [
      { id: "s", timestamp: "2025-06-01T00:00:00Z", instructions: null },
      { record_type: "state" },
      codexText("user", TASK),
      codexCall("c1"),
      codexOutput("c1"),
      codexText("assistant", "Milk."),
    ],
  ],
  [
    "gemini-cli",
    "as lines",
    [
      { sessionId: "s", projectHash: "p" },
      { id: "1", type: "user", content: [{ text: TASK }] },
      { id: "2", type: "gemini", content: "" },
      { $set: { lastUpdated: "now" } },
      { id: "2", type: "gemini", content: "", toolCalls: [geminiCall("c1")] },
      { id: "3", type: "user", content: geminiCall("c1").result },
      { id: "4", type: "gemini", content: "Mil" },
      { $patch: { id: "4", content: "Milk." } },
    ],
  ],
  [
    "tau-bench",
    "tau2",
    [
      {
        info: {},
        simulations: [
          {
            messages: [
              assistant("Hi! How can I help?"),
              user(TASK),
              { role: "user", tool_calls: [{ id: "u1", name: "restart_phone", requestor: "user" }] },
              { role: "tool", id: "u1", requestor: "user", content: "restarted" },
              { role: "assistant", tool_calls: [{ id: "c1", name: "read", arguments: FILE }] },
              { role: "tool", id: "c1", requestor: "assistant", content: "milk" },
              assistant("Milk."),
            ],
          },
        ],
      },
    ],
  ],
  ["chat", "under `messages`", [{ messages: MESSAGES }]],
  ["chat", "saved again after each step", [{ messages: MESSAGES.slice(0, 2) }, { messages: MESSAGES }]],
  ["chat", "Anthropic's", [user(TASK), assistant([toolUse("c1")]), toolResult("c1"), assistant("Milk.")]],
  [
    "chat",
    "Responses items",
    [
      user(TASK),
      { type: "reasoning", summary: [{ text: "Hm." }] },
      codexCall("c1"),
      codexOutput("c1"),
      assistant("Milk."),
    ],
  ],
  [
    "chat",
    "Gemini's",
    [
      { role: "user", parts: [{ text: TASK }] },
      { role: "model", parts: [{ functionCall: { name: "read", args: FILE } }] },
      { role: "user", parts: geminiCall("c1").result },
      { role: "model", parts: [{ text: "Milk." }] },
    ],
  ],
  [
    "chat",
    "LangChain's",
    [
      { lc: 1, id: ["langchain", "HumanMessage"], kwargs: { content: TASK } },
      { type: "ai", data: { content: "", tool_calls: [{ id: "c1", name: "read", args: FILE }] } },
      { type: "tool", content: "milk", tool_call_id: "c1" },
      { type: "ai", content: "Milk." },
    ],
  ],
  [
    "chat",
    "the AI SDK's",
    [
      user(TASK),
      assistant([{ type: "tool-call", toolCallId: "c1", toolName: "read", input: FILE }]),
      { role: "tool", content: [{ type: "tool-result", toolCallId: "c1", output: { type: "text", value: "milk" } }] },
      assistant("Milk."),
    ],
  ],
  [
    "chat",
    "Bedrock's",
    [
      user([{ text: TASK }]),
      assistant([{ toolUse: { toolUseId: "c1", name: "read", input: FILE } }]),
      user([{ toolResult: { toolUseId: "c1", content: [{ text: "milk" }] } }]),
      assistant([{ text: "Milk." }]),
    ],
  ],
  [
    "llm-calls",
    "Gemini's",
    [
      {
        request: { contents: [{ role: "user", parts: [{ text: TASK }] }] },
        response: { candidates: [{ content: { parts: [{ functionCall: { name: "read", args: FILE } }] } }] },
        toolResult: "milk",
      },
      { request: { contents: "Go on" }, response: { candidates: [{ content: { parts: [{ text: "Milk." }] } }] } },
    ],
  ],
  [
    "llm-calls",
    "Anthropic's, as strings",
    [
      {
        requestBody: JSON.stringify({ system: "Be brief.", messages: [user(TASK)] }),
        responseBody: JSON.stringify({ type: "message", content: [toolUse("c1")] }),
      },
      {
        requestBody: JSON.stringify({
          system: "Be brief.",
          messages: [user(TASK), assistant([toolUse("c1")]), toolResult("c1")],
        }),
        responseBody: JSON.stringify({ type: "message", content: [{ type: "text", text: "Milk." }] }),
      },
    ],
  ],
  [
    "llm-calls",
    "Responses, continued on the server",
    [
      { request: { input: TASK }, response: { id: "r1", object: "response", output: [codexCall("c1")] } },
      {
        request: { previous_response_id: "r1", input: [codexOutput("c1")] },
        response: { id: "r2", object: "response", output: [codexText("assistant", "Milk.")] },
      },
    ],
  ],
  [
    "llm-calls",
    "requests and replies on lines of their own",
    [
      { request: { messages: MESSAGES.slice(0, 1) } },
      { response: completion(MESSAGES[1]) },
      { request: { messages: MESSAGES.slice(0, 3) } },
      {
        response: {
          status: 200,
          body: `data: ${JSON.stringify({ choices: [{ delta: { content: "Milk." } }] })}\n\ndata: [DONE]\n\n`,
        },
      },
    ],
  ],
  [
    "otlp",
    "OpenInference",
    [
      [0, 1].map((turn) =>
        spans(
          span(`s${turn}`, [turn * 2, turn * 2 + 1], {
            "openinference.span.kind": "LLM",
            "llm.input_messages.0.message.role": "user",
            "llm.input_messages.0.message.contents.0.message_content.text": TASK,
            "llm.output_messages.0.message.role": "assistant",
            ...(turn === 0
              ? {
                  "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "read",
                  "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": FILE,
                }
              : {
                  "llm.input_messages.10.message.role": "tool",
                  "llm.input_messages.10.message.content": "milk",
                  "llm.output_messages.0.message.content": "Milk.",
                }),
          }),
        ),
      ),
    ].flat(),
  ],
  [
    "otlp",
    "indexed, from Tempo",
    [
      {
        batches: [
          {
            resource: {},
            instrumentationLibrarySpans: [
              {
                spans: [
                  span("a", [0, 1], {
                    "llm.request.type": "chat",
                    "gen_ai.prompt.0.content": TASK,
                    "gen_ai.completion.0.tool_calls.0.name": "read",
                    "gen_ai.completion.0.tool_calls.0.arguments": FILE,
                  }),
                  span("b", [2, 3], {
                    "llm.request.type": "chat",
                    "gen_ai.prompt.0.role": "tool",
                    "gen_ai.prompt.0.content": "milk",
                    "gen_ai.completion.0.content": "Milk.",
                  }),
                ],
              },
            ],
          },
        ],
      },
    ],
  ],
  [
    "otlp",
    "events and log records",
    [
      spans(
        span(
          "a",
          [0, 1],
          { "gen_ai.operation.name": "chat" },
          {
            events: [
              { name: "gen_ai.user.message", attributes: keyValues({ content: TASK }) },
              { name: "gen_ai.choice", attributes: keyValues({ message: asks("c1") }) },
            ],
          },
        ),
        span("b", [2, 3], { "gen_ai.operation.name": "chat" }),
      ),
      {
        resourceLogs: [
          {
            scopeLogs: [
              {
                logRecords: [
                  {
                    spanId: "b",
                    eventName: "gen_ai.tool.message",
                    body: { kvlistValue: { values: keyValues({ id: "c1", content: "milk" }) } },
                  },
                  {
                    spanId: "b",
                    eventName: "gen_ai.choice",
                    body: { kvlistValue: { values: keyValues({ message: { content: "Milk." } }) } },
                  },
                ],
              },
            ],
          },
        ],
      },
    ],
  ],
];

export const ALL_SHAPES = [
  ...Object.entries(SAMPLES).map(([format, records]) => [format, "usual", records] as const),
  ...OTHER_SHAPES,
];
