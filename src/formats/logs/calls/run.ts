/** The calls of one run of a home-made log, as turns. */
import type { TurnDraft, WorldDraft } from "../../../trace/draft.ts";
import type { Message } from "../../../trace/message.ts";
import { dialectOfReply, replyAsMessage } from "../../../wire/decode.ts";
import { asNumber, asString, asText, isObject, type JsonObject } from "../../../wire/json.ts";
import type { ReadContext } from "../../format.ts";
import type { Ledger } from "../../ledger.ts";
import { sightingsIn } from "../../shared/census.ts";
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

const Page = maybe.object({ html: maybe.string, url: maybe.string });

type Call = { fields: Fields; record: JsonObject; request: Request; response: Response };

/** `opening` is the run's first record, which must then be added too. */
export function createCallRun(context: ReadContext, opening: Fields, { turnscope }: JsonObject): CallRun {
  const readRequest = createRequestReader(context);
  const run = importRun(context, readNotes(turnscope)?.run ?? headerOf(opening));
  let turns = 0;
  let ending: Ending | undefined;
  /** Held until the next record, which may be all there is to say what the reply was. */
  let latest: Call | undefined;

  function write(call: Call): void {
    const notes = readNotes(call.record.turnscope);
    const draft = draftOf(call, notes ? undefined : call.request.keep);
    turns = run.turn(notes ? applyNotes(draft, notes, turns + 1) : draft);
    const { results } = call.response;
    const outcome = notes?.outcome ?? (results && { results });
    if (outcome) run.outcome(outcome);
    ending = notes?.end;
  }

  return {
    add(fields, record) {
      const call = { fields, record, request: readRequest(fields, record), response: readResponse(fields, record) };
      accountFor(call, context);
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
      accountFor({ ...latest, record }, context);
      return true;
    },
    close() {
      if (latest) write(latest);
      run.close(ending);
    },
  };
}

/** Its input leaves out the first `keep` messages. */
function draftOf({ fields, record, request, response }: Call, keep?: number): Omit<TurnDraft, "type"> {
  const { reply, error, usage, modelVersion, responseId } = response;
  return {
    timestamp: readTime(fields.timestamp ?? (isObject(fields.reply) && fields.reply.created)),
    provider: asString(fields.provider),
    model: asString(fields.model) ?? request.model ?? modelVersion,
    modelVersion,
    responseId,
    reply,
    error,
    usage,
    latencyMs: asNumber(fields.latency_ms) ?? inMilliseconds(asNumber(fields.latency)),
    world: worldOf(fields, record),
    keep,
    input: keep ? { ...request.input, messages: request.input.messages.slice(keep) } : request.input,
  };
}

/** Where we read no tool call, there may be some under a name that we do not know. */
function accountFor({ fields, record, response }: Call, ledger: Ledger): void {
  if (response.reply?.toolCalls.length || response.error || fields.error || record.turnscope) return;
  for (const value of Object.values(record)) {
    if (typeof value !== "object" || value === fields.prompt || value === fields.tools) continue;
    if ((response.reply?.text && dialectOfReply(value)) || Object.values(value ?? {}).includes(fields.prompt)) continue;
    const sightings = sightingsIn(value);
    // A field with prompts in it is another copy of the history.
    if (sightings.some(({ kind }) => kind === "prompt")) continue;
    for (const { kind } of sightings) if (kind === "call") ledger.miss(kind);
  }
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
  const labels = { task: asString(fields.task), taskId: maybe.id.parse(fields.task_id) };
  if (prompt !== undefined) return { fidelity: "exact", ...labels };
  const reason = preview === undefined ? "The log holds no prompts." : "The log holds only a preview of each prompt.";
  return { fidelity: "partial", fidelityNote: reason, notReplayable: reason, ...labels };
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
