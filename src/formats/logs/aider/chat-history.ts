/** aider's `.aider.chat.history.md`: what the terminal showed. A run for each time that aider was started. */
import * as z from "zod";
import type { Usage } from "../../../trace/message.ts";
import { type Container, eachLine } from "../../file/container.ts";
import { anyRecord, eachRecord, type Format, type ReadContext } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { said, usageOf } from "../../shared/messages.ts";

const Passage = z.object({ by: z.enum(["user", "aider", "model"]), lines: z.array(z.string()) });
type Passage = z.infer<typeof Passage>;

const Chat = z.object({ aider: z.literal("chat"), startedAt: maybe.time, passages: z.array(Passage) });

const STARTED = /^# aider chat started at (.*)/;
const MARKED = /^(####|>)(?:\s|$)/;

export const aiderChatHistory: Container = {
  holds: (head) => STARTED.test(head.trimStart()),
  async unpack(file, emit) {
    // aider ends what it and the user say with two spaces, unless an editor has trimmed them since. A Markdown
    // formatter trims only those that end a paragraph.
    const hasEndings = /^(?:>|####).* {2}\r?\n\r?\n/m.test(file.head);
    let chat: { place: string; startedAt: string; lines: string[] } | undefined;
    function finish(): void {
      if (!chat) return;
      const { place, startedAt, lines } = chat;
      const size = lines.reduce((sum, line) => sum + line.length, 0);
      emit({ value: { aider: "chat", startedAt, passages: passagesOf(lines, hasEndings) }, place, size });
    }
    await eachLine(file, (line, number) => {
      const [, startedAt] = STARTED.exec(line) ?? [];
      if (!startedAt) return void chat?.lines.push(line);
      finish();
      chat = { place: `line ${number}`, startedAt, lines: [] };
    });
    finish();
  },
};

/**
 * Only the first line of a message of aider's is marked, and only its last has the ending. A heading or a quote in a
 * reply has a mark and no ending.
 */
function passagesOf(lines: string[], hasEndings: boolean): Passage[] {
  const passages: Passage[] = [];
  // Without endings, it is the receipt that ends a reply, in the versions that print one.
  const hasReceipts = lines.some((line) => line.startsWith("> Tokens: "));
  let isOpen = false;
  for (const line of lines) {
    const last = passages.at(-1);
    const mayEnd = !(hasReceipts && last?.by === "model") || line.startsWith("> Tokens: ");
    const isEnded = line.endsWith("  ") || (!hasEndings && mayEnd);
    const [prefix = "", mark] = MARKED.exec(line) ?? [];
    const isMarked = mark !== undefined && (isEnded || (mark === ">" && last?.by !== "model"));
    // A blank line comes before each reply.
    const goesOn: boolean = isOpen || line === "" || last?.lines.at(-1) !== "";
    const by: Passage["by"] = isMarked ? (mark === ">" ? "aider" : "user") : goesOn && last ? last.by : "model";
    const text = isMarked ? line.slice(prefix.length).trimEnd() : line;
    if (by === last?.by) last.lines.push(text);
    else if (isMarked || line !== "") passages.push({ by, lines: [text] });
    isOpen = by === "aider" && (isMarked || isOpen) && !isEnded;
  }
  return passages;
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
      const usage = usageIn(passages[at + 1]?.by === "aider" ? (texts[at + 1] ?? "") : "");
      conversation.reply({ model, usage, reply: { text, toolCalls: [] } });
    }
  }
  conversation.close();
}

/** `Tokens: 2.5k sent, 1.2k cache hit, 80 received. Cost: $0.01 message, …`. Counts over 1,000 are rounded. */
function usageIn(text: string): Usage | undefined {
  const receipt = text.match(RECEIPT)?.join(" ") ?? "";
  const countOf = (what: string) => {
    const [, digits, thousands] = new RegExp(`(\\d[\\d,]*(?:\\.\\d+)?)(k?) ${what}`).exec(receipt) ?? [];
    return digits === undefined ? undefined : Number(digits.replaceAll(",", "")) * (thousands ? 1000 : 1);
  };
  return usageOf({
    input: countOf("sent"),
    output: countOf("received"),
    cached: countOf("cache hit"),
    cacheWrite: countOf("cache write"),
    dollars: countOf("(?:message|request)"),
  });
}
