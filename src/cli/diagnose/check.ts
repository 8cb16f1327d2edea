import { intentsOf } from "../../agent/reenact/vocabulary.ts";
import { describeSpend } from "../../analysis/cost/wording.ts";
import { describeTurns, type Finding, type IdenticalGroup, isCauseIn, isFault } from "../../analysis/report.ts";
import * as queries from "../../runs/queries.ts";
import type { Run } from "../../runs/run.ts";
import { loadRules } from "../../runs/scan/own-rules.ts";
import { groupBy } from "../../trace/group-by.ts";
import { compact, counted } from "../../trace/text.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { note, print, printJson, styled } from "../output.ts";
import { refuseFolderOfRuns } from "./folder.ts";
import { type GateFlags, gateOf, writeJunit } from "./gate.ts";

const MOST_FAULTS = 30;
const MOST_NOTES = 6;
const MOST_GROUPS = 5;
const MOST_SPANS = 6;

export async function check(ref: string, flags: RunFlags & GateFlags): Promise<void> {
  const rules = flags.rules ? await loadRules(flags.rules) : undefined;
  const gate = await gateOf(flags.failOn, rules);
  await refuseFolderOfRuns(ref, flags);
  const run = await openRun(ref, flags, rules);
  const findings = run.findings();
  if (flags.junit) writeJunit(flags.junit, [{ id: run.id, findings }], gate);
  if (findings.some(gate)) process.exitCode = 1;
  if (flags.json) printJson(queries.check(run));
  else printDiagnosis(run, ref, flags);
  const failing = new Set(findings.filter(gate).map(({ kind }) => kind));
  if (flags.failOn && failing.size > 0) note(styled("red", `Failing on ${[...failing].join(", ")}.`));
}

function printDiagnosis(run: Run, ref: string, flags: RunFlags): void {
  const { format, status, turns, toolCalls, tokens } = run.summary();
  const { fidelity, fidelityNote } = run.header;
  const facts = [
    format,
    status !== "unknown" && status,
    counted(turns, "turn"),
    counted(toolCalls, "tool call"),
    tokens && `${compact(tokens)} tokens`,
  ];
  print(styled("bold", run.id), `  ${facts.filter(Boolean).join(", ")}`);
  print(styled("dim", `Inputs are ${fidelity}${fidelityNote ? `: ${fidelityNote}` : "."}`));

  const findings = run.findings();
  const faults = findings.filter(isFault);
  const notes = findings.filter((finding) => !isFault(finding) && !isCauseIn(findings, finding));
  // One note of each problem, so that a frequent one cannot crowd out the others.
  const examples = [...groupBy(notes, ({ signature }) => signature).values()].flatMap((alike) => alike.slice(0, 1));
  const shown = new Set([...faults.slice(0, MOST_FAULTS), ...examples.slice(0, MOST_NOTES)]);
  printFindings([...shown]);
  printOthers([...faults, ...notes].filter((finding) => !shown.has(finding)));
  printIdentical(run.identical(), fidelity === "exact");

  if (findings.some((finding) => isSettledByRedoing(run, finding))) {
    print("\nTo tell a blind action from a dead one, start the app as the agent found it, and run:");
    print(styled("cyan", `  turnscope reenact ${argumentsFor(ref, flags, "--url URL")}`));
  }

  const { isWell, sentences } = run.ending();
  if (sentences.length > 0) print("\n", styled(isWell ? "dim" : "yellow", sentences.join("\n")));
  if (faults.length > 0)
    print("\n", styled("red", `${counted(faults.length, "fault")}.`), turns > 1 ? pointerTo(faults, ref, flags) : "");
  else if (isWell) print(styled("green", "\nNo faults found."));
  else
    print(`\nNo rule names the cause. Read on from its last progress with: turnscope view ${argumentsFor(ref, flags)}`);
}

function isSettledByRedoing(run: Run, { kind, firstTurn }: Finding): boolean {
  const reply = kind === "same-view" && run.turn(firstTurn).reply;
  return reply
    ? intentsOf(reply)
        .flat()
        .some((intent) => ("at" in intent && intent.at) || intent.to === "scroll")
    : false;
}

/** A name that a shell would need quoted is left for the user to fill in. */
function argumentsFor(ref: string, { run, map }: RunFlags, ...more: (string | number)[]): string {
  const target = /^[\w./][\w./-]*$/.test(ref) ? ref : "RUN";
  return [target, ...more, run && `--run ${run}`, map && "--map …"].filter(Boolean).join(" ");
}

/** The command that shows the cause. */
function pointerTo(faults: Finding[], ref: string, flags: RunFlags): string {
  const { kind, firstTurn = 1, establishedAt } = faults.find((fault) => fault.kind === "blind-spot") ?? faults[0] ?? {};
  const turn = kind === "blind-spot" ? firstTurn : Math.max((establishedAt ?? firstTurn) - 1, 1);
  return ` Look closer with: turnscope diff ${argumentsFor(ref, flags, turn)}`;
}

/** Each after a blank line. What a loop has said of its cause, and advice already given, is not said again. */
export function printFindings(findings: Finding[], say: typeof print = print): void {
  const advised = new Set<string>();
  for (const finding of findings) {
    const { kind, cause, summary, evidence, advice, tokensWasted, estimated } = finding;
    const cost = tokensWasted ? `, ${describeSpend(tokensWasted, finding.cost, estimated)} wasted` : "";
    const title = styled(isFault(finding) ? "red" : "yellow", kind);
    say("\n", title, styled("bold", `  ${describeTurns(finding)}`), cause ? `, cause: ${cause.kind}` : "", cost);
    if (cause) say(styled("bold", `  ${cause.summary}`));
    for (const { turn, text } of cause?.quotes ?? []) say(styled("dim", `    turn ${turn}: `), text);
    say(`  ${isCauseIn(findings, finding) ? "This is the cause of the loop." : summary}`);
    // One action and its answer are in the cause already.
    if (!cause || evidence.length > 1) for (const line of evidence) say(styled("dim", `    ${line}`));
    if (!advised.has(advice)) say(styled("cyan", "  Try: "), advice);
    advised.add(advice);
  }
}

function printOthers(findings: Finding[]): void {
  if (findings.length > 0)
    print(styled("bold", `\n${counted(findings.length, "more finding")}`), ", in full in --json");
  for (const [kind, alike] of groupBy(findings, ({ kind }) => kind)) {
    const turns = [...new Set(alike.map(({ firstTurn }) => firstTurn))];
    print(`  ${kind}  ${turns.length > 1 ? "turns" : "turn"} ${spansOf(turns)}`);
  }
}

function printIdentical(groups: IdenticalGroup[], isExact: boolean): void {
  if (groups.length > 0) print(styled("bold", `\nIdentical inputs${isExact ? "" : ", as far as the log shows"}`));
  const largest = new Set(groups.toSorted((a, b) => b.turns.length - a.turns.length).slice(0, MOST_GROUPS));
  for (const group of groups)
    if (largest.has(group)) print(`  ${group.level.padEnd(11)}  turns ${spansOf(group.turns)}`);
  if (groups.length > MOST_GROUPS)
    print(styled("dim", `  ${counted(groups.length - MOST_GROUPS, "smaller group")} in --json`));
}

/** `2-8, 11, 13`. */
function spansOf(turns: number[]): string {
  const spans: [number, number][] = [];
  for (const turn of turns) {
    const last = spans.at(-1);
    if (last && last[1] + 1 === turn) last[1] = turn;
    else spans.push([turn, turn]);
  }
  const shown = spans.slice(0, MOST_SPANS).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return shown.join(", ") + (spans.length > MOST_SPANS ? `, … (${turns.length} in all)` : "");
}
