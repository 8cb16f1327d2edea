/** browser-use histories: a step for each call, with the page as it was before the step's actions. */
import * as z from "zod";
import type { WorldDraft } from "../../../trace/draft.ts";
import type { ToolResult } from "../../../trace/events.ts";
import { type Message, type Reply, type Section, STAND_INS } from "../../../trace/message.ts";
import { asText, defined, without } from "../../../wire/json.ts";
import { anyRecord, type Format, type ReadContext } from "../../format.ts";
import { readError } from "../../shared/errors.ts";
import * as maybe from "../../shared/maybe.ts";
import { usageOf } from "../../shared/messages.ts";
import { type Ending, type Header, importRun } from "../../shared/run.ts";
import { readScreenshot } from "./screenshots.ts";

const Element = maybe.object({
  x_path: maybe.string,
  xpath: maybe.string,
  node_name: maybe.string,
  tag_name: maybe.text,
  ax_name: maybe.string,
  attributes: maybe.of(z.record(z.string(), z.string())),
});

const Result = z.object({
  error: maybe.text,
  extracted_content: maybe.text,
  long_term_memory: maybe.text,
  is_done: maybe.boolean,
  success: maybe.boolean,
});

const Output = z.looseObject({ action: maybe.list(z.looseObject({})), current_state: maybe.record });

const Entry = z.object({
  model_output: Output.nullable(),
  result: maybe.list(Result),
  state: maybe.object({
    url: maybe.string,
    title: maybe.text,
    screenshot: maybe.string,
    screenshot_path: maybe.string,
    interacted_element: maybe.list(Element),
  }),
  metadata: maybe.object({ step_number: maybe.number, step_start_time: maybe.time, input_tokens: maybe.number }),
  state_message: maybe.string,
});
type Entry = z.infer<typeof Entry>;

const Telltale = z.object({ model_output: z.object({}).nullable(), result: z.array(z.unknown()), state: z.unknown() });

export const browserUse: Format = {
  name: "browser-use",
  title: "browser-use",
  recognises: anyRecord(z.union([Telltale, z.object({ history: z.tuple([Telltale], z.unknown()) })])),
  open(context) {
    const bare: Entry[] = [];
    return {
      add(record) {
        if (Array.isArray(record.history))
          return readHistory(context, context.parseEach(Entry, record.history, "step"));
        const step = context.parse(Entry, record);
        if (step) bare.push(step);
      },
      finish: () => readHistory(context, bare),
    };
  },
};

function readHistory(context: ReadContext, history: Entry[]): void {
  // Step 0 is a scripted navigation, not a model call.
  const steps = history.filter((step, at) => at > 0 || step.metadata.step_number !== 0);
  const run = importRun(context, headerOf(steps, startOf(history, steps)));
  let lastResults: ToolResult[] = [];

  for (const [at, step] of steps.entries()) {
    const reply = replyOf(step);
    const results = resultsOf(step, reply);
    run.turn({
      previous: at === 0 ? null : at,
      timestamp: step.metadata.step_start_time,
      reply,
      error: reply ? undefined : readError(results[0]?.text || STAND_INS.reply),
      usage: usageOf({ input: step.metadata.input_tokens || undefined }),
      world: worldOf(step, context),
      input: { messages: step.state_message ? sectionsOf(step.state_message) : standIn(step, lastResults) },
    });
    if (reply) run.outcome({ results });
    lastResults = results;
  }
  run.close(endingOf(steps.at(-1)?.result.at(-1)));
}

/** An app may move on from the address that it was opened at, and going back then leads there. */
function startOf([opening]: Entry[], [first]: Entry[]): string | undefined {
  const [opened, found] = [opening?.state.url, first?.state.url];
  return opened && found?.split("#")[0]?.replace(/\/$/, "") === opened.replace(/\/$/, "") ? opened : found;
}

function headerOf(steps: Entry[], url: string | undefined): Header {
  const message = steps.find((step) => step.state_message)?.state_message;
  if (message === undefined) {
    const reason = "This older history has neither the page text nor the task.";
    return { url, task: "", fidelity: "partial", fidelityNote: reason, notReplayable: reason };
  }
  const fidelityNote = "Each step's own message is exact; the system prompt and the action schema are absent.";
  return { url, task: message.split(/<\/?user_request>/)[1], fidelity: "partial", fidelityNote };
}

/** Where each part of a step's message starts. */
const SECTION_STARTS =
  /^(?=<(?:agent_history|agent_state|browser_state|read_state|page_specific_actions|step_info)>)|(?<=^<\/user_request>\n)|(?<!<agent_state>\n)^(?=<user_request>)/m;

function sectionsOf(message: string): Message[] {
  return message
    .split(SECTION_STARTS)
    .filter((part) => part.trim() !== "")
    .map((part) => ({ role: "user", section: sectionOf(part), text: part.trimEnd() }));
}

function sectionOf(part: string): Section {
  if (/^<(?:agent_history|read_state)>/.test(part)) return "history";
  if (part.startsWith("<browser_state>")) return "page";
  return part.includes("<user_request>") ? "task" : "plan";
}

/** The little that an older history shows of what the model was told. */
function standIn({ state: { url = "", title } }: Entry, lastResults: ToolResult[]): Message[] {
  const told = lastResults.map(({ text }) => text);
  return [{ role: "user", text: [...told, `Current page: ${title} (${url})`].join("\n") }];
}

function replyOf({ model_output, state }: Entry): Reply | undefined {
  if (!model_output) return undefined;
  const { action: actions, current_state, ...output } = model_output;
  const { thinking, ...notes } = { ...current_state, ...without(output, []) };
  const toolCalls = actions.map((action, at) => {
    const [name, args] = Object.entries(action).find(([, value]) => value !== null) ?? ["(no action)", {}];
    const element = state.interacted_element[at];
    return defined({ name, args, target: element && targetOf(element), attributes: element?.attributes });
  });
  const text = Object.entries(notes).map(([name, value]) => `${name}: ${asText(value)}`);
  return defined({ text: text.join("\n"), reasoning: asText(thinking) || undefined, toolCalls });
}

/** An element's index changes from step to step; its path does not. */
function targetOf(element: z.infer<typeof Element>): string | undefined {
  const { xpath, x_path: path = xpath, tag_name, node_name: tag = tag_name, ax_name: name } = element;
  return path && `${tag.toLowerCase()}${name ? ` ${JSON.stringify(name)}` : ""} at ${path}`;
}

// Some failures are reported as if they were content.
const FAILURE = /^(?:Element (?:with )?index \d+ (?:not|does not)|Failed to |Error\b)/;

function resultsOf({ result }: Entry, reply: Reply | undefined): ToolResult[] {
  return result.map(({ error, extracted_content, long_term_memory }, at) => {
    const text = error || extracted_content || long_term_memory;
    const isError = error !== "" || FAILURE.test(text) || undefined;
    return defined({ name: reply?.toolCalls[at]?.name, text, isError });
  });
}

function worldOf({ state: { url, screenshot, screenshot_path } }: Entry, { source, isAlone }: ReadContext): WorldDraft {
  const saved = screenshot_path && !isAlone ? readScreenshot(screenshot_path, source) : undefined;
  const picture = screenshot ? Buffer.from(screenshot, "base64") : saved;
  return { kind: "text", url, isPictured: Boolean(screenshot ?? screenshot_path) || undefined, screenshot: picture };
}

function endingOf(last: z.infer<typeof Result> | undefined): Ending | undefined {
  if (!last?.is_done) return undefined;
  return { status: last.success === false ? "failed" : "done", answer: last.extracted_content || undefined };
}
