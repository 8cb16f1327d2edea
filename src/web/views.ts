/** Gathers what the viewer shows of a run. The server and the reports all come through here. */
import { basename } from "node:path";
import { parseJson } from "../analysis/digest.ts";
import { labelOf } from "../model/label.ts";
import { type Box, type PageElement, Snapshot } from "../page/snapshot.ts";
import { resultOf } from "../replay/result.ts";
import { whyResultOf } from "../replay/why/result.ts";
import { check, diff } from "../runs/queries.ts";
import type { Run, RunSummary } from "../runs/run.ts";
import type { ScanResult } from "../runs/scan/result.ts";
import { imageExtension } from "../trace/blobs.ts";
import type { Turn } from "../trace/events.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import type { ListedRun, Overview, Row, Scan, TurnView } from "./protocol.ts";
import { viewOf } from "./turn-view.ts";

/** Our writer has removed the keys already, but anything may have written a trace, and errors can quote one. */
export function keyRemover(): <T>(value: T) => T {
  return createRedactor(keysIn(process.env)).value;
}

export function listed({ path: _path, parent: _parent, ...run }: RunSummary): ListedRun {
  return { ...run, model: run.model && labelOf(run.model) };
}

export function scanOf(result: ScanResult): Scan {
  return { ...result, runs: result.runs.map(({ path: _path, ...run }) => run) };
}

export function overviewOf(run: Run): Overview {
  const { fidelity, fidelityNote, ending, warnings } = check(run);
  const { parent, notReplayable } = run.header;
  const ends = run.replays();
  return {
    ...listed(run.summary()),
    fidelity,
    fidelityNote,
    notReplayable,
    answer: run.end?.answer,
    reason: run.end?.reason,
    passed: run.end?.passed,
    ending,
    warnings,
    map: run.map(),
    replays: ends.flatMap((end) => resultOf(end) ?? []).map(({ source: _path, ...replay }) => replay),
    whys: ends.flatMap((end) => whyResultOf(end) ?? []).map(({ source: _path, ...why }) => why),
    origin: parent && { name: basename(parent.run), turn: parent.turn },
  };
}

export function rowsOf(run: Run, first: number, count: number): Row[] {
  const length = Math.min(count, run.turnCount - first + 1);
  const rows = Array.from({ length }, (_, at) => run.row(first + at) ?? []).flat();
  return run.header.source === "replay" ? rows.map((row) => ({ ...row, replayOf: run.turn(row.turn).replayOf })) : rows;
}

export function turnViewOf(run: Run, number: number): TurnView {
  const [turn, following, row] = [run.turn(number), run.next(number), run.row(number)];
  return viewOf({
    turn,
    row,
    ...(following !== undefined && { next: run.turn(following), diff: diff(run, number, following) }),
    boxesBefore: row?.mark === "blind" ? boxesBefore(run, turn) : undefined,
  });
}

/** A change says only where its element ended up, and the action may have scrolled or moved it. */
export function boxesBefore(run: Run, { world, outcome }: Pick<Turn, "world" | "outcome">): Box[] | undefined {
  if (world?.kind !== "snapshot" || !world.blob) return undefined;
  const page = Snapshot.safeParse(parseJson(String(run.blob(world.blob)))).data;
  const changed = new Set(outcome?.effect?.changes.map(({ ref }) => ref));
  const boxesIn = ({ ref, box, hidden, children }: PageElement): Box[] => [
    ...(changed.has(ref) && !hidden ? [box] : []),
    ...children.flatMap((child) => (typeof child === "string" ? [] : boxesIn(child))),
  ];
  return page && boxesIn(page.root);
}

/** Undefined unless the blob is a raster image: the others hold unpruned pages, and SVG could hold a script. */
export function pictureOf(run: Run, name: string): { mime: string; bytes: Buffer } | undefined {
  const bytes = run.blob(name);
  const extension = bytes && imageExtension(bytes);
  if (!bytes || extension === "bin") return undefined;
  return { mime: `image/${extension === "jpg" ? "jpeg" : extension}`, bytes };
}
