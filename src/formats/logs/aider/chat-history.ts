/** aider's `.aider.chat.history.md`: what the terminal showed. A run for each time that aider was started. */
import * as z from "zod";
import { type Container, eachLine } from "../../file/container.ts";
import { anyRecord, eachRecord, type Format, type ReadContext } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { said, usageOf } from "../../shared/messages.ts";

const Passage = z.object({ by: z.enum(["user", "aider", "model"]), lines: z.array(z.string()) });
type Passage = z.infer<typeof Passage>;

const Chat = z.object({ aider: z.literal("chat"), startedAt: maybe.time, passages: z.array(Passage) });

const STARTED = /^# aider chat started at (.*)/;
const MARKED = /^(####|>)(?: |$)/;

export const aiderChatHistory: Container = {
  holds: (head) => STARTED.test(head.trimStart()),
  async unpack(file, emit) {
    // aider ends its own lines and the user's with two spaces, which tells them from a heading or quote in a reply.
    const ending = /^>.* {2}\r?$/m.test(file.head) ? "  " : "";
    let chat: { place: string; size: number; value: z.infer<typeof Chat> } | undefined;
    await eachLine(file, (line, number) => {
      const [, startedAt] = STARTED.exec(line) ?? [];
      if (startedAt) {
        if (chat) emit(chat);
        chat = { place: `line ${number}`, size: 0, value: { aider: "chat", startedAt, passages: [] } };
      } else if (chat) {
        const [prefix = "", mark] = (line.endsWith(ending) && MARKED.exec(line)) || [];
        const by = mark === ">" ? "aider" : mark ? "user" : "model";
        addLine(chat.value.passages, by, mark ? line.slice(prefix.length).trimEnd() : line);
        chat.size += line.length;
      }
    });
    if (chat) emit(chat);
  },
};

function addLine(passages: Passage[], by: Passage["by"], line: string): void {
  const last = passages.at(-1);
  // A blank line comes before each reply. Without one, this is more of a long message of aider's.
  const goesOn = last && (by === last.by || (by === "model" && (line === "" || last.lines.at(-1) !== "")));
  if (goesOn) last.lines.push(line);
  else if (line !== "") passages.push({ by, lines: [line] });
}

export const aiderChat: Format = {
  name: "aider",
  title: "aider",
  recognises: anyRecord(Chat),
  open: eachRecord(Chat, readChat),
};

const NO_INPUTS = "The chat history leaves out the prompts and the files; `aider --llm-history-file FILE` logs them.";
const MODEL = /^(?:Main model|Models?): (\S+)/m;
const RECEIPT = /^Tokens: .*$|^Cost: .*$/gm;

function readChat(context: ReadContext, { startedAt, passages }: z.infer<typeof Chat>): void {
  const texts = passages.map(({ lines }) => lines.join("\n").trim());
  const task = texts.find((text, at) => passages[at]?.by === "user" && !/^\/(?!ask |code |architect )/.test(text));
  const header = { timestamp: startedAt, task, fidelityNote: NO_INPUTS, notReplayable: NO_INPUTS };
  const conversation = rebuildRun(context, { ...header, fidelity: "partial" });
  let model: string | undefined;
  for (const [at, text] of texts.entries()) {
    const by = passages[at]?.by;
    if (by === "aider") model = MODEL.exec(text)?.[1] ?? model;
    if (by !== "model") conversation.tell(said("user", text.replace(RECEIPT, "").trim()));
    else {
      // Its token counts are rounded, so only the price is taken.
      const price = /Cost: \$([\d.]+) (?:message|request)/.exec(texts[at + 1] ?? "")?.[1];
      const usage = usageOf({ dollars: price === undefined ? undefined : Number(price) });
      conversation.reply({ model, usage, reply: { text, toolCalls: [] } });
    }
  }
  conversation.close();
}
