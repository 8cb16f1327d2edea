/** Gemini's rules for `generateContent`. */
import type { Json, Provider, Raw } from "./providers-types.ts";

const MODELS = ["gemini-3.8-flash", "gemini-3.6-flash", "gemini-3.5-flash-lite"];
const FIELDS = ["contents", "systemInstruction", "tools", "toolConfig", "generationConfig", "safetySettings"];
const SETTINGS = /^(maxOutputTokens|stopSequences|response\w+|thinkingConfig|seed|temperature|top[PK])$/;
const PART_KINDS = ["text", "inlineData", "fileData", "functionCall", "functionResponse"];
const NOT_IN_PARAMETERS = /"(\$schema|additionalProperties|const|exclusiveMinimum)":|"(type)":\[/;

/** The only signature that this server takes, besides Google's placeholder. */
export const SIGNATURE = "c2ln";

export function geminiError(code: number, status: string, message: string, details?: unknown[]): Raw {
  return { status: code, body: { error: { code, status, message, details } } };
}

export function geminiQuota(period: "Day" | "Minute", retryDelay: string): Raw {
  const violations = [{ quotaId: `GenerateRequestsPer${period}PerProjectPerModel-FreeTier`, quotaValue: "20" }];
  return geminiError(429, "RESOURCE_EXHAUSTED", "quota", [
    { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations },
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay },
  ]);
}

const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);
const ofKind = (content: Json, kind: string): Json[] => (content?.parts ?? []).filter((part: Json) => part[kind]);

function* faultsInBody(body: Json): Generator<string> {
  for (const name of Object.keys(body)) if (!FIELDS.includes(name)) yield `Unknown name "${name}"`;
  for (const name of Object.keys(body.generationConfig ?? {})) if (!SETTINGS.test(name)) yield `Unknown name "${name}"`;
  if (!body.contents?.length) yield "contents is not specified";
  if (body.toolConfig?.functionCallingConfig && !body.tools) yield "Function calling config is set without tools.";
  yield* faultsInTools((body.tools ?? []).flatMap((group: Json) => group.functionDeclarations ?? []));
  for (const [at, content] of body.contents.entries()) {
    yield* faultsInContent(content);
    yield* faultsInPairing(body.contents[at - 1], content);
  }
  if (body.contents.at(-1).role === "model") yield "Requests ending with a model turn are not supported.";
  yield* faultsInSignatures(body.contents);
}

function* faultsInTools(declarations: Json[]): Generator<string> {
  if (new Set(declarations.map(({ name }) => name)).size < declarations.length) yield "Duplicate function declaration";
  for (const { name, parameters, parametersJsonSchema: schema } of declarations) {
    if (!/^[A-Za-z_][\w.:-]{0,63}$/.test(name)) yield `Invalid function name ${name}`;
    if (parameters && schema) yield "parameters and parametersJsonSchema are mutually exclusive";
    if (schema && schema.type !== "object") yield "parametersJsonSchema must describe an object";
    const refused = NOT_IN_PARAMETERS.exec(JSON.stringify(parameters ?? {}));
    if (refused) yield `Unknown name "${refused[1] ?? refused[2]}" in parameters`;
  }
}

function* faultsInContent({ role = "user", parts }: Json): Generator<string> {
  if (role !== "user" && role !== "model") yield `Role '${role}' is not supported.`;
  if (!parts?.length) yield "contents.parts must not be empty.";
  for (const part of parts) {
    const { functionCall, functionResponse } = part;
    if (PART_KINDS.filter((kind) => part[kind]).length !== 1) yield "A part must have one initialized field.";
    if (functionCall && (role !== "model" || !isObject(functionCall.args ?? {}))) yield "Invalid function_call";
    if (functionResponse && !isObject(functionResponse.response)) yield "function_response.response must be an object";
    if (/[{,]"\$ref":/.test(JSON.stringify(functionResponse ?? {}))) {
      yield "The referenced name in function_response.response does not match to a display_name";
    }
  }
}

function* faultsInPairing(before: Json, content: Json): Generator<string> {
  const asked = ofKind(before, "functionCall").map(({ functionCall }) => functionCall);
  const answered = ofKind(content, "functionResponse").map(({ functionResponse }) => functionResponse);
  if (asked.length !== answered.length) yield "The number of function response parts must equal that of call parts.";
  if (asked.some(({ id, name }, at) => answered[at].name !== name || (id && answered[at].id !== id))) {
    yield "A function response does not match its call.";
  }
  if (ofKind(content, "functionCall")[0] && (!before || before.role === "model")) {
    yield "A function call turn must come immediately after a user turn or a function response turn.";
  }
}

function* faultsInSignatures(contents: Json[]): Generator<string> {
  const lastSaid = contents.findLastIndex((content) => content.role !== "model" && ofKind(content, "text")[0]);
  for (const [at, content] of contents.entries()) {
    const [first] = ofKind(content, "functionCall");
    const signature = first?.thoughtSignature;
    if (first && !signature && at > lastSaid)
      yield "Function call is missing a thought_signature in functionCall parts.";
    if (signature && ![SIGNATURE, "skip_thought_signature_validator"].includes(signature)) {
      yield "Corrupted thought signature.";
    }
  }
}

export const gemini: Provider = {
  env: (url, key) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key }),
  modelOf: (path) => /^\/v1(?:beta)?\/models\/([^:/]+):(?:streamG|g)enerateContent/.exec(path)?.[1],
  listing(path) {
    if (!/^\/v1beta\/models(\?|$)/.test(path)) return undefined;
    const [first, ...rest] = MODELS.map((id) => ({ name: `models/${id}` }));
    return path.includes("pageToken=more") ? { models: [first] } : { models: rest, nextPageToken: "more" };
  },
  refuseKey({ headers, path }, key) {
    if (headers["x-goog-api-key"] === key || path.includes(`key=${key}`)) return undefined;
    const details = [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "API_KEY_INVALID" }];
    return geminiError(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", details);
  },
  refuse({ model, body }) {
    if (!MODELS.includes(model)) return geminiError(404, "NOT_FOUND", `models/${model} is not found.`);
    const [fault] = faultsInBody(body);
    return fault ? geminiError(400, "INVALID_ARGUMENT", fault) : undefined;
  },
  answer({ text, calls = [] }, { path, model, body }) {
    const parts = [
      ...(text ? [{ text }] : []),
      ...calls.map((call, at) => ({
        functionCall: { id: `fc-${body.contents.length}-${at}`, ...call },
        thoughtSignature: at === 0 ? SIGNATURE : undefined,
      })),
    ];
    const chunk = (some: unknown[], finishReason?: string) => ({
      candidates: [{ content: { role: "model", parts: some }, finishReason }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 7, thoughtsTokenCount: 3, totalTokenCount: 110 },
      modelVersion: `${model}-001`,
    });
    if (!path.includes(":stream")) return { status: 200, body: chunk(parts, "STOP") };
    const chunks = [...parts.map((part) => chunk([part])), chunk([{ text: "" }], "STOP")];
    if (!path.includes("alt=sse")) return { status: 200, body: chunks };
    const events = chunks.map((each) => `data: ${JSON.stringify(each)}\r\n\r\n`).join("");
    return { status: 200, body: events, headers: { "content-type": "text/event-stream" } };
  },
};
