/** Answers requests from a recording. Each recorded call answers once, and equal requests in their recorded order. */
import { UserError } from "../trace/errors.ts";
import type { Exchange } from "../trace/events.ts";
import { hashOf } from "../trace/hash.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import type { StoredRun } from "../trace/run.ts";
import { counted } from "../trace/text.ts";
import { decompressed, textOf } from "./body.ts";
import type { Body, CapturedRequest, Ending } from "./capture.ts";
import { type Matching, type SentRequest, spellingsOf } from "./matching.ts";
import { describeDifference, nearest } from "./nearest.ts";

export type Answer = { kind: "recorded"; ending: Ending } | { kind: "live" } | { kind: "miss"; message: string };

export type PlaybackTally = { run: string; recorded: number; played: number; missed: number; live: number };

export type Playback = {
  /** Whether anything at all may be forwarded. */
  readonly mayGoLive: boolean;
  answer(request: CapturedRequest): Answer;
  tally(): PlaybackTally;
};

export type PlaybackOptions = {
  matching?: Matching;
  /** Only the turns before this one answer, and what comes after them is to be forwarded. */
  liveFrom?: number;
};

/** `keys` are the hashes of its request's spellings. */
type Entry = { turn: number; keys: string[]; isPlayed: boolean };

export function createPlayback(run: StoredRun, { matching = "exact", liveFrom }: PlaybackOptions = {}): Playback {
  const entries = entriesOf(run, matching);
  if (liveFrom !== undefined && liveFrom > run.turnCount + 1) {
    throw new UserError(
      `Cannot go live from turn ${liveFrom}: ${run.id} has ${counted(run.turnCount, "turn")}.`,
      `Give --live-from a number from 1 to ${run.turnCount + 1}.`,
    );
  }
  const playable = entries.filter(({ turn }) => liveFrom === undefined || turn < liveFrom);
  const later = entries.slice(playable.length);
  const secrets = new Set(keysIn(process.env));
  const tally = { run: run.id, recorded: playable.length, played: 0, missed: 0, live: 0 };

  /** The first that is left of those with the closest spelling. */
  function entryFor(keys: string[]): Entry | undefined {
    for (const [level, key] of keys.entries()) {
      const alike = playable.filter((entry) => entry.keys[level] === key);
      const entry = alike.find(({ isPlayed }) => !isPlayed);
      // A conversation that outlasts its recording must not be given the replies of a side call.
      if (entry || (matching === "loose" && alike.length > 0)) return entry;
    }
    return undefined;
  }

  function answer({ path, body, secrets: own }: CapturedRequest): Answer {
    for (const secret of own) secrets.add(secret);
    const redact = createRedactor(secrets);
    const request = { path: redact.text(path), body: redact.text(lenientText(body)) };
    const keys = spellingsOf(request, matching).map(hashOf);
    const entry = entryFor(keys);
    if (entry) {
      entry.isPlayed = true;
      tally.played++;
      return recordedAnswer(entry.turn);
    }
    // Calls made at once may come in another order, so one that is known to be from later need not wait its turn.
    const isLater = () => later.some((each) => each.keys.at(-1) === keys.at(-1));
    if (liveFrom !== undefined && (tally.played === playable.length || isLater())) {
      tally.live++;
      return { kind: "live" };
    }
    tally.missed++;
    return { kind: "miss", message: explainMiss(run, playable, request, matching) };
  }

  function recordedAnswer(turn: number): Answer {
    const { http } = run.turn(turn);
    if (http?.status === undefined || http.response !== undefined)
      return { kind: "recorded", ending: endingOf(run, turn) };
    tally.missed++;
    return { kind: "miss", message: `The response of turn ${turn} of ${run.id} held a secret, and was not stored.` };
  }

  return { mayGoLive: liveFrom !== undefined, answer, tally: () => ({ ...tally }) };
}

function entriesOf(run: StoredRun, matching: Matching): Entry[] {
  const entries: Entry[] = [];
  for (let turn = 1; turn <= run.turnCount; turn++) {
    const request = recordedRequest(run, turn);
    if (request) entries.push({ turn, keys: spellingsOf(request, matching).map(hashOf), isPlayed: false });
  }
  if (entries.length > 0) return entries;
  throw new UserError(
    `${run.id} holds no recorded requests to play back.`,
    "Use a run made by `turnscope record`, `turnscope proxy` or the library's recording fetch.",
  );
}

function lenientText(body: Body): string {
  return textOf(body) ?? Buffer.from(decompressed(body) ?? body.bytes).toString();
}

function bytesOf(stored: string, { encoding }: Exchange): Buffer {
  return Buffer.from(stored, encoding ?? "utf8");
}

function recordedRequest(run: StoredRun, turn: number): SentRequest | undefined {
  const { http } = run.turn(turn);
  const body = run.requestBody(turn);
  if (!http || body === undefined) return undefined;
  // An earlier release removed less than is now removed from the request that this is compared with.
  return { path: http.path, body: createRedactor().text(lenientText({ bytes: bytesOf(body, http) })) };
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

function explainMiss(run: StoredRun, entries: Entry[], request: SentRequest, matching: Matching): string {
  const lines = [`Playback of ${run.id} has no answer to this request, and did not forward it.`];
  const goOn = `--live-from ${run.turnCount + 1} would go on live.`;
  if (matching === "loose") return `${lines[0]}\nNo reply of the kind that it asks for is left; ${goOn}`;

  const spelled = (each: SentRequest | undefined, how = matching) => (each && spellingsOf(each, how).at(-1)) ?? "";
  const sent = spelled(request);
  const key = hashOf(sent);
  const spent = entries.findLast(({ keys }) => keys.at(-1) === key);
  const waiting = entries.filter(({ isPlayed }) => !isPlayed);
  const closest = nearest(sent, waiting.length > 0 ? waiting : entries, ({ turn }) =>
    spelled(recordedRequest(run, turn)),
  );

  if (spent) lines.push(`It is the request of turn ${spent.turn}, which has been played already.`);
  if (waiting.length === 0) lines.push(`The recording is used up; ${goOn}`);
  if (closest && closest.keys.at(-1) !== key) {
    const recorded = recordedRequest(run, closest.turn);
    lines.push(`The nearest recorded request is turn ${closest.turn} (- recorded, + sent):`);
    lines.push(describeDifference(spelled(recorded), sent));
    const isNoise = spelled(recorded, "masked") === spelled(request, "masked");
    lines.push(
      isNoise ? "Only ids, clocks or durations differ: add --masked." : "If the change is meant, add --loose.",
    );
  }
  return lines.join("\n");
}
