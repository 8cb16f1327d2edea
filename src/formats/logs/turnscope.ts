/** Our own traces, when they were saved some other way or are being imported. */
import { dirname } from "node:path";
import * as z from "zod";
import { readBlob } from "../../trace/blobs.ts";
import { createRestorer } from "../../trace/copies.ts";
import { applyDelta } from "../../trace/delta.ts";
import type { TurnDraft, WorldDraft } from "../../trace/draft.ts";
import {
  type Exchange,
  type OutcomeEvent,
  previousOf,
  type RunEvent,
  type StoredInput,
  type TurnEvent,
  type World,
} from "../../trace/events.ts";
import { isRange, numberedMessages, resolveInput } from "../../trace/input.ts";
import type { Input, Message, Tool } from "../../trace/message.ts";
import { parseEvent } from "../../trace/reader.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../format.ts";

export const turnscope: Format = {
  name: "turnscope",
  title: "its own traces",
  recognises: anyRecord(
    z.union([
      z.object({ type: z.literal("run"), version: z.number() }),
      z.object({ type: z.literal("turn"), turn: z.number(), input: z.object({ messages: z.array(z.unknown()) }) }),
    ]),
  ),
  open,
};

const HEADLESS: RunEvent = {
  type: "run",
  version: 1,
  id: "",
  source: "import",
  fidelity: "partial",
  fidelityNote: "The trace has lost its first line.",
};

// A request body is stored as a change to a recent one.
const REMEMBERED_BODIES = 1024;

function open(context: ReadContext): LogReader {
  let run: ReturnType<typeof startRun> | undefined;
  return {
    add(record) {
      const { event, problem } = parseEvent(record);
      if (!event) return context.skip(problem ?? "it is not a trace event");
      if (event.type === "run") {
        run?.sink.close();
        run = startRun(context, event);
        return;
      }
      run ??= startRun(context, HEADLESS);
      if (event.type === "turn" && run.numbers.has(event.turn)) context.skip(`turn ${event.turn} comes twice`);
      else if (event.type === "turn") run.addTurn(event);
      else if (event.type === "end") run.sink.append(event);
      else if (run.numbers.has(event.turn)) run.addOutcome(event);
    },
  };
}

function startRun(context: ReadContext, { type, version, id, pid, ...header }: RunEvent) {
  const sink = context.startRun(header);
  const blob = (name?: string) =>
    name && context.source !== "-" ? readBlob(dirname(context.source), name) : undefined;
  /** A turn's new number, which differs from its old one after a line that was skipped. */
  const numbers = new Map<number, number>();
  const { restore } = createRestorer();
  const messages = new Map<number, Message>();
  const tools = new Map<number, Tool[]>();
  const bodies = new Map<number | undefined, string>();

  function withImages(message: Message): Message {
    const images = message.images?.map(({ blob: name, ...image }) => ({
      data: blob(name)?.toString("base64"),
      ...image,
    }));
    return images ? { ...message, images } : message;
  }

  function inputOf(turn: number, abridged: StoredInput): Input {
    const restored = restore(turn, abridged);
    const stored = {
      ...restored,
      messages: restored.messages.map((piece) => (isRange(piece) ? piece : withImages(piece))),
    };
    for (const [number, message] of numberedMessages(stored)) messages.set(number, message);
    if (stored.tools) tools.set(turn, stored.tools);
    return resolveInput(stored, { message: (number) => messages.get(number), tools: (holder) => tools.get(holder) });
  }

  function worldOf({ blob: name, screenshot, ...world }: World): WorldDraft {
    return { ...world, content: blob(name)?.toString(), screenshot: blob(screenshot) };
  }

  function exchangeOf(turn: number, { request: delta, requestBase, ...http }: Exchange): TurnDraft["http"] {
    const request = applyDelta(bodies.get(requestBase) ?? "", delta);
    bodies.set(turn, request);
    bodies.delete(turn - REMEMBERED_BODIES);
    return { ...http, request };
  }

  function addTurn({ turn, previous, input, world, http, ...call }: TurnEvent): void {
    const before = previousOf({ turn, previous });
    sink.append({
      ...call,
      previous: before === null ? null : numbers.get(before),
      world: world && worldOf(world),
      input: inputOf(turn, input),
      http: http && exchangeOf(turn, http),
    });
    numbers.set(turn, numbers.size + 1);
  }

  function addOutcome({ turn, results, ...outcome }: OutcomeEvent): void {
    const drafts = results.map(({ world, ...result }) => ({ ...result, world: world && worldOf(world) }));
    sink.append({ ...outcome, turn: numbers.get(turn), results: drafts });
  }

  return { sink, numbers, addTurn, addOutcome };
}
