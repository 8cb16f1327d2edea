/** A run being imported. It starts with its first turn, which supplies what the log's own header does not. */
import type { OutcomeDraft, RunDraft, TurnDraft } from "../../trace/draft.ts";
import type { EndEvent } from "../../trace/events.ts";
import type { Message } from "../../trace/message.ts";
import { excerpt } from "../../trace/text.ts";
import type { ReadContext, RunSink } from "../format.ts";

export type Header = Omit<RunDraft, "source">;

export type Ending = Omit<EndEvent, "type">;

type Opening = Pick<TurnDraft, "input" | "timestamp" | "model">;

export type ImportedRun = {
  /** Takes the run's place among those of the file, for when its first turn has to wait. */
  start(first: Opening): unknown;
  /** Gives the turn's number. */
  turn(draft: Omit<TurnDraft, "type">): number;
  outcome(draft: Omit<OutcomeDraft, "type">): void;
  close(ending?: Ending): void;
};

const TASK_LENGTH = 500;

export function importRun(context: ReadContext, header: Header): ImportedRun {
  let sink: RunSink | undefined;
  let turns = 0;

  function start(first: Opening): RunSink {
    sink ??= context.startRun({
      source: "import",
      ...header,
      timestamp: header.timestamp ?? first.timestamp,
      task: excerpt(header.task ?? taskIn(first.input.messages), TASK_LENGTH) || undefined,
      model: header.model ?? first.model,
    });
    return sink;
  }

  return {
    start,
    turn(draft) {
      start(draft).append({ type: "turn", ...draft });
      return ++turns;
    },
    outcome: (draft) => void sink?.append({ type: "outcome", ...draft }),
    close(ending) {
      if (ending) sink?.append({ type: "end", ...ending });
      if (ending && !sink) context.note(describeEmptyRun(ending));
      sink?.close();
    },
  };
}

function describeEmptyRun({ reason }: Ending): string {
  return `Left out a run that ended before the model answered${reason ? ` (${excerpt(reason, 200)})` : ""}`;
}

/** For a log that has a grader's verdict, and says nothing else of how the run ended. */
export function gradedAs(passed: boolean | undefined): Ending | undefined {
  return passed === undefined ? undefined : { status: passed ? "done" : "failed", passed };
}

// Harnesses put their own context, and examples, in user messages before the user's.
const INJECTED = /^\s*(?:<[\w -]+>|# AGENTS\.md|Caveat:|Here is a demonstration)/;

export function isUsersOwn({ role, text }: Message): boolean {
  return role === "user" && !INJECTED.test(text);
}

function taskIn(messages: Message[]): string {
  const said = messages.filter(({ role, text }) => role === "user" && text !== "");
  return (said.find(isUsersOwn) ?? said.at(-1))?.text ?? "";
}
