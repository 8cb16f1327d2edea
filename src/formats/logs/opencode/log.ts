/** opencode's sessions: from `opencode export`, from its server's API, and the events of `opencode run --format json`. */

import * as z from "zod";
import { groupBy } from "../../../trace/group-by.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import type { Header } from "../../shared/run.ts";
import { readSession } from "./session.ts";

const sessionId = z.string().startsWith("ses");

const Exported = z.object({ info: z.object({ id: sessionId }), messages: z.array(z.unknown()) });

/** What a database, a folder or a transcript unpacks into. `lacks` says what the latter has lost. */
const Unpacked = z.object({ opencode: z.array(z.unknown()), lacks: maybe.string });

const Listed = z.object({ info: z.looseObject({ sessionID: sessionId }), parts: z.array(z.unknown()) });

const Printed = z.object({
  type: z.string(),
  sessionID: sessionId,
  timestamp: z.number(),
  part: z.looseObject({ messageID: z.string(), synthetic: maybe.boolean }).optional(),
  error: maybe.anything,
});
type Printed = z.infer<typeof Printed>;

const NO_PROMPT = "The output of `opencode run` holds no prompts; `opencode export` does.";

export const opencode: Format = {
  name: "opencode",
  title: "opencode",
  recognises: anyRecord(z.union([Exported, Unpacked, Listed, Printed])),
  open,
};

function open(context: ReadContext): LogReader {
  const listed: z.infer<typeof Listed>[] = [];
  const printed: Printed[] = [];
  const keep = <T>(list: T[], record: T | undefined) => record && list.push(record);
  return {
    add(raw) {
      if ("opencode" in raw) {
        const { opencode: messages = [], lacks } = context.parse(Unpacked, raw) ?? {};
        readSession(context, messages, partial(lacks));
      } else if ("sessionID" in raw) keep(printed, context.parse(Printed, raw));
      else if ("parts" in raw) keep(listed, context.parse(Listed, raw));
      else readSession(context, context.parse(Exported, raw)?.messages ?? []);
    },
    finish() {
      for (const messages of groupBy(listed, ({ info }) => info.sessionID).values()) readSession(context, messages);
      for (const events of groupBy(printed, ({ sessionID }) => sessionID).values())
        readSession(context, messagesOf(events), partial(NO_PROMPT));
    },
  };
}

function partial(reason: string | undefined): Partial<Header> {
  return reason ? { fidelity: "partial", fidelityNote: reason, notReplayable: reason } : {};
}

/** Each event is a finished part of a message, or the error that ended a call. */
function messagesOf(events: Printed[]): unknown[] {
  const messages = groupBy(events, ({ part, timestamp }) => part?.messageID ?? `${timestamp}`);
  return [...messages].map(([id, own]) => {
    const parts = own.flatMap(({ part }) => part ?? []);
    // The only words of the user's that are printed are those that opencode wrote for them.
    const role = parts[0]?.synthetic ? "user" : "assistant";
    return { info: { id, role, time: { created: own[0]?.timestamp }, error: own[0]?.error }, parts };
  });
}
