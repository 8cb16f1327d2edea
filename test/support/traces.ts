import type { Draft, RunDraft, TurnDraft } from "../../src/trace/draft.ts";
import type { Message } from "../../src/trace/message.ts";
import { createRun } from "../../src/trace/writer.ts";

export const say = (role: Message["role"], text: string): Message => ({ role, text });

export function turnWith(messages: Message[], more: Partial<TurnDraft> = {}): TurnDraft {
  return { type: "turn", input: { messages }, reply: { text: "ok", toolCalls: [] }, ...more };
}

/** Turns of one conversation, each resending all that came before. */
export function growingTurns(count: number, size = 20): TurnDraft[] {
  const history = [say("system", "You sort mail."), say("user", "Sort the inbox.")];
  return Array.from({ length: count }, (_, at) => {
    const turn = turnWith([...history]);
    history.push(say("assistant", `Opening letter ${at}.`), say("user", `Letter ${at}: ${"x".repeat(size)}`));
    return turn;
  });
}

export function writeRun(dir: string, drafts: Draft[], header: Partial<RunDraft> = {}, name = "test") {
  const writer = createRun(name, { source: "record", fidelity: "exact", ...header }, { dir });
  for (const draft of drafts) writer.append(draft);
  writer.close();
  return writer;
}
