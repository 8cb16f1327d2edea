/** Gives each model call of a Codex session its token counts, which stand on lines of their own. */
import * as z from "zod";
import type { BilledCall } from "../../../trace/events.ts";
import type { Usage } from "../../../trace/message.ts";
import type { JsonObject } from "../../../wire/json.ts";
import type { Conversation } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { readUsage } from "../../shared/messages.ts";
import { isSameJson } from "../../shared/resent.ts";

const Counts = maybe.via(readUsage);
const TokenCount = z.object({ info: maybe.object({ last_token_usage: Counts, total_token_usage: Counts }) });
const UsageRecord = z.object({ response_id: maybe.string, model: maybe.string, usage: Counts });

type Counter = {
  /** A reply begins. Gives its counts if they came first. */
  open(): BilledCall | undefined;
  /** Newer versions write one record for each call. */
  addRecord(payload: JsonObject): void;
  /** Every version writes this event, after a call and at other times too. */
  addEvent(payload: JsonObject, model?: string, session?: string): void;
};

export function createCounter(conversation: Conversation): Counter {
  let latest: "none" | "uncounted" | "counted" = "none";
  let total: Usage | undefined;
  let hasRecords = false;
  /** Some versions write a call's counts before its items. */
  let isAhead = false;
  let waiting: BilledCall | undefined;

  /** Counts that no reply is left for are those of a call that wrote no items, such as a compaction. */
  function charge(call: BilledCall): void {
    const { usage, responseId } = call;
    conversation.extend(latest === "uncounted" ? { usage, responseId } : { alsoBilled: [call] });
    if (latest === "uncounted") latest = "counted";
  }

  return {
    open() {
      const call = waiting;
      [latest, waiting] = [isAhead ? "counted" : "uncounted", undefined];
      return call;
    },
    addRecord(payload) {
      const { response_id: responseId, model, usage } = UsageRecord.parse(payload);
      [hasRecords, isAhead] = [true, false];
      if (usage) charge({ model, responseId, usage });
    },
    addEvent(payload, model, session) {
      const { last_token_usage: usage, total_token_usage: now = usage } = TokenCount.parse(payload).info;
      if (!usage || hasRecords || isSameJson(now, total)) return;
      total = now;
      isAhead ||= latest === "none" && isSameJson(now, usage);
      // These events have no id. A fork copies its parent's calls, and the running totals tell each from any other.
      const call = { model, usage, responseId: session && `${session}/${now?.input}/${now?.output}` };
      const due = isAhead ? waiting : call;
      if (due) charge(due);
      if (isAhead) waiting = call;
    },
  };
}
