import type { EndEvent, RunEvent, TraceEvent, Turn } from "./events.ts";
import type { Image, Input } from "./message.ts";

/** A stored run, read on demand. `runs/` opens one; the floors below it only receive one. */
export type StoredRun = {
  readonly id: string;
  /** The file that it was opened from. */
  readonly path: string;
  readonly header: RunEvent;
  readonly end?: EndEvent;
  readonly turnCount: number;
  /** Throws a `UserError` for a number that is out of range. */
  turn(number: number): Turn;
  /** Its events in order. A turn's input still points at the messages of earlier ones. */
  events(): Iterable<TraceEvent>;
  /** Names what the run holds, wherever its file is. It differs from any other run's. */
  digest(): string;
  /** The exact body of a turn's request, keys aside, when it was recorded on the wire. */
  requestBody(number: number): string | undefined;
  /** Undefined when the blob is missing. */
  blob(name: string): Buffer | undefined;
};

/** A stored input with the bytes of its images, as it takes to send it or to store it elsewhere. */
export function withPictures(run: Pick<StoredRun, "blob">, input: Input): Input {
  const withBytes = ({ blob, ...image }: Image): Image =>
    blob === undefined ? image : { ...image, data: run.blob(blob)?.toString("base64") };
  const messages = input.messages.map((each) => (each.images ? { ...each, images: each.images.map(withBytes) } : each));
  return { ...input, messages };
}
