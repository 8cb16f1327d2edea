/** Respells the messages of opencode's earlier and later storage as those of its exports. */
import * as z from "zod";
import { asObject, asObjects, type JsonObject } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import { textOf } from "../../shared/messages.ts";

export function inCurrentShape(raw: unknown): unknown {
  const message = asObject(raw);
  if (message.info) return raw;
  return typeof message.type === "string" ? fromTyped(message) : fromInline(message);
}

const Invocation = maybe.object({
  state: maybe.string,
  toolCallId: maybe.string,
  toolName: maybe.string,
  args: maybe.anything,
  result: maybe.anything,
});

/** Until version 0.3, a message held its own parts, and at first they were the AI SDK's. */
function fromInline({ parts, metadata, ...info }: JsonObject): JsonObject {
  const { assistant, ...details } = asObject(metadata);
  const respelled = asObjects(parts).map((part) => {
    if (!part.toolInvocation) return { callID: part.id, ...part };
    const {
      state,
      toolCallId: callID,
      toolName: tool,
      args: input,
      result: output,
    } = Invocation.parse(part.toolInvocation);
    return { type: "tool", tool, callID, state: { status: state === "result" ? "completed" : state, input, output } };
  });
  return { info: { ...info, ...details, ...asObject(assistant) }, parts: respelled };
}

const Failure = maybe.object({ message: maybe.string });

const Typed = z.object({
  type: maybe.text,
  text: maybe.text,
  command: maybe.text,
  output: maybe.text,
  summary: maybe.text,
  recent: maybe.text,
  model: maybe.object({ id: maybe.string, providerID: maybe.string }),
  error: Failure,
  content: maybe.list(
    z.looseObject({
      state: maybe.object({ status: maybe.string, input: maybe.anything, content: maybe.via(textOf), error: Failure }),
      time: maybe.object({ pruned: maybe.number }),
    }),
  ),
});

/** The table `session_message`, in which a message has a type and no role. */
function fromTyped(raw: JsonObject): JsonObject {
  const { type, model, error, content, ...its } = Typed.parse(raw);
  if (type !== "assistant") {
    const text = [its.text, its.command, its.output, its.summary, its.recent].filter(Boolean).join("\n");
    return {
      info: { id: raw.id, role: "user", summary: type === "compaction" },
      parts: text ? [{ type: "text", text }] : [],
    };
  }
  const parts = content.map(({ state, time, ...part }) => ({
    ...part,
    tool: part.name,
    callID: part.id,
    state: { ...state, output: state.content, error: state.error.message, time: { compacted: time.pruned } },
  }));
  const failure = error.message && { name: "Error", data: error };
  return { info: { ...raw, role: type, modelID: model.id, providerID: model.providerID, error: failure }, parts };
}

const GoRow = z.object({
  id: maybe.string,
  role: maybe.string,
  model: maybe.string,
  provider: maybe.string,
  created_at: maybe.number,
  parts: maybe.json(maybe.list(z.object({ type: z.string(), data: maybe.record }))),
});

/** The first opencode, which was written in Go and lives on as Crush, keeps results in messages of their own. */
export function fromGoRows(raws: unknown[], summaryId: unknown): JsonObject[] {
  const rows = maybe.list(GoRow).parse(raws);
  return rows.flatMap(({ id, role, model, provider, created_at: created, parts }, at) => {
    if (role === "tool") return [];
    const results: JsonObject[] = [];
    for (let next = at + 1; rows[next]?.role === "tool"; next++)
      results.push(...(rows[next]?.parts ?? []).map(({ data }) => data));
    const { reason: finish, message } = parts.findLast(({ type }) => type === "finish")?.data ?? {};
    const failure = finish === "canceled" ? "MessageAbortedError" : finish === "error" && "Error";
    const error = { name: failure, data: { message } };
    const info = {
      id,
      role,
      modelID: model,
      providerID: provider,
      time: { created },
      finish,
      error,
      summary: id === summaryId,
    };
    return [{ info, parts: parts.map(({ type, data }) => fromGoPart(type, data, results)) }];
  });
}

function fromGoPart(type: string, data: JsonObject, results: JsonObject[]): JsonObject {
  if (type !== "tool_call") return { ...data, type, text: data.text ?? data.thinking };
  const result = results.find(({ tool_call_id }) => tool_call_id === data.id);
  const status = result && (result.is_error ? "error" : "completed");
  const state = { status, input: data.input, output: result?.content, error: result?.content };
  return { type: "tool", tool: data.name, callID: data.id, state };
}
