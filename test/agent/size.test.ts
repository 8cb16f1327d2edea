import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { NO_MEMORY, remember } from "../../src/agent/memory.ts";
import { offeredTools } from "../../src/agent/tools.ts";
import { DEFAULT_BUDGET } from "../../src/page/pruners.ts";
import { layOut } from "../../src/prompt/layout.ts";
import { SYSTEM_PROMPT } from "../../src/prompt/system.ts";

// Groq's free tier counts the cap on the output against its 8,000 tokens a minute.
const ROOM = 8000 - 2048;

test("a request after the longest reply, with every tool and a full view, fits Groq's free tier", () => {
  const fields = Array.from({ length: 20 }, (_, at) => ({ ref: `e${100 + at}`, name: `textbox "Address line ${at}"` }));
  const intentions = fields.map(({ ref, name }) => ({
    decision: { type: "act", action: { name: "type", args: { ref, text: "14 Harbour Street" } }, plan: "Fill it in." },
    before: `[${ref}] ${name} required=true value=""`,
    row: { ref: "e9", words: "Where should we send the parcel? We deliver on weekdays only." },
  }));
  const effectOf = (summary: string) => ({ changed: true, summary: `CHANGED: ${summary}`, changes: [] });
  const said = fields.map(({ name }) => `${name} value "" → "14 Harbour Street"`);
  const results = fields.map(({ name }, at) => ({ text: `Typed into ${name}.`, effect: effectOf(said[at]) }));
  const memory = remember(NO_MEMORY, { turn: 1, intentions, results, effect: effectOf(said.join("; then ")) }, true);

  const tools = offeredTools({ canUpload: true, canLook: true });
  const { messages } = layOut(SYSTEM_PROMPT, tools, { task: "Send the parcel.", ...memory, view: "" });
  const size = countTokens(messages.map(({ text }) => text).join("\n") + JSON.stringify(tools));
  expect(size + DEFAULT_BUDGET).toBeLessThan(ROOM);
});
