/** The calls of one run of a home-made log, as turns. */
import * as z from "zod";
import type { TurnDraft, WorldDraft } from "../../../trace/draft.ts";
import type { Message } from "../../../trace/message.ts";
import { replyAsMessage } from "../../../wire/decode.ts";
import { asText, isObject, type JsonObject } from "../../../wire/json.ts";
import type { ReadContext } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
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

const Details = z.object({
  provider: maybe.string,
  model: maybe.string,
  latency_ms: maybe.number,
  latency: maybe.number,
});

const Page = maybe.object({ html: maybe.string, url: maybe.string });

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
  const { provider, model, latency_ms, latency } = Details.parse(fields);
  return {
    timestamp: readTime(fields.timestamp ?? (isObject(fields.reply) && fields.reply.created)),
    provider,
    model: model ?? request.model ?? modelVersion,
    modelVersion,
    reply,
    error,
    usage,
    latencyMs: latency_ms ?? inMilliseconds(latency),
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

function headerOf({ prompt, preview, ...fields }: Fields): Header {
  const task = maybe.string.parse(fields.task);
  if (prompt !== undefined) return { fidelity: "exact", task };
  const reason = preview === undefined ? "The log holds no prompts." : "The log holds only a preview of each prompt.";
  return { fidelity: "partial", fidelityNote: reason, notReplayable: reason, task };
}

/** A bare `latency` has no unit. Whole numbers in the hundreds are milliseconds, and the rest seconds. */
function inMilliseconds(latency: number | undefined): number | undefined {
  if (latency === undefined || (Number.isInteger(latency) && latency >= 100)) return latency;
  return maybe.number.parse(Math.round(latency * 1000));
}

function worldOf({ page, url }: Fields, record: JsonObject): WorldDraft | undefined {
  if (page === undefined || page === "") return undefined;
  const own = Page.parse(page);
  const content = own.html ?? asText(page);
  const kind = typeof page !== "string" && !own.html ? "json" : /<[a-z!][^<>]*>/i.test(content) ? "html" : "text";
  return { kind, content, url: maybe.string.parse(url ?? own.url ?? record.url) };
}
