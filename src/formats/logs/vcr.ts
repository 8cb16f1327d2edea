/** Cassettes of recorded HTTP, as Python's, Ruby's and Go's VCR libraries write them, in YAML or JSON. */
import { brotliDecompressSync, unzipSync } from "node:zlib";
import * as z from "zod";
import { messageOf } from "../../trace/errors.ts";
import type { Message } from "../../trace/message.ts";
import { counted, excerpt } from "../../trace/text.ts";
import { eventsOfFrames } from "../../wire/converse.ts";
import { decodeReply, decodeRequest, dialectOfPath, modelOfPath, replyAsMessage } from "../../wire/decode.ts";
import { type Container, NotALog, wholeText } from "../file/container.ts";
import { MOST_RECORD_BYTES } from "../file/limits.ts";
import { anyRecord, eachRecord, type Format, fits, type ReadContext } from "../format.ts";
import * as maybe from "../shared/maybe.ts";
import { importRun } from "../shared/run.ts";
import { readTime } from "../shared/time.ts";

const Side = z.object({
  body: maybe.anything,
  /** Pydantic AI's cassettes hold JSON bodies as YAML. */
  parsed_body: maybe.anything,
  /** Older ones for httpx. */
  content: maybe.anything,
  headers: maybe.record,
});

const Interaction = z.object({
  request: Side.extend({ uri: maybe.string, url: maybe.string }),
  response: Side.extend({
    status: maybe.object({ code: maybe.number }),
    status_code: maybe.number,
    code: maybe.number,
  }),
  recorded_at: maybe.time,
});

const Cassette = z.union([
  z.object({ interactions: z.array(z.unknown()) }).transform(({ interactions }) => interactions),
  z.object({ http_interactions: z.array(z.unknown()) }).transform(({ http_interactions }) => http_interactions),
  // LangChain's tests keep the two sides in lists of their own.
  z
    .object({ requests: z.array(z.unknown()), responses: z.array(z.unknown()) })
    .transform(({ requests, responses }) => requests.map((request, at) => ({ request, response: responses[at] }))),
]);

const Telltale = z.object({ request: z.object({ method: z.string() }), response: z.object({}) });

export const vcr: Format = {
  name: "vcr",
  title: "VCR cassettes",
  recognises: anyRecord(Cassette.pipe(z.array(z.unknown()).refine((all) => all.some((one) => fits(Telltale, one))))),
  open: eachRecord(Cassette, readCassette),
};

export const yamlCassette: Container = {
  holds: (head) =>
    /^(?:(?:---|#.*|version: .*|[ \t]*)\r?\n){0,20}(?:(?:http_)?interactions:\s|requests:\s+- body:)/.test(
      head.slice(0, 2048),
    ),
  async unpack(file, emit) {
    const [{ default: yaml }, text] = await Promise.all([import("yaml"), wholeText(file)]);
    const rubyBinary = { tag: "!binary", resolve: (packed: string) => Buffer.from(packed, "base64") };
    let value: unknown;
    try {
      value = yaml.parse(text, { customTags: [rubyBinary], logLevel: "error", uniqueKeys: false });
    } catch (error) {
      throw new NotALog(
        `it is a VCR cassette whose YAML is damaged (${excerpt(messageOf(error).replace(/:\n[\s\S]*/, ""), 120)})`,
      );
    }
    emit({ value, place: "line 1", size: text.length });
  },
};

function readCassette(context: ReadContext, raws: unknown[]): void {
  const run = importRun(context, { fidelity: "exact" });
  const held = new Map<string | undefined, Message[]>();
  const unread: string[] = [];
  for (const { request, response, recorded_at } of context.parseEach(Interaction, raws, "interaction")) {
    const body = bodyOf(request);
    if (!body) continue;
    const path = (request.uri ?? request.url ?? "").replace(/^\w+:\/\/[^/]*|\?.*/g, "");
    const dialect = dialectOfPath(path);
    const status = response.status.code ?? response.status_code ?? response.code;
    const sent = decodeRequest(body, dialect);
    const answer = decodeReply(bodyOf(response), { dialect, status });
    // On a route that we do not know, it is a model call if both sides read as one.
    const isAnswered = dialect ? (answer.reply ?? answer.error) : answer.reply?.text || answer.reply?.toolCalls.length;
    if (!sent || !isAnswered) {
      unread.push(path);
      continue;
    }
    const messages = withHeld(sent.input.messages, held.get(sent.continues));
    if (answer.responseId && answer.reply) held.set(answer.responseId, [...messages, replyAsMessage(answer.reply)]);
    const timestamp = recorded_at ?? readTime(headerOf(response, "date"));
    run.turn({ ...answer, timestamp, model: sent.model ?? modelOfPath(path), input: { ...sent.input, messages } });
  }
  run.close();
  if (unread.length === 0) return;
  const routes = excerpt([...new Set(unread)].join(", "), 200);
  context.warn(`Left out ${counted(unread.length, "request")} in which Turnscope could read no model call: ${routes}.`);
}

/** A request that continues a reply sends only what is new, and its own instructions. The server has the rest. */
function withHeld(sent: Message[], held: Message[] | undefined): Message[] {
  if (!held) return sent;
  const isSystem = ({ role }: Message) => role === "system";
  const [system = held.find(isSystem)] = sent.filter(isSystem);
  return [...(system ? [system] : []), ...[...held, ...sent].filter((message) => !isSystem(message))];
}

function headerOf({ headers }: z.infer<typeof Side>, name: string): unknown {
  return [Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1]].flat()[0];
}

const Wrapped = maybe.object({ string: maybe.anything, base64_string: maybe.string });

/** Parsed JSON, or text. */
function bodyOf(side: z.infer<typeof Side>): unknown {
  const { string, base64_string: packed } = Wrapped.parse(side.body);
  const body = side.parsed_body ?? (packed && Buffer.from(packed, "base64")) ?? string ?? side.body ?? side.content;
  if (!(body instanceof Uint8Array)) return body ?? undefined;
  if (/amazon\.eventstream/.test(`${headerOf(side, "content-type")}`)) return eventsOfFrames(body);
  // The header often stays when the library has already decompressed the body.
  const unpack = headerOf(side, "content-encoding") === "br" ? brotliDecompressSync : unzipSync;
  try {
    return unpack(body, { maxOutputLength: MOST_RECORD_BYTES }).toString();
  } catch {
    return Buffer.from(body).toString();
  }
}
