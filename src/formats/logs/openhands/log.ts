/** OpenHands: the events of a conversation, bare, in a folder, or under `history` in an evaluation's records. */
import * as z from "zod";
import type { Usage } from "../../../trace/message.ts";
import type { JsonObject } from "../../../wire/json.ts";
import { type Format, fits, type ReadContext, specimensOf } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { usageOf } from "../../shared/messages.ts";
import type { Ending, Header } from "../../shared/run.ts";
import { createV0Reader, V0Action, V0Observation } from "./v0.ts";
import { readV1Event, V1Event } from "./v1.ts";
import { createView } from "./view.ts";

const { source } = V0Action.shape;

const Telltale = z.union([
  z.object({ source, action: z.string(), args: z.object({}) }),
  z.object({ source, observation: z.string(), content: z.string() }),
  z.object({ source, kind: z.string().regex(/Event$|^Condensation/) }),
]);

const Llm = maybe.object({ model: maybe.string });
const Report = maybe.object({ resolved: maybe.boolean });

const Tokens = z
  .object({
    response_id: z.string(),
    prompt_tokens: maybe.number,
    completion_tokens: maybe.number,
    cache_read_tokens: maybe.number,
    cache_write_tokens: maybe.number,
  })
  .transform((its): [string, Usage | undefined] => [
    its.response_id,
    usageOf({
      input: its.prompt_tokens,
      output: its.completion_tokens,
      cached: its.cache_read_tokens,
      cacheWrite: its.cache_write_tokens,
    }),
  ]);

const Evaluation = z.object({
  instance_id: maybe.id,
  metadata: maybe.object({ llm: Llm, llm_config: Llm }),
  metrics: maybe.object({ token_usages: maybe.list(Tokens), accumulated_cost: maybe.number }),
  error: maybe.string,
  report: Report,
  test_result: maybe.object({ report: Report }),
});

/** Early evaluations list pairs of an action and its observation. */
function eventsIn({ history, events, trajectory, items }: JsonObject): unknown[] {
  const list = history ?? events ?? trajectory ?? items;
  return Array.isArray(list) ? list.flat() : [];
}

export const openHands: Format = {
  name: "openhands",
  title: "OpenHands",
  recognises: (sample) =>
    specimensOf(sample).some((record) =>
      [record, ...eventsIn(record).slice(0, 3)].some((event) => fits(Telltale, event)),
    ),
  open(context) {
    const bare = startConversation(context, {});
    return {
      add(record) {
        const events = eventsIn(record);
        if (events.length === 0) return bare.add(record);
        const evaluation = Evaluation.parse(record);
        const { instance_id: taskId, metadata, metrics } = evaluation;
        const model = metadata.llm.model ?? metadata.llm_config.model;
        const whole = startConversation(context, { taskId, model }, new Map(metrics.token_usages));
        for (const [at, event] of events.entries()) whole.add(maybe.record.parse(event), `event ${at + 1}`);
        whole.close(taskId === undefined ? undefined : endingOf(evaluation));
      },
      finish: () => bare.close(),
    };
  },
};

function endingOf({ error: reason, metrics, report, test_result }: z.infer<typeof Evaluation>): Ending {
  const stopped = /stuck/i.test(reason ?? "")
    ? "stuck"
    : /maximum|MaxIterations/.test(reason ?? "")
      ? "limit"
      : "failed";
  return {
    status: reason ? stopped : "done",
    reason,
    passed: report.resolved ?? test_result.report.resolved,
    usage: usageOf({ dollars: metrics.accumulated_cost || undefined }),
  };
}

function startConversation(
  context: ReadContext,
  header: Partial<Header>,
  usages = new Map<string | undefined, Usage | undefined>(),
) {
  const view = createView(context, header);
  const readV0Event = createV0Reader();

  function add(raw: JsonObject, where?: string): void {
    if (raw.kind) {
      const parsed = context.parse(V1Event, raw, where);
      if (parsed?.parent_id) view.returnTo(parsed.parent_id);
      const event = parsed && readV1Event(parsed);
      if (event?.kind === "replied")
        Object.assign(event.call, { model: header.model, usage: usages.get(event.responseId) });
      if (event) view.add(event);
      // A state update can quote the agent, with its tools and its latest events.
      else if (parsed && raw.kind !== "ConversationStateUpdateEvent") context.passOver(raw, where);
      view.mark(raw.id);
    } else {
      const parsed = raw.action ? context.parse(V0Action, raw, where) : context.parse(V0Observation, raw, where);
      const event = parsed && readV0Event(parsed);
      if (event) view.add(event);
    }
  }

  return { add, close: view.close };
}
