/** AutoGen 0.2 and AG2. Roles are as one agent saw the chat, so only a message's name says who wrote it. */
import * as z from "zod";
import { isObject } from "../../../wire/json.ts";
import type { Format, ReadContext } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { readMessage, replyOfMessages, said, textOf } from "../../shared/messages.ts";
import { codeIn, isPersonOrExecutor, type Team, teamFormat } from "./team.ts";

const Said = z.object({
  role: z.enum(["system", "user", "assistant", "tool", "function"]),
  name: maybe.string,
  content: maybe.via(textOf),
  tool_calls: maybe.anything,
  function_call: maybe.anything,
  tool_call_id: maybe.string,
  tool_responses: maybe.list(maybe.record),
});
type Said = z.infer<typeof Said>;

const Thread = maybe.list(Said);

const EXECUTED = /^exitcode: (-?\d+) \(execution/;

export const groupChat: Format = teamFormat({
  name: "autogen",
  title: "AutoGen",
  threadsIn: ({ chat_history, history, messages }) => [chat_history, history, messages],
  isThread,
  read,
});

/** It takes a sign that only AutoGen leaves, since any list of chat messages may have names. */
function isThread(raws: unknown[]): boolean {
  if (!raws.some((raw) => isObject(raw) && (raw.name ?? raw.tool_responses))) return false;
  const messages = Thread.parse(raws);
  // With a system prompt, it is a request that one agent sent, and its roles are right.
  if (messages[0]?.role === "system") return false;
  const named = messages.filter(({ name, role }) => name && (role === "user" || role === "assistant"));
  const speakers = new Set(named.map(({ name }) => name));
  // Whoever opens the chat keeps the history, and is the assistant in it.
  const isOneSided = named.length > 1 && named.every(({ role }) => role === named[0]?.role);
  const isTeam = messages[0]?.role === "assistant" ? speakers.size > 1 || isOneSided : speakers.size > 1 && isOneSided;
  return (
    (isTeam && named.length === messages.filter(({ role }) => role === "user" || role === "assistant").length) ||
    named.some(({ content }) => EXECUTED.test(content)) ||
    messages.some(({ tool_responses }) => tool_responses.length > 0)
  );
}

function read(context: ReadContext, team: Team, raws: unknown[]): undefined {
  const messages = context.parseEach(Said, raws, "message");
  const speakerOf = ({ name, role }: Said) => name ?? role;
  const executors = new Set(messages.filter(({ content }) => EXECUTED.test(content)).map(speakerOf));
  // Where a message has no name, the one who opened the chat is the person's side.
  const hasNoModel = (its: Said) =>
    executors.has(speakerOf(its)) || (its.name ? isPersonOrExecutor(its.name) : its.role === messages[0]?.role);

  for (const [at, its] of messages.entries()) {
    const { role, content, tool_responses } = its;
    const reply = replyOfMessages(readMessage({ ...its, role: "assistant", tool_call_id: undefined }));
    if (role === "tool" || role === "function" || role === "system")
      team.tell((tool_responses.length > 0 ? tool_responses : [its]).flatMap(readMessage));
    else if (reply.toolCalls.length > 0) team.reply({ reply });
    else if (at === 0 || hasNoModel(its)) {
      const hasFailed = Number(EXECUTED.exec(content)?.[1] ?? 0) !== 0;
      team.tell(said("user", content).map((message) => (hasFailed ? { ...message, isError: true } : message)));
    } else {
      const isRun = EXECUTED.test(messages[at + 1]?.content ?? "");
      team.reply({ reply: { ...reply, toolCalls: isRun ? codeIn(content) : [] } }, { inText: true });
    }
  }
}
