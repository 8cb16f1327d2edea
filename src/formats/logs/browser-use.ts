/** browser-use histories: a step for each call, with the page as it was before the step's actions. */
import * as z from "zod";
import type { WorldDraft } from "../../trace/draft.ts";
import type { ToolResult } from "../../trace/events.ts";
import { type Message, type Reply, type Section, STAND_INS } from "../../trace/message.ts";
import {
  asList,
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  type JsonObject,
  without,
} from "../../wire/json.ts";
import { anyRecord, type Format, fits, type ReadContext } from "../format.ts";
import { readError } from "../shared/errors.ts";
import { type Ending, type Header, importRun } from "../shared/run.ts";
import { readTime } from "../shared/time.ts";

const Step = z.object({
  model_output: z.object({}).nullable(),
  result: z.array(z.unknown()),
  state: z.object({}).nullable(),
});

const Attributes = z.record(z.string(), z.string());

export const browserUse: Format = {
  name: "browser-use",
  title: "browser-use",
  recognises: anyRecord(z.union([Step, z.object({ history: z.tuple([Step], z.unknown()) })])),
  open(context) {
    const bare: JsonObject[] = [];
    return {
      add(record) {
        if (record.history) readHistory(context, asObjects(record.history));
        else if (fits(Step, record)) bare.push(record);
        else context.skip("it is not a history or a step");
      },
      finish: () => readHistory(context, bare),
    };
  },
};

function readHistory(context: ReadContext, history: JsonObject[]): void {
  // Step 0 is a scripted navigation, not a model call.
  const steps = history.filter((step, at) => at > 0 || asObject(step.metadata).step_number !== 0);
  const run = importRun(context, headerOf(steps));
  let lastResults: ToolResult[] = [];

  for (const [at, step] of steps.entries()) {
    const metadata = asObject(step.metadata);
    const reply = step.model_output ? replyOf(step) : undefined;
    const results = resultsOf(step, reply);
    const inputTokens = asNumber(metadata.input_tokens);
    run.turn({
      previous: at === 0 ? null : at,
      timestamp: readTime(metadata.step_start_time),
      reply,
      error: reply ? undefined : readError(results[0]?.text || STAND_INS.reply),
      usage: inputTokens ? { input: inputTokens } : undefined,
      world: worldOf(asObject(step.state)),
      input: {
        messages: asString(step.state_message) ? sectionsOf(asText(step.state_message)) : standIn(step, lastResults),
      },
    });
    if (reply) run.outcome({ results });
    lastResults = results;
  }
  run.close(endingOf(asObjects(steps.at(-1)?.result).at(-1) ?? {}));
}

function headerOf(steps: JsonObject[]): Header {
  const message = steps.map((step) => asString(step.state_message)).find(Boolean);
  const url = asString(asObject(steps[0]?.state).url);
  if (message === undefined) {
    const reason = "This older history has neither the page text nor the task.";
    return { url, task: "", fidelity: "partial", fidelityNote: reason, notReplayable: reason };
  }
  const task = message.split(/<\/?user_request>/)[1];
  return {
    url,
    task,
    fidelity: "partial",
    fidelityNote: "Each step's own message is exact; the system prompt and the action schema are absent.",
  };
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
function standIn(step: JsonObject, lastResults: ToolResult[]): Message[] {
  const { url, title } = asObject(step.state);
  const told = lastResults.map(({ text }) => text);
  return [{ role: "user", text: [...told, `Current page: ${asText(title)} (${asText(url)})`].join("\n") }];
}

function replyOf(step: JsonObject): Reply {
  const output = asObject(step.model_output);
  const elements = asList(asObject(step.state).interacted_element);
  const { thinking, ...notes } = { ...asObject(output.current_state), ...without(output, ["action", "current_state"]) };
  const toolCalls = asObjects(output.action).map((action, at) => {
    const [name, args] = Object.entries(action).find(([, value]) => value !== null) ?? ["(no action)", {}];
    const element = asObject(elements[at]);
    return defined({
      name,
      args,
      target: targetOf(element),
      attributes: Attributes.safeParse(element.attributes).data,
    });
  });
  const text = Object.entries(notes).map(([name, value]) => `${name}: ${asText(value)}`);
  return defined({ text: text.join("\n"), reasoning: asString(thinking), toolCalls });
}

/** An element's index changes from step to step; its path does not. */
function targetOf(element: JsonObject): string | undefined {
  const path = asString(element.x_path ?? element.xpath);
  const tag = asText(element.node_name ?? element.tag_name).toLowerCase();
  const name = asString(element.ax_name);
  return path && `${tag}${name ? ` ${JSON.stringify(name)}` : ""} at ${path}`;
}

// Some failures are reported as if they were content.
const FAILURE = /^(?:Element (?:with )?index \d+ (?:not|does not)|Failed to |Error\b)/;

function resultsOf(step: JsonObject, reply: Reply | undefined): ToolResult[] {
  return asObjects(step.result).map(({ error, extracted_content, long_term_memory }, at) => {
    const text = asText(error || extracted_content || long_term_memory);
    return defined({
      name: reply?.toolCalls[at]?.name,
      text,
      isError: Boolean(error) || FAILURE.test(text) || undefined,
    });
  });
}

function worldOf({ url, screenshot, screenshot_path }: JsonObject): WorldDraft {
  const picture = asString(screenshot);
  return {
    kind: "text",
    url: asString(url),
    isPictured: Boolean(picture ?? screenshot_path) || undefined,
    screenshot: picture ? Buffer.from(picture, "base64") : undefined,
  };
}

function endingOf({ is_done, success, extracted_content }: JsonObject): Ending | undefined {
  return is_done ? { status: success === false ? "failed" : "done", answer: asString(extracted_content) } : undefined;
}
