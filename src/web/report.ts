/** A run and the viewer in one HTML file that works offline. It grows with what is new in each turn. */
import type { Run } from "../runs/run.ts";
import { deltaBetween } from "../trace/delta.ts";
import type { Delta, Turn } from "../trace/events.ts";
import type { Message } from "../trace/message.ts";
import { outlineOf } from "../trace/predecessor.ts";
import { viewerPage } from "./page.ts";
import type { Archive, History } from "./protocol.ts";
import { keyRemover, overviewOf, pictureOf, rowsOf, turnViewOf } from "./views.ts";

export function htmlReport(run: Run, { screenshots }: { screenshots: boolean }): string {
  const [views, histories, settings] = [createDeltaChain(), createDeltaChain(), createDeltaChain()];
  const withoutKeys = keyRemover();
  const pictureNames = new Set<string | undefined>();
  let last: Turn | undefined;

  for (let number = 1; number <= run.turnCount; number++) {
    const turn = run.turn(number);
    const { messages, ...rest } = turn.input;
    // Where conversations are interleaved, a turn has most in common with the one that it continues.
    const base = turn.previous && turn.previous < number - 1 ? run.turn(turn.previous) : last;
    const parts = shareWith(base?.input.messages ?? [], messages);
    last = turn;
    views.add(withoutKeys(turnViewOf(run, turn)));
    histories.add(withoutKeys<History>({ base: base?.turn, parts }));
    settings.add(withoutKeys(rest));
    pictureNames.add(turn.world?.screenshot);
    for (const part of parts)
      if (!Array.isArray(part)) for (const { blob } of part.images ?? []) pictureNames.add(blob);
  }

  return viewerPage({
    overview: withoutKeys(overviewOf(run)),
    rows: withoutKeys(rowsOf(run, 1, run.turnCount)),
    views: views.deltas,
    histories: histories.deltas,
    settings: settings.deltas,
    pictures: screenshots ? dataUrlsOf(run, pictureNames) : {},
  });
}

/** Replaces each stretch of messages that `base` also has by its place there. */
function shareWith(base: Message[], messages: Message[]): History["parts"] {
  const [known, keys] = [outlineOf(base).keys, outlineOf(messages).keys];
  const parts: History["parts"] = [];
  for (const [at, message] of messages.entries()) {
    const last = parts.at(-1);
    if (Array.isArray(last) && known[last[0] + last[1]] === keys[at]) {
      last[1]++;
    } else {
      const start = known.indexOf(keys[at] ?? "");
      parts.push(start < 0 ? message : [start, 1]);
    }
  }
  return parts;
}

/** Catches what sharing whole messages cannot, such as a single prompt that grows by a step each turn. */
function createDeltaChain(): { deltas: Delta[]; add(value: unknown): void } {
  const deltas: Delta[] = [];
  let last = "";
  return {
    deltas,
    add(value) {
      const text = JSON.stringify(value);
      deltas.push(deltaBetween(last, text));
      last = text;
    },
  };
}

function dataUrlsOf(run: Run, names: Iterable<string | undefined>): Archive["pictures"] {
  const urls: Archive["pictures"] = {};
  for (const name of names) {
    const picture = name && pictureOf(run, name);
    if (picture) urls[name] = `data:${picture.mime};base64,${picture.bytes.toString("base64")}`;
  }
  return urls;
}
