/** The calls of one run of a home-made log, as turns. */
import type { TurnDraft, WorldDraft } from "../../../trace/draft.ts";
import type { Message } from "../../../trace/message.ts";
import { replyAsMessage } from "../../../wire/decode.ts";
import { asNumber, asObject, asString, asText, type JsonObject } from "../../../wire/json.ts";
import type { ReadContext } from "../../format.ts";
import { replyOfMessages } from "../../shared/messages.ts";
import { applyNotes, readNotes } from "../../shared/notes.ts";
import { type Ending, type Header, importRun } from "../../shared/run.ts";
import { readTime } from "../../shared/time.ts";
import type { Fields } from "./fields.ts";
import { createRequestReader, type Request } from "./request.ts";
import { type Response, readResponse } from "./response.ts";

export type CallRun = {
  add(fields: Fields, record: JsonObject): void;
  /** For a reply that is logged on a line of its own. False when no call is waiting for one. */
  answer(fields: Fields, record: JsonObject): boolean;
  close(): void;
};

type Call = { fields: Fields; record: JsonObject; request: Request; response: Response };

/** `opening` is the run's first record, which must then be added too. */
export function createCallRun(context: ReadContext, opening: Fields, { turnscope }: JsonObject): CallRun {
  const readRequest = createRequestReader();
  const run = importRun(context, readNotes(turnscope)?.run ?? headerOf(opening));
  let turns = 0;
  let ending: Ending | undefined;
  /** Held until the next record, which may be all there is to say what the reply was. */
  let latest: Call | undefined;

  function write(call: Call): void {
    const notes = readNotes(call.record.turnscope);
    const draft = draftOf(call);
    const { keep, input } = call.request;
    const added = { ...draft, keep, input: { ...input, messages: input.messages.slice(keep) } };
    turns = run.turn(notes ? applyNotes(draft, notes, turns + 1) : added);
    const { results } = call.response;
    const outcome = notes?.outcome ?? (results && { results });
    if (outcome) run.outcome(outcome);
    ending = notes?.end;
  }

  return {
    add(fields, record) {
      const call = { fields, record, request: readRequest(fields, record), response: readResponse(fields, record) };
      if (latest) {
        if (call.request.continues) continueOnServer(latest, call);
        if (isUnanswered(latest)) takeReplyFromHistory(latest, call);
        write(latest);
      } else run.start(draftOf(call));
      latest = call;
    },
    answer(fields, record) {
      if (!latest) return false;
      const isAddition = isUnanswered(latest) || (fields.reply === undefined && latest.fields.result === undefined);
      if (!isAddition) return false;
      latest.fields = { ...fields, ...latest.fields };
      latest.response = readResponse(latest.fields, record);
      return true;
    },
    close() {
      if (latest) write(latest);
      run.close(ending);
    },
  };
}

function draftOf({ fields, record, request, response }: Call): Omit<TurnDraft, "type"> {
  const { reply, error, usage, modelVersion } = response;
  return {
    timestamp: readTime(fields.timestamp ?? asObject(fields.reply).created),
    provider: asString(fields.provider),
    model: asString(fields.model) ?? request.model ?? modelVersion,
    modelVersion,
    reply,
    error,
    usage,
    latencyMs: latencyOf(fields),
    world: worldOf(fields, record),
    input: request.input,
  };
}

function isUnanswered({ response, record }: Call): boolean {
  return !response.reply && !response.error && !record.turnscope;
}

/** A log of requests alone still shows each reply, in the request after it. */
function takeReplyFromHistory(earlier: Call, { request: { input, keep } }: Call): void {
  if (keep !== undefined) earlier.response.reply = replyOfMessages(input.messages.slice(keep, keep + 1));
}

/** With `previous_response_id`, a request holds only what is new: the server has the rest. */
function continueOnServer(earlier: Call, { request }: Call): void {
  if (request.continues !== earlier.response.responseId || !earlier.response.reply) return;
  const before: Message[] = earlier.request.input.messages;
  const added = request.input.messages.filter(({ role }) => role !== "system");
  request.input = { ...request.input, messages: [...before, replyAsMessage(earlier.response.reply), ...added] };
  request.keep = before.length;
}

function headerOf({ prompt, preview, task }: Fields): Header {
  if (prompt !== undefined) return { fidelity: "exact", task: asString(task) };
  const reason = preview === undefined ? "The log holds no prompts." : "The log holds only a preview of each prompt.";
  return { fidelity: "partial", fidelityNote: reason, notReplayable: reason, task: asString(task) };
}

function latencyOf({ latency_ms, latency }: Fields): number | undefined {
  const seconds = asNumber(latency);
  // A bare `latency` has no unit. Whole numbers in the hundreds are milliseconds.
  const guessed = seconds !== undefined && !(Number.isInteger(seconds) && seconds >= 100) ? seconds * 1000 : seconds;
  return asNumber(latency_ms) ?? (guessed === undefined ? undefined : asNumber(Math.round(guessed)));
}

function worldOf({ page, url }: Fields, record: JsonObject): WorldDraft | undefined {
  if (page === undefined || page === "") return undefined;
  const content = asString(asObject(page).html) ?? asText(page);
  const isText = typeof page === "string" || content === asObject(page).html;
  const kind = !isText ? "json" : /<[a-z!][^<>]*>/i.test(content) ? "html" : "text";
  return { kind, content, url: asString(url ?? asObject(page).url ?? record.url) };
}
