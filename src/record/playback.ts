/** Answers requests from a recording. Each recorded call answers once, and equal requests in their recorded order. */
import { UserError } from "../trace/errors.ts";
import type { Exchange } from "../trace/events.ts";
import { hashOf } from "../trace/hash.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import type { StoredRun } from "../trace/run.ts";
import { counted } from "../trace/text.ts";
import { decompressed, textOf } from "./body.ts";
import type { Body, CapturedRequest, Ending } from "./capture.ts";
import { canonical, describeDifference, nearest } from "./nearest.ts";

export type Answer = { kind: "recorded"; ending: Ending } | { kind: "live" } | { kind: "miss"; message: string };

export type PlaybackTally = { run: string; recorded: number; played: number; missed: number; live: number };

export type Playback = {
  /** Whether anything at all may be forwarded. */
  readonly mayGoLive: boolean;
  answer(request: CapturedRequest): Answer;
  tally(): PlaybackTally;
};

type Entry = { turn: number; key: string; isPlayed: boolean };

/** With `liveFrom`, only the turns before it answer, and what comes after them is to be forwarded. */
export function createPlayback(run: StoredRun, liveFrom?: number): Playback {
  const entries = entriesOf(run);
  if (liveFrom !== undefined && liveFrom > run.turnCount + 1) {
    throw new UserError(
      `Cannot go live from turn ${liveFrom}: ${run.id} has ${counted(run.turnCount, "turn")}.`,
      `Give --live-from a number from 1 to ${run.turnCount + 1}.`,
    );
  }
  const playable = entries.filter(({ turn }) => liveFrom === undefined || turn < liveFrom);
  const later = new Set(entries.slice(playable.length).map(({ key }) => key));
  const secrets = new Set(keysIn(process.env));
  const tally = { run: run.id, recorded: playable.length, played: 0, missed: 0, live: 0 };

  function answer({ path, body, secrets: own }: CapturedRequest): Answer {
    for (const secret of own) secrets.add(secret);
    const redact = createRedactor(secrets);
    const request = comparable(redact.text(path), redact.text(lenientText(body)));
    const key = hashOf(request);
    const entry = playable.find((candidate) => !candidate.isPlayed && candidate.key === key);
    if (entry) {
      entry.isPlayed = true;
      tally.played++;
      return { kind: "recorded", ending: endingOf(run, entry.turn) };
    }
    // Calls made at once may come in another order, so one that is known to be from later need not wait its turn.
    if (liveFrom !== undefined && (tally.played === playable.length || later.has(key))) {
      tally.live++;
      return { kind: "live" };
    }
    tally.missed++;
    return { kind: "miss", message: explainMiss(run, playable, request) };
  }

  return { mayGoLive: liveFrom !== undefined, answer, tally: () => ({ ...tally }) };
}

function entriesOf(run: StoredRun): Entry[] {
  const entries: Entry[] = [];
  for (let turn = 1; turn <= run.turnCount; turn++) {
    const request = recordedRequest(run, turn);
    if (request !== undefined) entries.push({ turn, key: hashOf(request), isPlayed: false });
  }
  if (entries.length > 0) return entries;
  throw new UserError(
    `${run.id} holds no recorded requests to play back.`,
    "Use a run made by `turnscope record`, `turnscope proxy` or the library's recording fetch.",
  );
}

/** Of the path, only the end counts: it holds Gemini's model and method, and the rest varies with the base URL. */
function comparable(path: string, body: string): string {
  const [route = "", query] = path.split("?");
  const framing = new URLSearchParams(query).get("alt") === "sse" ? "?alt=sse" : "";
  return `${route.slice(route.lastIndexOf("/"))}${framing}\n${canonical(body)}`;
}

function lenientText(body: Body): string {
  return textOf(body) ?? Buffer.from(decompressed(body) ?? body.bytes).toString();
}

function bytesOf(stored: string, { encoding }: Exchange): Buffer {
  return Buffer.from(stored, encoding ?? "utf8");
}

function recordedRequest(run: StoredRun, turn: number): string | undefined {
  const { http } = run.turn(turn);
  const body = run.requestBody(turn);
  return http && body !== undefined ? comparable(http.path, lenientText({ bytes: bytesOf(body, http) })) : undefined;
}

function endingOf(run: StoredRun, turn: number): Ending {
  const { http, error } = run.turn(turn);
  if (http?.status === undefined) return { failure: error };
  const body = { bytes: bytesOf(http.response ?? "", http) };
  // A provider's own errors are in its response. These two are about the connection.
  const wasCut = (error?.kind === "network" || error?.kind === "cancelled") && error.status === undefined;
  return {
    response: { status: http.status, contentType: http.contentType, body },
    failure: wasCut ? error : undefined,
  };
}

function explainMiss(run: StoredRun, entries: Entry[], request: string): string {
  const key = hashOf(request);
  const spent = entries.findLast((entry) => entry.key === key);
  const waiting = entries.filter(({ isPlayed }) => !isPlayed);
  const requestOf = ({ turn }: Entry) => recordedRequest(run, turn) ?? "";
  const closest = nearest(request, waiting.length > 0 ? waiting : entries, requestOf);

  const lines = [`Playback of ${run.id} has no answer to this request, and did not forward it.`];
  if (spent) lines.push(`It is the request of turn ${spent.turn}, which has been played already.`);
  if (waiting.length === 0) lines.push(`The recording is used up; --live-from ${run.turnCount + 1} would go on live.`);
  if (closest && closest.key !== key) {
    lines.push(`The nearest recorded request is turn ${closest.turn} (- recorded, + sent):`);
    lines.push(describeDifference(requestOf(closest), request));
  }
  return lines.join("\n");
}
