/** The counts and prices of a task's calls, from the `ui_messages.json` that lies beside its history. */
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { BilledCall } from "../../../trace/events.ts";
import type { Usage } from "../../../trace/message.ts";
import { parseJson } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import { usageOf } from "../../shared/messages.ts";

const Receipt = maybe
  .object({
    apiProtocol: maybe.string,
    tokensIn: maybe.number,
    tokensOut: maybe.number,
    cacheReads: maybe.number,
    cacheWrites: maybe.number,
    cost: maybe.number,
  })
  .transform(({ apiProtocol, tokensIn, tokensOut: output, cacheReads: cached, cacheWrites: cacheWrite, cost }) => {
    const inCache = (cached ?? 0) + (cacheWrite ?? 0);
    if (tokensIn === undefined || tokensIn + inCache === 0) return undefined;
    // Cline leaves the cache's tokens out of `tokensIn`. Roo, which names the protocol, used to do so for Anthropic's.
    const input = apiProtocol && tokensIn >= inCache ? tokensIn : tokensIn + inCache;
    return usageOf({ input, output, cached, cacheWrite, dollars: cost || undefined });
  });

const Request = z.object({
  say: z.literal("api_req_started"),
  ts: maybe.time,
  conversationHistoryIndex: maybe.number,
  text: maybe.json(Receipt),
});

export type Receipts = {
  take(reply: { index: number; ts?: string }): { timestamp?: string; usage?: Usage };
  /** Of calls whose replies the history no longer holds, as after a summary or an undo. */
  rest(): BilledCall[];
};

/** Cline says how long the history was when a request began. Roo gives times instead. */
export function receiptsBeside(source: string): Receipts {
  const folder = basename(source) === "api_conversation_history.json" ? dirname(source) : source;
  const requests = maybe.list(Request).parse(parseJson(textAt(join(folder, "ui_messages.json"))));
  const left = new Set(requests);
  return {
    take({ index, ts }) {
      const request =
        requests.findLast(({ conversationHistoryIndex }) => conversationHistoryIndex === index - 2) ??
        requests.findLast((its) => ts && its.ts && its.ts < ts);
      return request && left.delete(request) ? { timestamp: request.ts, usage: request.text } : {};
    },
    rest: () => [...left].flatMap(({ ts: timestamp, text: usage }) => (usage ? [{ timestamp, usage }] : [])),
  };
}

function textAt(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
