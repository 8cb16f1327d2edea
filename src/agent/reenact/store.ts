/** Joins the world that a re-enactment recovered to a log's own turn. */
import type { Snapshot } from "../../page/snapshot.ts";
import type { Draft, ResultDraft, WorldDraft } from "../../trace/draft.ts";
import type { Effect, StoredResult, ToolResult, Turn, World } from "../../trace/events.ts";
import type { Reply } from "../../trace/message.ts";
import { type StoredRun, withPictures } from "../../trace/run.ts";
import { worldOf } from "../act.ts";

export type Recovered = {
  page: Snapshot;
  screenshot?: Buffer;
  effect?: Effect;
  /** For each call, the element that it reached. */
  names?: (string | undefined)[];
  /** For each call of a turn that did several things: what it did, and the page after it. */
  parts?: ({ effect: Effect; page: Snapshot } | undefined)[];
  /** What the log says that each call got. */
  results?: ToolResult[];
};

/** With nothing recovered, the turn is as it was. */
export function copyTurn(source: StoredRun, turn: Turn, recovered?: Recovered): Draft[] {
  const { turn: _, outcome, http: __, world, input, reply, ...call } = turn;
  const effect = recovered ? recovered.effect : outcome?.effect;
  const parts = (recovered?.effect && recovered.parts) || [];
  const logged: StoredResult[] = (parts.length > 0 && recovered?.results) || outcome?.results || [];
  const results = logged.map((result, at): ResultDraft => {
    if (!recovered) return { ...result, world: copyOf(source, result.world) };
    const part = parts[at];
    return { ...result, effect: part?.effect, world: part && worldOf(part.page) };
  });
  return [
    {
      type: "turn",
      ...call,
      reply: reply && withNames(reply, recovered),
      world: recovered
        ? { ...copyOf(source, world), ...worldOf(recovered.page, recovered.screenshot, world?.pruner) }
        : copyOf(source, world),
      input: withPictures(source, input),
    },
    ...(effect || results.length > 0 ? [{ type: "outcome", results, effect } as const] : []),
  ];
}

function copyOf(source: StoredRun, world: World | undefined): WorldDraft | undefined {
  if (!world) return undefined;
  const { blob = "", screenshot = "", ...rest } = world;
  return { ...rest, content: source.blob(blob)?.toString(), screenshot: source.blob(screenshot) };
}

function withNames(reply: Reply, { names = [] }: Partial<Recovered> = {}): Reply {
  return { ...reply, toolCalls: reply.toolCalls.map((call, at) => ({ ...call, label: names[at] })) };
}
