/** What a recorded agent was asked and how it ended. Its command line and its exit code say neither. */
import type { TurnDraft } from "../trace/draft.ts";
import type { EndEvent } from "../trace/events.ts";
import type { Input } from "../trace/message.ts";
import type { Redactor } from "../trace/redact.ts";
import { excerpt } from "../trace/text.ts";

export type RunEnd = Pick<EndEvent, "status" | "reason" | "answer">;

export type Synopsis = {
  add(turn: TurnDraft): void;
  /** An agent that reaches its limit of steps exits as if it were done. */
  corrected(end: RunEnd): RunEnd;
};

const TASK_LENGTH = 500;
const MARKED_TASK = /<(user_request|task|user_query)>(.*?)<\/\1>/s;
const INJECTED = /^# AGENTS\.md.*|^Generate a title for this conversation:|<([\w -]+)>.*?<\/\1>/gs;

/** The user's first words, without the context that harnesses put before and among them. */
export function taskIn({ messages, params }: Input, redact: Redactor): string | undefined {
  // A request for one token only probes the key or the quota.
  if (params?.maxOutputTokens === 1) return undefined;
  const texts = messages.filter(({ role }) => role === "user").map(({ text }) => text);
  const marked = texts.map((text) => MARKED_TASK.exec(text)?.[2]);
  const task = [...marked, ...texts.map((text) => text.replace(INJECTED, ""))].find((text) => text?.trim());
  // A key that was cut in two would no longer be known.
  return task && excerpt(redact.text(task.trim()), TASK_LENGTH);
}

/** Many frameworks take the answer through a tool, which nothing follows. */
const GIVES_ANSWER = /done|final|finish|submit|answer|complet|output|result|respon[ds]|terminate|exit|stop/i;

export function createSynopsis(): Synopsis {
  let replies = 0;
  let hasTools = false;
  let unanswered: string | undefined;
  return {
    add({ input, reply }) {
      // Beside calls with tools, one without is a side call, as for a title.
      if (!reply || (hasTools && !input.tools)) return;
      hasTools ||= input.tools !== undefined;
      replies++;
      const isForced = typeof input.params?.toolChoice === "object";
      // Code or JSON in a reply's text may just as well be its answer.
      const name = reply.toolCalls.at(-1)?.name;
      unanswered = name && !isForced && !GIVES_ANSWER.test(name) ? name : undefined;
    },
    corrected(end) {
      if (end.status !== "done" || unanswered === undefined || replies < 2) return end;
      return {
        status: "limit",
        reason: `The model's last call, to ${unanswered}, was never answered, as at a limit of steps.`,
      };
    },
  };
}
