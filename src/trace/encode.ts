/** Turns a source's drafts into the events that are stored: numbered, packed, redacted, with blobs set aside. */
import { imageExtension } from "./blobs.ts";
import type { Draft, TurnDraft, WorldDraft } from "./draft.ts";
import { previousOf, type StoredInput, type TraceEvent, type TurnEvent, type World } from "./events.ts";
import { createPacker, type Packed, type Unpacked } from "./history.ts";
import type { Image } from "./message.ts";
import type { Redactor } from "./redact.ts";

export type EncoderOptions = {
  redact: Redactor;
  storeBlob(content: string | Uint8Array, extension: string): string;
  /** Every turn holds its whole input, instead of pointing at earlier ones. */
  standalone: boolean;
  /** How many turns and numbered messages the trace already holds. */
  written: { turns: number; messages: number };
};

const WORLD_EXTENSIONS = { snapshot: "json", json: "json", html: "txt", text: "txt" } as const;

export function createEncoder({
  redact,
  storeBlob,
  standalone,
  written,
}: EncoderOptions): (draft: Draft) => TraceEvent {
  const pack = standalone ? leaveWhole : createPacker(written.messages + 1);
  let turn = written.turns;

  const storePicture = (bytes: Uint8Array) => storeBlob(bytes, imageExtension(bytes));

  function storeImage({ data, ...image }: Image): Image {
    return data === undefined ? image : { ...image, blob: storePicture(Buffer.from(data, "base64")) };
  }

  function storeImages(input: StoredInput): StoredInput {
    const messages = input.messages.map((entry) =>
      "ref" in entry || !entry.images ? entry : { ...entry, images: entry.images.map(storeImage) },
    );
    return { ...input, messages };
  }

  function storeWorld({ content, screenshot, ...world }: WorldDraft): World {
    return {
      ...world,
      blob: content === undefined ? undefined : storeBlob(redact.text(content), WORLD_EXTENSIONS[world.kind]),
      screenshot: screenshot && storePicture(screenshot),
    };
  }

  function encodeTurn({ type, input, keep, previous, world, http, ...call }: TurnDraft): TurnEvent {
    turn++;
    // The body is redacted before it is packed, since a delta counts characters.
    const packed = pack({ turn, input, keep, previous, body: http && redact.text(http.request) });
    const event = redact.value<TurnEvent>({
      type,
      turn,
      previous: packed.previous === previousOf({ turn }) ? undefined : packed.previous,
      ...call,
      world: world && storeWorld(world),
      input: storeImages(packed.input),
    });
    if (http && packed.body) event.http = { ...redact.value({ ...http, request: "" }), ...packed.body };
    return event;
  }

  return (draft) => {
    if (draft.type === "turn") return encodeTurn(draft);
    if (draft.type === "end") return redact.value(draft);
    const { type, turn: ofTurn = turn, ...outcome } = draft;
    return redact.value({ type, turn: ofTurn, ...outcome });
  };
}

function leaveWhole({ turn, previous, input, body }: Unpacked): Packed {
  return {
    previous: previousOf({ turn, previous }),
    input,
    body: body === undefined ? undefined : { request: [body] },
  };
}
