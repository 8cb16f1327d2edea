/** Cassettes of recorded HTTP, as Python's, Ruby's and Go's VCR libraries write them, in YAML or JSON. */
import { brotliDecompressSync, unzipSync } from "node:zlib";
import * as z from "zod";
import { messageOf } from "../../trace/errors.ts";
import { counted, excerpt } from "../../trace/text.ts";
import { dialectOfPath, modelOfPath } from "../../wire/decode.ts";
import { decodeText } from "../file/bytes.ts";
import { type Container, NotALog, wholeOf } from "../file/container.ts";
import { MOST_RECORD_BYTES } from "../file/limits.ts";
import { anyRecord, eachRecord, type Format, type ReadContext } from "../format.ts";
import * as maybe from "../shared/maybe.ts";
import { type CallRun, createCallRun } from "./calls/run.ts";

const Side = z.object({
  body: maybe.anything,
  /** Pydantic AI's cassettes hold JSON bodies as YAML. */
  parsed_body: maybe.anything,
  /** Older ones for httpx. */
  content: maybe.anything,
  headers: maybe.record,
});

const Interaction = z.object({
  request: Side.extend({ method: maybe.text, uri: maybe.string, url: maybe.string }),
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
]);

const Telltale = z.object({ request: z.object({ method: z.string() }), response: z.object({}) });

export const vcr: Format = {
  name: "vcr",
  title: "VCR cassettes",
  recognises: anyRecord(Cassette.pipe(z.array(z.unknown()).refine((all) => Telltale.safeParse(all[0]).success))),
  open: eachRecord(Cassette, readCassette),
};

export const yamlCassette: Container = {
  holds: (head) => /^(?:(?:---|#.*|version: .*|\s*)\r?\n){0,20}(?:http_)?interactions:\s/.test(head.slice(0, 2048)),
  async unpack(file, emit) {
    const [{ parse }, bytes] = await Promise.all([import("yaml"), wholeOf(file)]);
    const rubyBinary = { tag: "!binary", resolve: (text: string) => Buffer.from(text, "base64") };
    let value: unknown;
    try {
      value = parse(decodeText(bytes), { customTags: [rubyBinary], logLevel: "error", uniqueKeys: false });
    } catch (error) {
      throw new NotALog(
        `it is a VCR cassette whose YAML is damaged (${excerpt(messageOf(error).replace(/:\n[\s\S]*/, ""), 120)})`,
      );
    }
    emit({ value, place: "line 1", size: bytes.length });
  },
};

function readCassette(context: ReadContext, raws: unknown[]): void {
  let run: CallRun | undefined;
  const unread: string[] = [];
  for (const { request, response, recorded_at } of context.parseEach(Interaction, raws, "interaction")) {
    const path = (request.uri ?? request.url ?? "").replace(/^\w+:\/\/[^/]*|\?.*/g, "");
    if (request.method.toUpperCase() !== "POST") continue;
    if (!dialectOfPath(path) && !/\/api\/chat$|:(?:streamR|r)awPredict$/.test(path)) {
      unread.push(path);
      continue;
    }
    const fields = {
      prompt: maybe.structured(bodyOf(request)) || undefined,
      reply: bodyOf(response),
      status: response.status.code ?? response.status_code ?? response.code,
      model: modelOfPath(path),
      timestamp: recorded_at ?? headerOf(response, "date"),
    };
    run ??= createCallRun(context, fields, {});
    run.add(fields, {});
  }
  run?.close();
  if (unread.length === 0) return;
  const routes = excerpt([...new Set(unread)].join(", "), 200);
  context.warn(`Left out ${counted(unread.length, "request")} to routes that Turnscope does not read: ${routes}.`);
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
  // The header often stays when the library has already decompressed the body.
  const unpack = headerOf(side, "content-encoding") === "br" ? brotliDecompressSync : unzipSync;
  try {
    return unpack(body, { maxOutputLength: MOST_RECORD_BYTES }).toString();
  } catch {
    return Buffer.from(body).toString();
  }
}
