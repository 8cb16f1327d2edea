/** Joins the world that a re-enactment recovered to a log's own turn. */
import type { Snapshot } from "../../page/snapshot.ts";
import type { Draft, WorldDraft } from "../../trace/draft.ts";
import type { Effect, Turn } from "../../trace/events.ts";
import type { Reply } from "../../trace/message.ts";
import { type StoredRun, withPictures } from "../../trace/run.ts";

/** `names` has, for each call, the element that it reached. */
export type Recovered = { page: Snapshot; screenshot?: Buffer; effect?: Effect; names?: (string | undefined)[] };

/** With nothing recovered, the turn is as it was. */
export function copyTurn(source: StoredRun, turn: Turn, recovered?: Recovered): Draft[] {
  const { turn: _, outcome, http: __, world, input, reply, ...call } = turn;
  const [results, effect] = [
    outcome?.results.map(({ world: _, ...result }) => result) ?? [],
    recovered ? recovered.effect : outcome?.effect,
  ];
  return [
    {
      type: "turn",
      ...call,
      reply: reply && withNames(reply, recovered),
      world: worldOf(source, turn, recovered),
      input: withPictures(source, input),
    },
    ...(effect || results.length > 0 ? [{ type: "outcome", results, effect } as const] : []),
  ];
}

function worldOf(source: StoredRun, { world }: Turn, recovered: Recovered | undefined): WorldDraft | undefined {
  const { blob = "", screenshot: picture = "", ...logged } = world ?? { kind: "snapshot" };
  if (!recovered)
    return world && { ...logged, content: source.blob(blob)?.toString(), screenshot: source.blob(picture) };
  const { page, screenshot } = recovered;
  return { ...logged, kind: "snapshot", url: page.url, content: JSON.stringify(page), screenshot };
}

export function withNames(reply: Reply, { names = [] }: Partial<Recovered> = {}): Reply {
  return { ...reply, toolCalls: reply.toolCalls.map((call, at) => ({ ...call, label: names[at] })) };
}
