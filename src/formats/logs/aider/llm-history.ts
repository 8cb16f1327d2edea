/** aider's `.aider.llm.history`: every request and reply as text, each line after its role. */
import * as z from "zod";
import { Message } from "../../../trace/message.ts";
import { type Container, eachLine } from "../../file/container.ts";
import { anyRecord, type Format } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { createHistoryReader } from "../../shared/resent.ts";
import { type ImportedRun, importRun } from "../../shared/run.ts";
import { elapsed } from "../../shared/time.ts";

const Call = z.object({
  aider: z.literal("call"),
  messages: z.array(Message.pick({ role: true, text: true })),
  reply: z.string(),
  askedAt: maybe.time,
  answeredAt: maybe.time,
});

const HEADING = /^(TO LLM|LLM RESPONSE) (\d{4}-\S+)\s*$/;
const LINE = /^(SYSTEM|USER|ASSISTANT)(?: |$)/;
const RULE = "-------";

export const aiderLlmHistory: Container = {
  holds: (head) => HEADING.test(head.trimStart().split("\n", 1)[0] ?? ""),
  async unpack(file, emit) {
    let call: { place: string; askedAt?: string; answeredAt?: string; size: number } | undefined;
    let messages: { role: string; lines: string[] }[] = [];
    let reply: string[] = [];
    let opensMessage = true;

    function finish(): void {
      if (!call) return;
      const { place, size, ...times } = call;
      const said = messages.map(({ role, lines }) => ({ role, text: lines.join("\n") }));
      emit({ value: { aider: "call", ...times, messages: said, reply: reply.join("\n") }, place, size });
      [messages, reply] = [[], []];
    }

    await eachLine(file, (line, number) => {
      const [, heading, time] = HEADING.exec(line) ?? [];
      if (heading === "TO LLM") {
        finish();
        call = { place: `line ${number}`, askedAt: time, size: 0 };
      } else if (heading && call) call.answeredAt = time;
      else if (line.trimEnd() === RULE) opensMessage = true;
      else if (call && line.trim() !== "") {
        const [prefix = "", role] = LINE.exec(line) ?? [];
        call.size += line.length;
        if (role && opensMessage && !call.answeredAt) messages.push({ role: role.toLowerCase(), lines: [] });
        opensMessage = false;
        // Of a message that is a list of blocks, only each block's first line has the role.
        (call.answeredAt ? reply : messages.at(-1)?.lines)?.push(line.slice(prefix.length));
      }
    });
    finish();
  },
};

const NOTE = "The log has each input as lines of text, without the model's name, its settings or pictures.";

export const aiderCalls: Format = {
  name: "aider",
  title: "aider",
  recognises: anyRecord(Call),
  open(context) {
    let run: ImportedRun | undefined;
    const readHistory = createHistoryReader((raw) => [Message.parse(raw)]);
    return {
      add(raw) {
        const call = context.parse(Call, raw);
        if (!call) return;
        const { messages, keep } = readHistory(call.messages);
        // Examples and files come before the user's words, and a reminder of the rules after them.
        const task = messages.findLast(({ role }) => role === "user")?.text.split("\n\n", 1)[0];
        run ??= importRun(context, { fidelity: "reconstructed", fidelityNote: NOTE, task });
        if (call.reply === "") context.note("aider logged no reply, as it does when a call fails");
        run.turn({
          timestamp: call.askedAt,
          latencyMs: elapsed(call.askedAt, call.answeredAt),
          keep,
          input: { messages: messages.slice(keep) },
          reply: call.reply === "" ? undefined : { text: call.reply, toolCalls: [] },
        });
      },
      finish: () => run?.close(),
    };
  },
};
