/**
 * What our exports say beside another tool's shape, which has no place for it, so that a run comes back with the same
 * diagnosis. Other tools ignore it.
 */
import * as z from "zod";
import type { TurnDraft } from "../../trace/draft.ts";
import {
  Attempt,
  CallError,
  EndEvent,
  OutcomeEvent,
  RunEvent,
  ToolResult,
  type Turn,
  World,
} from "../../trace/events.ts";
import { type Message, Reply, Section } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { defined, nonEmpty } from "../../wire/json.ts";

const MessageNote = z.object({
  at: z.number(),
  /** The sections that were sent as this one message, each with its length. */
  sections: z.array(z.tuple([Section, z.number()])).optional(),
  isError: z.boolean().optional(),
  sentAs: z.string().optional(),
});
type MessageNote = z.infer<typeof MessageNote>;

const Notes = z.object({
  /** On the first turn. */
  run: RunEvent.pick({ task: true, url: true, fidelity: true, fidelityNote: true, notReplayable: true }).optional(),
  previous: z.number().int().positive().nullable().optional(),
  messages: z.array(MessageNote).optional(),
  targets: z.array(z.string().nullable()).optional(),
  finish: Reply.shape.finish,
  error: CallError.optional(),
  attempts: z.array(Attempt).optional(),
  world: World.pick({ kind: true, url: true, pruner: true }).extend({ content: z.string().optional() }).optional(),
  outcome: OutcomeEvent.omit({ type: true, turn: true })
    .extend({ results: z.array(ToolResult) })
    .optional(),
  /** On the last turn. */
  end: EndEvent.omit({ type: true, result: true }).optional(),
});
export type Notes = z.infer<typeof Notes>;

const SECTION_BREAK = "\n\n";

/** A turn's messages as they were sent, and the notes that undo that. */
export function withNotes(run: StoredRun, turn: Turn): { messages: Message[]; notes: Notes } {
  const groups = groupSections(turn.input.messages);
  const calls = turn.reply?.toolCalls ?? [];
  const { world } = turn;
  // Our own snapshots are large, and their outcomes already say what changed.
  const content = world?.blob && world.kind !== "snapshot" ? run.blob(world.blob)?.toString() : undefined;
  const notes = Notes.parse({
    run: turn.turn === 1 ? run.header : undefined,
    previous: turn.previous,
    messages: nonEmpty(groups.flatMap(noteOn)),
    targets: calls.some(({ target }) => target) ? calls.map(({ target }) => target ?? null) : undefined,
    finish: turn.reply?.finish,
    error: turn.error,
    attempts: turn.attempts,
    world: world && { ...world, content },
    outcome: turn.outcome,
    end: turn.turn === run.turnCount ? run.end : undefined,
  });
  return { messages: groups.map(joinSections), notes };
}

type Group = [Message, ...Message[]];

function groupSections(messages: Message[]): Group[] {
  const groups: Group[] = [];
  for (const message of messages) {
    const last = groups.at(-1);
    if (message.section && last?.[0].section && last[0].role === message.role) last.push(message);
    else groups.push([message]);
  }
  return groups;
}

function joinSections(group: Group): Message {
  if (group.length === 1) return group[0];
  const images = nonEmpty(group.flatMap((part) => part.images ?? []));
  return { role: group[0].role, text: group.map(({ text }) => text).join(SECTION_BREAK), images };
}

function noteOn(group: Group, at: number): MessageNote[] {
  const sections = nonEmpty(
    group.flatMap(({ section, text }): [Section, number][] => (section ? [[section, text.length]] : [])),
  );
  const note = nonEmpty(defined({ sections, isError: group[0].isError, sentAs: group[0].sentAs }));
  return note ? [{ at, ...note }] : [];
}

export function readNotes(raw: unknown): Notes | undefined {
  return raw === undefined ? undefined : Notes.safeParse(raw).data;
}

type Draft = Omit<TurnDraft, "type">;

/** `draft` holds its whole input. `turn` is the number that it will get. */
export function applyNotes(draft: Draft, notes: Notes, turn: number): Draft {
  const noted = new Map(notes.messages?.map((note) => [note.at, note]));
  const messages = draft.input.messages.flatMap((message, at) => restore(message, noted.get(at)));
  const toolCalls = draft.reply?.toolCalls.map((call, at) =>
    defined({ ...call, target: notes.targets?.[at] ?? undefined }),
  );
  return {
    ...draft,
    // Lines may have been cut out of the file since.
    previous: (notes.previous ?? 0) < turn ? notes.previous : undefined,
    input: { ...draft.input, messages },
    reply: draft.reply && { ...draft.reply, toolCalls: toolCalls ?? [], finish: notes.finish },
    error: notes.error ?? draft.error,
    attempts: notes.attempts,
    world: notes.world ?? draft.world,
  };
}

function restore(message: Message, note: MessageNote | undefined): Message[] {
  if (!note) return [message];
  const { sections, isError, sentAs } = note;
  if (!sections) return [defined({ ...message, isError, sentAs })];
  let start = 0;
  return sections.map(([section, length], at) => {
    const isLast = at === sections.length - 1;
    const text = message.text.slice(start, isLast ? undefined : start + length);
    start += length + SECTION_BREAK.length;
    return defined({ role: message.role, section, text, images: isLast ? message.images : undefined });
  });
}
