/**
 * Scores `turnscope check` on real traces of other agents, and exits 1 below the bar.
 *
 *   npx tsx bench/traces.ts [FOLDER]     (default: ../shared/traces)
 *
 * FOLDER holds the traces and a manifest.json that gives each file's turn count, its loops (model-labelled) and the
 * turns that are too borderline to score. A labelled loop is found when a reported loop overlaps it. A reported loop
 * that overlaps neither a label nor an unscored span is a false alarm. A loop is explained when its cause is one of the
 * label's, and its quotes stand in the file. Faults of other kinds have no labels: they are listed, to be read.
 * The bar: every turn count right, every labelled loop found and explained, and no false alarm.
 */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";

const Span = z.object({ firstTurn: z.number(), lastTurn: z.number() });
type Span = z.infer<typeof Span>;

const Entry = z.object({
  file: z.string(),
  modelCalls: z.number(),
  loops: z.array(Span.extend({ causes: z.array(z.string()) })),
  unscored: z.array(z.tuple([z.number(), z.number()])).default([]),
});
type Entry = z.infer<typeof Entry>;

const Cause = z.object({ kind: z.string(), quotes: z.array(z.object({ text: z.string() })) });
const Finding = Span.extend({ kind: z.string(), severity: z.string(), cause: Cause.optional() });
const Checked = z.object({ turns: z.number(), findings: z.array(Finding) });

const BIN = resolve(import.meta.dirname, "../dist/bin/turnscope.js");
const folder = resolve(process.argv[2] ?? join(import.meta.dirname, "../../shared/traces"));

function check(file: string, dir: string): z.infer<typeof Checked> {
  const options = { env: { ...process.env, TURNSCOPE_DIR: dir }, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, "check", join(folder, file), "--json"], options);
  if (status === 0 || status === 1) return Checked.parse(JSON.parse(stdout));
  console.error(`${file}: ${stderr.trim()}`);
  return { turns: 0, findings: [] };
}

function score({ file, modelCalls, loops, unscored }: Entry, dir: string) {
  const { turns, findings } = check(file, dir);
  const reported = findings.filter(({ kind }) => kind === "loop");
  const allowed = [...loops, ...unscored.map(([firstTurn, lastTurn]) => ({ firstTurn, lastTurn }))];
  const touches = (spans: Span[]) => (span: Span) =>
    spans.some(({ firstTurn, lastTurn }) => firstTurn <= span.lastTurn && span.firstTurn <= lastTurn);
  const raw = readFileSync(join(folder, file), "utf8");
  const proving = (causes: string[]) =>
    reported.filter(
      ({ cause }) =>
        cause &&
        causes.includes(cause.kind) &&
        cause.quotes.length > 0 &&
        cause.quotes.every(({ text }) => raw.includes(text)),
    );
  return {
    file,
    turns: `${turns}/${modelCalls}`,
    isCounted: turns === modelCalls,
    labelled: loops.length,
    found: loops.filter(touches(reported)).length,
    explained: loops.filter((loop) => touches(proving(loop.causes))(loop)).length,
    falseAlarms: reported.filter((loop) => !touches(allowed)(loop)).length,
    findings: findings
      .filter(({ severity }) => severity === "fault")
      .map(
        ({ kind, cause, firstTurn, lastTurn }) => `${kind} ${firstTurn}-${lastTurn}${cause ? ` (${cause.kind})` : ""}`,
      )
      .join(", "),
  };
}

const manifest = z.array(Entry).parse(JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")));
const dir = mkdtempSync(join(tmpdir(), "turnscope-bench-"));
// The http-* files are provider replies for testing the codecs, not traces.
const rows = manifest.filter(({ file }) => !file.startsWith("http-")).map((entry) => score(entry, dir));
rmSync(dir, { recursive: true });

const width = Math.max(...rows.map(({ file }) => file.length));
const line = (...[file = "", turns = "", loops = "", alarms = "", findings = ""]: string[]) =>
  console.log(
    `${file.padEnd(width)}  ${turns.padEnd(7)}  ${loops.padEnd(5)}  ${alarms.padEnd(5)}  ${findings}`.trimEnd(),
  );
line("FILE", "TURNS", "LOOPS", "FALSE", "FAULTS");
for (const row of rows)
  line(row.file, row.turns, `${row.found}/${row.labelled}`, String(row.falseAlarms), row.findings);

const total = (field: "labelled" | "found" | "explained" | "falseAlarms" | "isCounted") =>
  rows.reduce((sum, row) => sum + Number(row[field]), 0);
console.log(`\nRight turn count: ${total("isCounted")} of ${rows.length} files`);
console.log(`Labelled loops found: ${total("found")} of ${total("labelled")}`);
console.log(`With a right cause, and quotes from the file: ${total("explained")} of ${total("labelled")}`);
console.log(`False alarms: ${total("falseAlarms")}`);
if (total("isCounted") < rows.length || total("explained") < total("labelled") || total("falseAlarms") > 0) {
  console.error("Below the bar.");
  process.exitCode = 1;
}
