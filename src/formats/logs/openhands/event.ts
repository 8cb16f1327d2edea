import type { Message, Reply, Tool } from "../../../trace/message.ts";
import type { Call } from "../../shared/conversation.ts";

/** What an event of either generation of OpenHands means for the conversation. */
export type Event =
  | { kind: "told"; id: unknown; messages: Message[]; tools?: Tool[] }
  /** Events with the same `responseId` are one model call. */
  | { kind: "replied"; id: unknown; responseId?: string; call: Call & { reply: Reply } }
  | { kind: "condensed"; isForgotten(id: unknown): boolean; summary: Message[] };
