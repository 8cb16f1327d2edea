/** Gathers what the viewer shows of a run. The server and the report both come through here. */

import type { TurnRow } from "../analysis/report.ts";
import { labelOf } from "../model/label.ts";
import { resultOf } from "../replay/result.ts";
import { check, diff } from "../runs/queries.ts";
import type { Run, RunSummary } from "../runs/run.ts";
import { imageExtension } from "../trace/blobs.ts";
import type { Turn } from "../trace/events.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import type { ListedRun, Overview, TurnView } from "./protocol.ts";

/** Our writer has removed the keys already, but anything may have written a trace, and errors can quote one. */
export function keyRemover(): <T>(value: T) => T {
  return createRedactor(keysIn(process.env)).value;
}

const labelled = (model: string | undefined) => model && labelOf(model);

export function listed({ path: _path, parent: _parent, ...run }: RunSummary): ListedRun {
  return { ...run, model: labelled(run.model) };
}

export function overviewOf(run: Run): Overview {
  const { fidelity, fidelityNote, ending, warnings } = check(run);
  const results = run.replays().flatMap((end) => resultOf(end) ?? []);
  return {
    ...listed(run.summary()),
    fidelity,
    fidelityNote,
    answer: run.end?.answer,
    reason: run.end?.reason,
    ending,
    warnings,
    map: run.map(),
    replays: results.map(({ source: _path, ...replay }) => replay),
  };
}

export function rowsOf(run: Run, first: number, count: number): TurnRow[] {
  const length = Math.min(count, run.turnCount - first + 1);
  return Array.from({ length }, (_, at) => run.row(first + at) ?? []).flat();
}

export function turnViewOf(run: Run, turn: Turn): TurnView {
  const { reply, error, usage, latencyMs, attempts, outcome, world } = turn;
  const following = run.next(turn.turn);
  const next = following === undefined ? undefined : run.turn(following);
  return {
    turn: turn.turn,
    row: run.row(turn.turn),
    model: labelled(turn.modelVersion ?? turn.model),
    reply,
    error,
    usage,
    latencyMs,
    attempts,
    outcome,
    // A plan comes with a reply, so the request after it is the first to hold it.
    plan: (next ?? turn).input.messages.find(({ section }) => section === "plan")?.text,
    url: world?.url,
    before: world?.screenshot,
    after: next?.world?.screenshot,
    diff: next && diff(run, turn.turn, next.turn),
  };
}

/** Undefined unless the blob is a raster image: the others hold unpruned pages, and SVG could hold a script. */
export function pictureOf(run: Run, name: string): { mime: string; bytes: Buffer } | undefined {
  const bytes = run.blob(name);
  const extension = bytes && imageExtension(bytes);
  if (!bytes || extension === "bin") return undefined;
  return { mime: `image/${extension === "jpg" ? "jpeg" : extension}`, bytes };
}
