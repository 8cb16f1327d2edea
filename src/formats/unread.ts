/** Kinds of JSON that people take for an agent's log, and that we do not read. Naming one beats misreading it. */
import * as z from "zod";
import type { JsonObject } from "../wire/json.ts";
import { fits, specimensOf } from "./format.ts";

const some = z.array(z.unknown());
const fields = z.looseObject({});

const UNREAD: [description: string, shape: z.ZodType][] = [
  [
    "what Cline's or Roo's panel showed; give the api_conversation_history.json beside it",
    z.object({ ts: z.number(), type: z.literal("say"), say: z.string() }),
  ],
  [
    "one file of opencode's storage; give the whole storage folder, or the output of `opencode export`",
    z.object({ id: z.string().regex(/^(?:msg|prt)_/), sessionID: z.string() }),
  ],
  [
    "a HAR archive of HTTP requests, which is not read",
    z.object({ log: z.object({ creator: fields, entries: some }) }),
  ],
  [
    "a list of Langfuse's traces without their observations; export the observations, or download a trace",
    z.union([
      z.object({ htmlPath: z.string(), observations: z.array(z.string()) }),
      z.object({ data: z.tuple([z.object({ htmlPath: z.string() })], z.unknown()) }),
      z.object({ bookmarked: z.boolean(), public: z.boolean(), timestamp: z.string() }),
    ]),
  ],
  ["a cassette of gRPC calls, or of none", z.object({ version: z.number(), interactions: some })],
  ["a Jupyter notebook, which is not read", z.object({ nbformat: z.number(), cells: some })],
  ["ChatGPT's data export, which is not read", z.object({ mapping: fields, current_node: z.string() })],
  ["Claude's data export, which is not read", z.object({ uuid: z.string(), chat_messages: some })],
  ["a Copilot Chat export, which is not read", z.object({ responderUsername: z.string(), requests: some })],
  [
    "only the answer of Claude Code; run it with `--output-format stream-json --verbose`, or give the session's file",
    z.object({ type: z.literal("result"), session_id: z.string(), num_turns: z.number() }),
  ],
  [
    "only the answer of Gemini CLI; run it with `--output-format stream-json`, or give the session's file",
    z.object({ response: z.string(), stats: z.object({ models: fields, tools: fields }) }),
  ],
  ["promptfoo's results, which are not read", z.object({ evalId: z.unknown(), results: z.object({ results: some }) })],
  [
    "a trace of the OpenAI Agents SDK, which is not read; run the agent under `turnscope record`",
    z.object({ object: z.literal("trace.span"), span_data: fields }),
  ],
];

/** What the file is, if it is one of these. */
export function describeUnread(sample: JsonObject[]): string | undefined {
  const known = UNREAD.find(([, shape]) => specimensOf(sample).some((record) => fits(shape, record)));
  return known && `it is ${known[0]}`;
}
