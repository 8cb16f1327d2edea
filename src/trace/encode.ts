/** Turns a source's drafts into the events that are stored: numbered, packed, redacted, with blobs set aside. */
import { imageExtension } from "./blobs.ts";
import { createCopier } from "./copier.ts";
import type { Draft, TurnDraft, WorldDraft } from "./draft.ts";
import { previousOf, type StoredInput, type TraceEvent, type TurnEvent, type World } from "./events.ts";
import type { Packed, Packer, Unpacked } from "./history.ts";
import { isRange } from "./input.ts";
import type { Image } from "./message.ts";
import type { Redactor } from "./redact.ts";

export type EncoderOptions = {
  redact: Redactor;
  storeBlob(content: string | Uint8Array, extension: string): string;
  /** Without one, every turn holds its whole input. */
  packer?: Packer;
  /** How many turns the trace already holds. */
  turns: number;
};

/** The fields whose values are the format's own words, and so never a secret. */
const STRUCTURE = new Set([
  ...["type", "source", "fidelity", "status", "timestamp", "role", "section", "finish", "toolChoice"],
  ...["kind", "blob", "screenshot", "state", "encoding"],
]);

export function redactEvent<Event extends object>(redact: Redactor, event: Event): Event {
  return redact.value(event, STRUCTURE);
}

const WORLD_EXTENSIONS = { snapshot: "json", json: "json", html: "txt", text: "txt" } as const;

export function createEncoder({ redact, storeBlob, packer, turns }: EncoderOptions): (draft: Draft) => TraceEvent {
  const pack = packer?.pack ?? leaveWhole;
  const copy = packer && createCopier(redact.text);
  let turn = turns;

  const storePicture = (bytes: Uint8Array) => storeBlob(bytes, imageExtension(bytes));

  function storeImage({ data, ...image }: Image): Image {
    return data === undefined ? image : { ...image, blob: storePicture(Buffer.from(data, "base64")) };
  }

  function storeImages(input: StoredInput): StoredInput {
    const messages = input.messages.map((entry) =>
      isRange(entry) || !entry.images ? entry : { ...entry, images: entry.images.map(storeImage) },
    );
    return { ...input, messages };
  }

  /** The copier redacts the texts, since it knows which parts of them are new. */
  function storeInput({ previous, input }: Packed): StoredInput {
    if (!copy) return redactEvent(redact, storeImages(input));
    const { messages, tools, params, ...numbers } = copy(turn, previous, storeImages(input));
    return {
      messages: messages.map((piece) =>
        isRange(piece) ? piece : { ...redactEvent(redact, { ...piece, text: "" }), text: piece.text },
      ),
      ...numbers,
      ...redactEvent(redact, { tools, params }),
    };
  }

  function redactWorld(kind: World["kind"], content: string): string {
    const clean = redact.text(content);
    if (clean === content || WORLD_EXTENSIONS[kind] !== "json") return clean;
    // A secret may look like a number, so JSON is redacted value by value.
    try {
      return JSON.stringify(redact.value(JSON.parse(content)));
    } catch {
      return clean;
    }
  }

  function storeWorld({ content, screenshot, ...world }: WorldDraft): World {
    return {
      ...world,
      blob:
        content === undefined ? undefined : storeBlob(redactWorld(world.kind, content), WORLD_EXTENSIONS[world.kind]),
      screenshot: screenshot && storePicture(screenshot),
    };
  }

  function encodeTurn({ type, input, keep, previous, world, http, ...call }: TurnDraft): TurnEvent {
    turn++;
    // The body is redacted before it is packed, since a delta counts characters.
    const packed = pack({ turn, input, reply: call.reply, keep, previous, body: http && redact.text(http.request) });
    const event = redactEvent<TurnEvent>(redact, {
      type,
      turn,
      previous: packed.previous === previousOf({ turn }) ? undefined : packed.previous,
      ...call,
      world: world && storeWorld(world),
      input: { messages: [] },
    });
    event.input = storeInput(packed);
    if (http && packed.body) event.http = { ...redactEvent(redact, { ...http, request: "" }), ...packed.body };
    return event;
  }

  return (draft) => {
    if (draft.type === "turn") return encodeTurn(draft);
    if (draft.type === "end") return redactEvent(redact, draft);
    const { type, turn: ofTurn = turn, ...outcome } = draft;
    const results = outcome.results.map(({ world, ...result }) => ({ ...result, world: world && storeWorld(world) }));
    return redactEvent(redact, { type, turn: ofTurn, ...outcome, results });
  };
}

function leaveWhole({ turn, previous, input, body }: Unpacked): Packed {
  return {
    previous: previousOf({ turn, previous }),
    input,
    body: body === undefined ? undefined : { request: [body] },
  };
}
