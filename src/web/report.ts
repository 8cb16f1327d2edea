/** A run or a scan, and the viewer, in one HTML file that works offline. Its time and size grow with what is new. */
import type { Prices } from "../analysis/cost/prices.ts";
import { compareWorlds } from "../analysis/diff/world.ts";
import type { Run } from "../runs/run.ts";
import { costOf } from "../runs/scan/cost.ts";
import type { ScanResult } from "../runs/scan/result.ts";
import { createCopier } from "../trace/copier.ts";
import { abridge } from "../trace/copies.ts";
import { redactEvent } from "../trace/encode.ts";
import { previousOf, type TurnEvent } from "../trace/events.ts";
import { isRange, writtenMessages } from "../trace/input.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import { viewerPage } from "./page.ts";
import type { Archive, ArchivedTurn } from "./protocol.ts";
import { boxesBefore, keyRemover, overviewOf, pictureOf, rowsOf, scanOf } from "./views.ts";

export function htmlReport(run: Run, { screenshots, prices }: { screenshots: boolean; prices?: Prices }): string {
  const turns = archivedTurns(run);
  const facts = { overview: overviewOf(run), rows: rowsOf(run, 1, run.turnCount), cost: costOf(run, prices) };
  return viewerPage({ run: { ...keyRemover()(facts), turns, pictures: screenshots ? picturesOf(run, turns) : {} } });
}

export function htmlScanReport(result: ScanResult): string {
  return viewerPage({ scan: keyRemover()(scanOf(result)) });
}

/** No input is put together here: the page does that for the turns that are looked at. */
function archivedTurns(run: Run): ArchivedTurn[] {
  const redact = createRedactor(keysIn(process.env));
  const copy = createCopier(redact.text);
  const turns = new Map<number, ArchivedTurn>();

  /** Copies count characters, so they are found anew in the texts as redacted. */
  function pack({ http: _, input, ...call }: TurnEvent): TurnEvent {
    const { messages, ...rest } = abridge(copy(call.turn, previousOf(call), input));
    const pieces = messages.map((piece) =>
      isRange(piece) ? piece : { ...redactEvent(redact, { ...piece, text: "" }), text: piece.text },
    );
    return { ...redactEvent(redact, call), input: { ...redactEvent(redact, rest), messages: pieces } };
  }

  for (const event of run.events()) {
    if (event.type === "outcome") Object.assign(turns.get(event.turn) ?? {}, { outcome: redactEvent(redact, event) });
    if (event.type !== "turn") continue;
    turns.set(event.turn, pack(event));
    Object.assign(turns.get(previousOf(event) ?? 0) ?? {}, { next: event.turn });
  }

  for (const turn of turns.values()) {
    const next = turns.get(turn.next ?? 0);
    if (next && !turn.outcome?.effect) turn.worldDiff = redact.value(compareWorlds(turn.world, next.world, run.blob));
    if (run.row(turn.turn)?.mark === "blind") turn.boxesBefore = boxesBefore(run, turn);
  }
  return [...turns.values()];
}

function picturesOf(run: Run, turns: ArchivedTurn[]): Archive["pictures"] {
  const names = turns.flatMap(({ world, outcome, input }) => [
    world?.screenshot,
    ...(outcome?.results ?? []).map((result) => result.world?.screenshot),
    ...writtenMessages(input).flatMap(({ images = [] }) => images.map(({ blob }) => blob)),
  ]);
  const urls: Archive["pictures"] = {};
  for (const name of new Set(names)) {
    const picture = name && pictureOf(run, name);
    if (picture) urls[name] = `data:${picture.mime};base64,${picture.bytes.toString("base64")}`;
  }
  return urls;
}
