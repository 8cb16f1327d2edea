/** Every format that we read. */
import { UserError } from "../trace/errors.ts";
import type { JsonObject } from "../wire/json.ts";
import type { Container, Folder } from "./file/container.ts";
import type { Format } from "./format.ts";
import { aiderChat, aiderChatHistory } from "./logs/aider/chat-history.ts";
import { aiderCalls, aiderLlmHistory } from "./logs/aider/llm-history.ts";
import { anyAgent } from "./logs/any-agent.ts";
import { atif } from "./logs/atif.ts";
import { agentChat } from "./logs/autogen/agent-chat.ts";
import { groupChat } from "./logs/autogen/group-chat.ts";
import { magenticOne } from "./logs/autogen/magentic-one.ts";
import { browserUse } from "./logs/browser-use/log.ts";
import { describeFields, MAPPING_HINT } from "./logs/calls/fields.ts";
import { callLog } from "./logs/calls/log.ts";
import { chatList } from "./logs/chat.ts";
import { claudeCode } from "./logs/claude-code/log.ts";
import { cline } from "./logs/cline/log.ts";
import { codex } from "./logs/codex/log.ts";
import { geminiCli } from "./logs/gemini-cli/log.ts";
import { inspectArchive } from "./logs/inspect/archive.ts";
import { inspect } from "./logs/inspect/log.ts";
import { miniSweAgent } from "./logs/mini-swe-agent.ts";
import { opencode } from "./logs/opencode/log.ts";
import { opencodeDatabase, opencodeFolder } from "./logs/opencode/storage.ts";
import { opencodeTranscript } from "./logs/opencode/transcript.ts";
import { openHands } from "./logs/openhands/log.ts";
import { otlp } from "./logs/otlp/log.ts";
import { pi } from "./logs/pi/log.ts";
import { pydanticAi } from "./logs/pydantic-ai.ts";
import { sweAgent } from "./logs/swe-agent.ts";
import { tauBench } from "./logs/tau-bench.ts";
import { langfuse } from "./logs/tracers/langfuse.ts";
import { langSmith } from "./logs/tracers/langsmith.ts";
import { turnscope } from "./logs/turnscope.ts";
import { vcr, yamlCassette } from "./logs/vcr.ts";
import { describeUnread } from "./unread.ts";

/** The first that recognises a file reads it, so the commonest come first and the loosest last. */
const FORMATS: Format[] = [
  turnscope,
  claudeCode,
  codex,
  anyAgent,
  otlp,
  atif,
  browserUse,
  sweAgent,
  miniSweAgent,
  tauBench,
  openHands,
  geminiCli,
  cline,
  opencode,
  pi,
  aiderCalls,
  aiderChat,
  pydanticAi,
  langSmith,
  langfuse,
  inspect,
  vcr,
  magenticOne,
  agentChat,
  groupChat,
  chatList,
  callLog,
];

/** Files that are not JSON text. Each unpacks into records that one of the formats reads. */
export const CONTAINERS: Container[] = [
  inspectArchive,
  opencodeDatabase,
  opencodeTranscript,
  yamlCassette,
  aiderLlmHistory,
  aiderChatHistory,
];

export const FOLDERS: Folder[] = [opencodeFolder];

const WHAT_WE_READ = `Turnscope reads ${[...new Set(FORMATS.map(({ title }) => title))].join(", ")}.`;

/** `reason` says what the file is instead. */
export function noTrace(name: string, reason: string): UserError {
  return new UserError(`Found no trace in ${name}: ${reason}.`, WHAT_WE_READ);
}

/** `isMapped`: the user has named the fields, which only a home-made log needs. */
type Evidence = { name: string; isMapped: boolean; broken?: string };

export function detectFormat(sample: JsonObject[], { name, isMapped, broken }: Evidence): Format {
  const format = isMapped && sample.length > 0 ? callLog : FORMATS.find((known) => known.recognises(sample));
  const isLoose = !format || format === chatList || format === callLog;
  const unread = isLoose && !isMapped ? describeUnread(sample) : undefined;
  if (unread) throw noTrace(name, unread);
  if (format) return format;

  if (sample.length === 0)
    throw noTrace(name, broken ? `the text from ${broken} is not JSON, or is cut short` : "it holds no records");
  const problem = `Found no prompt or known trace format in ${name}. Its fields are: ${describeFields(sample)}.`;
  throw new UserError(problem, `${MAPPING_HINT} ${WHAT_WE_READ}`);
}
