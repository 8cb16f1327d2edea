import { resolveModels } from "../../model/models.ts";
import { planWhy } from "../../replay/why/plan.ts";
import type { WhyResult } from "../../replay/why/result.ts";
import { runWhy } from "../../replay/why/run.ts";
import { describeWhy } from "../../replay/why/wording.ts";
import { describeModel } from "../../replay/wording.ts";
import { UserError } from "../../trace/errors.ts";
import { traceDir } from "../../trace/files.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { print, printJson, styled } from "../output.ts";
import { maySend, setupFault, withProgress } from "./sending.ts";

type Flags = RunFlags & { model?: string; match?: string; maxCalls?: number; yes?: boolean };

export async function why(ref: string, turn: number, flags: Flags): Promise<void> {
  const { model, match, maxCalls, yes, json } = flags;
  const run = await openRun(ref, flags);
  const plan = planWhy(run, turn, { models: resolveModels(model), dir: traceDir(), match, maxCalls });
  if (!(await maySend("This search", plan, yes, "Add --yes to send them. --max-calls sets the limit."))) return;

  const result = await withProgress("Searching", (hooks) => runWhy(plan, hooks));
  const isAnyUp = result.models.some(({ recorded }) => recorded.samples > 0);
  const fault = setupFault(result.models, isAnyUp);
  if (json && !fault) printJson(result);
  if (!json && (isAnyUp || !fault)) printWhy(result);
  if (fault) throw new UserError(fault.message, fault.cure, result);
}

function printWhy(result: WhyResult): void {
  for (const [at, line] of describeWhy(result).entries()) {
    print(at === 0 ? styled("bold", line) : line.startsWith("> ") ? styled("yellow", line) : line);
  }
  for (const model of result.models.filter(({ notes }) => notes.length > 0)) {
    print(styled("dim", [`For ${describeModel(model)}:`, ...model.notes].join("\n  ")));
  }
  print(styled("dim", `Stored as ${result.run}.`));
}
