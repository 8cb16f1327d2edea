/** What the two encoders share. */
import type { Input, Reply } from "../trace/message.ts";
import type { JsonObject } from "./json.ts";
import { type Note, type PairedMessage, toPaired } from "./pairing.ts";
import { readSettings, type Settings } from "./settings.ts";
import { type Toolbox, toToolbox } from "./tools.ts";

export type Translation = {
  body: JsonObject;
  /** What was dropped or invented, each kind once. */
  notes: string[];
  /** Reads the reply to this body in the terms of the original input. */
  restore(reply: Reply): Reply;
};

export type Prepared = { history: PairedMessage[]; toolbox: Toolbox; settings: Settings; note: Note };

export const IMAGE_PLACEHOLDER = "[image omitted]";

export function translate(input: Input, write: (prepared: Prepared) => JsonObject): Translation {
  const notes = new Set<string>();
  const note: Note = (text) => notes.add(text);
  const toolbox = toToolbox(input, note);
  const history = endingOnUser(toPaired(input.messages, note), note);
  const body = write({ history, toolbox, settings: readSettings(input.params ?? {}, note), note });
  return { body, notes: [...notes], restore: toolbox.restore };
}

/** Gemini refuses to go on from its own message, and chat servers would complete it instead of replying. */
function endingOnUser(history: PairedMessage[], note: Note): PairedMessage[] {
  const last = history.findLast(({ message }) => message.role !== "system");
  if (last?.message.role === "user" || last?.exchanges.length) return history;
  note('Invented a last user message, "Continue.", since the input did not end with one.');
  return [...history, { message: { role: "user", text: "Continue." }, exchanges: [] }];
}
