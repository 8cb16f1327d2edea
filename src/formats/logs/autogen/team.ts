/** What AutoGen's kinds of log share: several agents speak in one thread, which is read as one conversation. */
import * as z from "zod";
import type { ToolCall } from "../../../trace/message.ts";
import { defined, type JsonObject } from "../../../wire/json.ts";
import { type Format, type ReadContext, specimensOf } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import type { Ending } from "../../shared/run.ts";

export type Team = ReturnType<typeof rebuildRun>;

/** What a benchmark's harness writes beside the messages. */
const Beside = z.object({
  question: maybe.string,
  question_ID: maybe.id,
  task_id: maybe.id,
  is_correct: maybe.boolean,
  is_corrected: maybe.boolean,
});

type TeamLog = {
  name: string;
  title: string;
  /** Where a record may hold its thread. */
  threadsIn(record: JsonObject): unknown[];
  isThread(messages: unknown[]): boolean;
  /** Gives the ending, if the thread states one. */
  read(context: ReadContext, team: Team, messages: unknown[]): Ending | undefined;
};

const NOTE = "The agents' messages are shown as one conversation, without each agent's own prompt and view of it.";

/** A file is a thread, a message a record, or has a thread in each record. */
export function teamFormat({ name, title, threadsIn, isThread, read }: TeamLog): Format {
  const threadIn = (record: JsonObject) =>
    threadsIn(record).find((value): value is unknown[] => Array.isArray(value) && isThread(value));

  function readThread(context: ReadContext, messages: unknown[], record: JsonObject): void {
    const {
      question,
      question_ID,
      task_id: taskId = question_ID,
      is_corrected,
      is_correct: passed = is_corrected,
    } = Beside.parse(record);
    const team = rebuildRun(context, {
      fidelity: "partial",
      fidelityNote: NOTE,
      notReplayable: NOTE,
      task: question,
      taskId,
    });
    const ending = read(context, team, messages);
    team.close(passed === undefined ? ending : defined<Ending>({ status: "done", ...ending, passed }));
  }

  return {
    name,
    title,
    recognises: (sample) => specimensOf(sample).some(threadIn) || isThread(specimensOf(sample)),
    open(context) {
      const isBare = !context.sample.some(threadIn);
      const lists = new Map<number | undefined, unknown[]>();
      return {
        add(record, list) {
          if (isBare) return void (lists.get(list) ?? lists.set(list, []).get(list))?.push(record);
          const thread = threadIn(record) ?? threadsIn(record).find(Array.isArray);
          if (thread) readThread(context, thread, record);
          else context.skip("it holds no messages");
        },
        finish() {
          for (const messages of lists.values()) readThread(context, messages, {});
        },
      };
    },
  };
}

const CODE_BLOCK = /^[ \t]*```[ \t]*(python|py|sh|bash|shell|powershell|pwsh)[ \t]*\r?\n([\s\S]*?)\n[ \t]*```/gim;

/** An executor runs all the code of a message, and answers once. */
export function codeIn(text: string): ToolCall[] {
  const blocks = [...text.matchAll(CODE_BLOCK)];
  if (blocks.length === 0) return [];
  return [{ name: "run_code", args: { language: blocks[0]?.[1], code: blocks.map(([, , code]) => code).join("\n") } }];
}

/** By AutoGen's own defaults and its examples, the agents that have no model. */
export function isPersonOrExecutor(name: string): boolean {
  return /^(?:user|human|admin)\b|user.?proxy|terminal|executor/i.test(name);
}
