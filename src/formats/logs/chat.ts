/** Plain lists of chat messages: a bare array, a message a line, or a conversation a record. */
import * as z from "zod";
import { readTools } from "../../wire/content.ts";
import { isObject, type JsonObject } from "../../wire/json.ts";
import type { Format, LogReader, ReadContext } from "../format.ts";
import { rebuildRun } from "../shared/conversation.ts";
import * as maybe from "../shared/maybe.ts";
import { followMessages } from "../shared/message-list.ts";
import { isMessage, readMessage, said } from "../shared/messages.ts";
import { isSameJson } from "../shared/resent.ts";
import { gradedAs } from "../shared/run.ts";
import { joiningSplitReplies } from "../shared/split-replies.ts";
import { createFieldReader } from "./calls/fields.ts";

const LIST_NAMES = ["messages", "conversation", "conversations", "history", "chat_history", "contents", "trajectory"];

/** What data sets of runs put beside the messages. */
const Labels = z.object({
  model: maybe.string,
  task_id: maybe.id,
  instance_id: maybe.id,
  resolved: maybe.boolean,
  passed: maybe.boolean,
});

export const chatList: Format = { name: "chat", title: "chat message lists", isLoose: true, recognises, open };

function messagesIn(record: JsonObject): JsonObject[] | undefined {
  const lists = LIST_NAMES.map((name) => record[name]);
  return lists
    .filter(Array.isArray)
    .find((list) => list.some(isMessage))
    ?.filter(isObject);
}

const isReply = (raw: unknown) => readMessage(raw)[0]?.role === "assistant";

/** A record that has a reply beside its messages, or messages that end by asking for one, is a call in a log. */
function recognises(sample: JsonObject[]): boolean {
  const fields = sample.map(createFieldReader());
  if (fields.some(({ prompt, reply, tool_calls }) => prompt && (reply ?? tool_calls) !== undefined)) return false;
  const lists = sample.map(messagesIn).filter((list) => list !== undefined);
  if (lists.length === 0)
    return sample.some(isMessage) && !fields.some(({ prompt }, at) => prompt && !isMessage(sample[at]));
  return lists.length === 1
    ? lists.flat().some(isReply)
    : lists.every((list) => list.some(isReply)) && !lists.some(isRequestAfter);
}

function isRequestAfter(list: JsonObject[], at: number, lists: JsonObject[][]): boolean {
  return !isReply(list.at(-1)) && startsWith(list, lists[at - 1] ?? []);
}

function startsWith(list: JsonObject[], start: JsonObject[]): boolean {
  return start.length > 0 && start.length < list.length && start.every((raw, at) => isSameJson(raw, list[at]));
}

function open(context: ReadContext): LogReader {
  let chat: ReturnType<typeof startChat> | undefined;
  let heldList: number | undefined;
  let held: JsonObject[] = [];

  function restart(record: JsonObject) {
    chat?.close();
    chat = startChat(context, record);
    return chat;
  }

  return {
    add(record, list) {
      const messages = messagesIn(record);
      if (messages) {
        // An agent that saves its whole conversation after each step writes the same one again, longer.
        const longer = startsWith(messages, held) ? chat : undefined;
        const { add } = longer ?? restart(record);
        for (const [at, message] of messages.entries())
          if (!longer || at >= held.length) add(message, `message ${at + 1}`);
        const beside = Object.values(record).filter((value) => !(Array.isArray(value) && value.includes(messages[0])));
        context.reconcile(beside, () => messages.flatMap(readMessage));
        held = messages;
      } else if (isMessage(record)) {
        (chat && list === heldList ? chat : restart({})).add(record);
        heldList = list;
      } else {
        context.skip("it is not a message");
        context.passOver(record);
      }
    },
    finish: () => chat?.close(),
  };
}

function startChat(context: ReadContext, record: JsonObject) {
  const { model, task_id, instance_id, resolved, passed = resolved } = Labels.parse(record);
  const fidelityNote = "Each input is taken to be all the messages before the reply.";
  const conversation = rebuildRun(context, { fidelityNote, model, taskId: task_id ?? instance_id }, { verbatim: true });
  conversation.offer(readTools(record.tools));
  conversation.tell(said("system", record.system));
  const { add, flush } = joiningSplitReplies(followMessages(conversation, context), context);
  return {
    add,
    close() {
      flush();
      conversation.close(gradedAs(passed));
    },
  };
}
