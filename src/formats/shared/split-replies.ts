/**
 * Converters give each call of a reply a message of its own, which looks like turns whose results were lost.
 * What tells the two apart is whether a result follows for every call.
 */
import type { JsonObject } from "../../wire/json.ts";
import type { Ledger } from "../ledger.ts";
import type { AddMessage } from "./message-list.ts";
import { readMessage } from "./messages.ts";

type Held = { raw: JsonObject; where?: string };

/** Holds back the calls that come straight after a reply, and their results. Call `flush` at the end of the list. */
export function joiningSplitReplies(add: AddMessage, ledger: Ledger): { add: AddMessage; flush(): void } {
  let reply: JsonObject | undefined;
  const calls: Held[] = [];
  const results: Held[] = [];

  function flush(): void {
    if (calls.length === 0) return;
    const asked = [reply, ...calls.map(({ raw }) => raw)]
      .flatMap(readMessage)
      .flatMap(({ toolCalls = [] }) => toolCalls);
    const answers = results.flatMap(({ raw }) => readMessage(raw)).filter(({ role }) => role === "tool");
    const isOneReply = answers.length >= asked.length;
    for (const { raw, where } of calls.splice(0)) {
      if (isOneReply) ledger.note("Read a message of tool calls as part of the reply just before it", where);
      add(raw, where, isOneReply);
    }
    for (const { raw, where } of results.splice(0)) add(raw, where);
    reply = undefined;
  }

  return {
    flush,
    add(raw, where) {
      if (reply && results.length === 0 && isOnlyCalls(raw)) calls.push({ raw, where });
      else if (calls.length > 0 && readMessage(raw)[0]?.role === "tool") results.push({ raw, where });
      else {
        flush();
        add(raw, where);
        reply = raw.role === "assistant" ? raw : undefined;
      }
    },
  };
}

function isOnlyCalls(raw: JsonObject): boolean {
  const [message] = raw.role === "assistant" ? readMessage(raw) : [];
  return message?.toolCalls !== undefined && message.text === "";
}
