/** Every format that we read. */
import { UserError } from "../trace/errors.ts";
import type { JsonObject } from "../wire/json.ts";
import type { Format } from "./format.ts";
import { atif } from "./logs/atif.ts";
import { browserUse } from "./logs/browser-use.ts";
import { describeFields, MAPPING_HINT } from "./logs/calls/fields.ts";
import { callLog } from "./logs/calls/log.ts";
import { chatList } from "./logs/chat.ts";
import { claudeCode } from "./logs/claude-code.ts";
import { codex } from "./logs/codex.ts";
import { geminiCli } from "./logs/gemini-cli.ts";
import { miniSweAgent } from "./logs/mini-swe-agent.ts";
import { openHands } from "./logs/openhands/log.ts";
import { otlp } from "./logs/otlp/log.ts";
import { sweAgent } from "./logs/swe-agent.ts";
import { tauBench } from "./logs/tau-bench.ts";
import { turnscope } from "./logs/turnscope.ts";

/** The first that recognises a file reads it, so the loosest come last. */
const FORMATS: Format[] = [
  turnscope,
  otlp,
  atif,
  browserUse,
  sweAgent,
  miniSweAgent,
  tauBench,
  openHands,
  claudeCode,
  codex,
  geminiCli,
  chatList,
  callLog,
];

type Evidence = {
  name: string;
  /** The user has named the fields, which only a home-made log needs. */
  isMapped: boolean;
  /** Where the first text that is not JSON stands. */
  broken?: string;
};

export function detectFormat(sample: JsonObject[], { name, isMapped, broken }: Evidence): Format {
  const format = isMapped && sample.length > 0 ? callLog : FORMATS.find((known) => known.recognises(sample));
  if (format) return format;

  const list = `Turnscope reads ${FORMATS.map(({ title }) => title).join(", ")}.`;
  if (sample.length > 0) {
    const problem = `Found no prompt or known trace format in ${name}. Its fields are: ${describeFields(sample)}.`;
    throw new UserError(problem, `${MAPPING_HINT} ${list}`);
  }
  const reason = broken ? `the text from ${broken} is not JSON, or is cut short` : "it holds no records";
  throw new UserError(`Found no trace in ${name}: ${reason}.`, list);
}
