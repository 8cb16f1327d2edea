/**
 * OpenAI's Responses API and Gemini's Interactions API can hold a conversation on the server, so that a request
 * carries only what is new. The model still sees all of it, so the turn gets it back from the calls recorded before.
 */
import { LRUCache } from "lru-cache";
import type { TurnDraft } from "../trace/draft.ts";
import type { Turn } from "../trace/events.ts";
import type { Message } from "../trace/message.ts";
import { outputItems, replyAsMessage } from "../wire/decode.ts";
import { asString, type JsonObject } from "../wire/json.ts";

/** What ties a call to the server's copy of its conversation. */
export type ServerLink = {
  previous?: string;
  conversation?: string;
  response?: string;
  /** The input opens with the request's own instructions, the one thing that the server does not carry over. */
  hasInstructions: boolean;
};

export type ServerHistory = {
  /** The item of an earlier reply that has this id. */
  itemOf(id: string): JsonObject | undefined;
  /** The draft with its whole input, when its history is known. */
  restore(draft: TurnDraft, link: ServerLink): TurnDraft;
  /** Takes a draft that was restored and stored as `turn`. */
  remember(draft: TurnDraft, link: ServerLink, turn: number): void;
};

type Call = Pick<Turn, "input" | "reply"> & { http?: { response?: string } };

/** Only ids are kept for good. What they stand for is read back from the trace once it has left the caches. */
export function createServerHistory(storedTurn: (turn: number) => Call | undefined): ServerHistory {
  const holders = new Map<string, { turn: number; hasInstructions: boolean }>();
  const calls = new LRUCache<number, Call>({ max: 128 });
  const items = new LRUCache<string, JsonObject>({ max: 4096 });
  const callAt = (turn: number) => calls.get(turn) ?? storedTurn(turn);

  function cacheItems({ http }: Call): string[] {
    return outputItems(http?.response ?? "").flatMap((item) => {
      const id = asString(item.id);
      if (id) items.set(id, item);
      return id ?? [];
    });
  }

  return {
    itemOf(id) {
      const holder = items.has(id) ? undefined : holders.get(id);
      const call = holder && callAt(holder.turn);
      if (call) cacheItems(call);
      return items.get(id);
    },
    restore(draft, { previous, conversation, hasInstructions }) {
      const holder = holders.get(previous ?? conversation ?? "");
      const earlier = holder && callAt(holder.turn);
      if (!holder || !earlier?.reply) return draft;
      const own = draft.input.messages;
      const messages: Message[] = [
        ...own.slice(0, Number(hasInstructions)),
        ...earlier.input.messages.slice(Number(holder.hasInstructions)),
        replyAsMessage(earlier.reply),
        ...own.slice(Number(hasInstructions)),
      ];
      return { ...draft, previous: holder.turn, input: { ...draft.input, messages } };
    },
    remember({ input, reply, http }, { response, conversation, hasInstructions }, turn) {
      if (!reply || input.params?.other?.store === false) return;
      const call = { input, reply, http: { response: http?.response } };
      calls.set(turn, call);
      for (const id of [response, conversation, ...cacheItems(call)])
        if (id) holders.set(id, { turn, hasInstructions });
    },
  };
}
