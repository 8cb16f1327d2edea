/** What both exports share. */
import type { Turn } from "../../trace/events.ts";
import type { Image, Message, Reply } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { type Notes, withNotes } from "../shared/notes.ts";

/** `messages` are as they were sent, with their images inline. */
export type ExportedTurn = { turn: Turn; messages: Message[]; notes: Notes };

/** One turn at a time, since all their inputs together grow with the square of the run. */
export function* exportedTurns(run: StoredRun): Generator<ExportedTurn> {
  const inline = (image: Image): Image => ({ ...image, data: image.blob && run.blob(image.blob)?.toString("base64") });
  for (let number = 1; number <= run.turnCount; number++) {
    const turn = run.turn(number);
    const { messages, notes } = withNotes(run, turn);
    const shown = (message: Message) => message.images?.map(inline).filter(({ data, url }) => data ?? url);
    yield {
      turn,
      notes,
      messages: messages.map((message) => (message.images ? { ...message, images: shown(message) } : message)),
    };
  }
}

export function finishOf({ finish, toolCalls }: Reply): "tool_calls" | "length" | "content_filter" | "stop" {
  if (finish === "length") return "length";
  if (finish === "blocked") return "content_filter";
  return toolCalls.length > 0 ? "tool_calls" : "stop";
}
