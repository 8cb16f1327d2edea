import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { labelOf } from "../../model/label.ts";
import { type Model, parseModels, resolveModels } from "../../model/models.ts";
import { providerOf } from "../../model/providers/table.ts";
import { fromEditable, toEditable } from "../../replay/editable.ts";
import { planReplay, type ReplayOptions, type ReplayPlan } from "../../replay/plan.ts";
import { runReplay } from "../../replay/run.ts";
import { UserError } from "../../trace/errors.ts";
import { readUserText, traceDir } from "../../trace/files.ts";
import type { Input } from "../../trace/message.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { print, printJson, styled } from "../output.ts";
import { printReplay } from "./print-replay.ts";
import { maySend, readSystem, setupFault, withProgress } from "./sending.ts";

type Flags = RunFlags &
  Partial<Record<"model" | "turns" | "pruner" | "system" | "recorded", string>> &
  Partial<Record<"repair" | "edit" | "dryRun" | "yes", boolean>> & { samples?: number };

export async function replay(ref: string, flags: Flags): Promise<void> {
  const run = await openRun(ref, flags);
  const plan = planReplay(run, run.findings(), await optionsOf(flags));
  if (flags.dryRun) return printRequests(plan, flags);
  if (!(await maySend("This replay", plan, flags.yes, "Add --yes to send them, or --dry-run to see the requests.")))
    return;

  const result = await withProgress("Replaying", (hooks) => runReplay(plan, hooks));
  const isAnyUp = result.models.some(({ samples }) => samples > 0);
  const fault = setupFault(result.models, isAnyUp);
  if (flags.json && !fault) printJson(result);
  if (!flags.json && (isAnyUp || !fault)) await printReplay(result);
  if (fault) throw new UserError(fault.message, fault.cure, result);
}

async function optionsOf({ model, turns, samples, dryRun, ...flags }: Flags): Promise<ReplayOptions> {
  const models = dryRun ? parseModels(model) : resolveModels(model);
  const { pruner: name } = flags;
  return {
    models,
    dir: traceDir(),
    turns,
    samples,
    repair: flags.repair || name !== undefined,
    pruner: name ? { name, prune: await (await import("../../browser/load-pruner.ts")).loadPruner(name) } : undefined,
    system: readSystem(flags.system),
    edit: flags.edit ? editInput : undefined,
    recorded: flags.recorded && nameAmong(models, flags.recorded),
  };
}

function nameAmong(models: Model[], spec: string): string {
  const [named] = parseModels(spec);
  if (named && models.some(({ name }) => name === named.name)) return named.name;
  throw new UserError(`--recorded names ${spec}, which is not among the models.`, "Add it to --model.");
}

function printRequests(plan: ReplayPlan, { json }: Flags): void {
  const requests = plan.requests.flatMap(({ turn, variant }) =>
    plan.options.models.map((model) => {
      const { body, notes } = providerOf(model).translate(model, plan.inputOf(turn, variant));
      return { model: model.name, turn, variant, samples: plan.samples, notes, body };
    }),
  );
  if (json) {
    printJson({ calls: plan.calls, tokens: plan.tokens, notes: plan.notes, requests });
    return;
  }
  for (const { model, turn, variant, notes, body } of requests) {
    print(styled("bold", `Turn ${turn}, ${variant}, to ${labelOf(model)}`));
    for (const text of notes) print(styled("yellow", `  ${text}`));
    print(JSON.stringify(body, null, 2), "\n");
  }
  for (const text of plan.notes) print(styled("yellow", text));
  print(`Would send ${plan.summary}`);
}

/** Opens an input in the user's editor, and gives it back as saved. */
function editInput(input: Input): Input {
  const folder = mkdtempSync(join(tmpdir(), "turnscope-edit-"));
  const path = join(folder, "input.txt");
  const before = toEditable(input);
  writeFileSync(path, before, { mode: 0o600 });
  const discard = () => rmSync(folder, { recursive: true, force: true });

  const editor = process.env.EDITOR || process.env.VISUAL || (process.platform === "win32" ? "notepad" : "vi");
  // The variable may hold arguments, as in `code --wait`. Its output goes to stderr, which keeps `--json` clean.
  const { status } = spawnSync(`${editor} "${path}"`, { shell: true, stdio: ["inherit", process.stderr, "inherit"] });
  const after = readUserText(path, "the edited input");
  if (status !== 0 || after === before.replaceAll("\r\n", "\n")) {
    discard();
    const cause = status === 0 ? "The input was not changed" : `The editor, ${editor}, failed`;
    throw new UserError(
      `${cause}, so nothing was sent.`,
      "Set EDITOR to one that waits for you, such as `code --wait`.",
    );
  }
  try {
    const edited = fromEditable(after, input);
    discard();
    return edited;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(error.message, `${error.cure} Your text is kept in ${path}.`);
  }
}
