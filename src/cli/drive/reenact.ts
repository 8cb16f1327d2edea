import { prepareReenactment, type ReenactOptions } from "../../agent/reenact/reenact.ts";
import { isFault } from "../../analysis/report.ts";
import { describeDecision } from "../../analysis/steps/decision.ts";
import { openStore } from "../../runs/store.ts";
import { UserError } from "../../trace/errors.ts";
import { counted, excerpt } from "../../trace/text.ts";
import type { RunFlags } from "../arguments.ts";
import { printFindings } from "../diagnose/check.ts";
import { askToRedo, canConfirm, onInterrupt } from "../keyboard.ts";
import { openRun } from "../open.ts";
import { note, print, printJson, styled } from "../output.ts";
import { type AgentFlags, settingsOf } from "./run.ts";

type ReenactFlags = AgentFlags &
  RunFlags &
  Pick<ReenactOptions, "url" | "allowScripts" | "viewport"> & { yes?: boolean };

export async function reenact(ref: string, flags: ReenactFlags): Promise<void> {
  const source = await openRun(ref, flags);
  const { url, allowScripts, viewport, yes, json } = flags;
  const plan = prepareReenactment(source, { ...settingsOf(flags), url, allowScripts, viewport });
  await askToRedo(plan.actions, plan.url, yes);
  if (!yes && !canConfirm())
    throw new UserError("Nothing was redone, as there is no terminal to ask on.", "Give --yes.");

  const interruption = new AbortController();
  const stopListening = onInterrupt(() => interruption.abort());
  const result = await plan
    .start({
      abort: interruption.signal,
      onNote: note,
      onTurn: (turn, reply, { changed, summary, reason }) =>
        note(
          styled("dim", `${turn}/${source.turnCount}`.padStart(7)),
          `  ${excerpt(describeDecision(reply), 44).padEnd(44)}  `,
          styled(changed ? "dim" : "yellow", excerpt(reason ? `${summary}: ${reason}` : summary, 110)),
        ),
    })
    .finally(stopListening);

  const findings = (await openStore().open(result.run)).findings();
  if (findings.some(isFault)) process.exitCode = 1;
  if (json) return printJson({ ...result, findings });
  const { run, reenacted, stoppedAt, reason } = result;
  // A same-view that is left is one that this could not settle, and its advice is to do this.
  const settled = findings.filter(({ kind, firstTurn }) => firstTurn <= reenacted && kind !== "same-view");
  printFindings(settled);
  print(`\nRe-enacted ${reenacted} of ${counted(source.turnCount, "turn")}.`);
  if (stoppedAt !== null) print(styled("yellow", `Stopped at turn ${stoppedAt}: ${reason}.`));
  else if (!findings.some(({ kind }) => /^(?:blind-spot|no-effect|same-view)$/.test(kind)))
    print(styled("green", "No blind spot or dead action was found."));
  print(styled("dim", `Look into it with: turnscope view ${run}`));
}
