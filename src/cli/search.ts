import type { Run } from "../runs/run.ts";
import { openStore } from "../runs/store.ts";
import { UserError } from "../trace/errors.ts";
import { counted } from "../trace/text.ts";
import type { RunFlags } from "./arguments.ts";
import { openRun } from "./open.ts";
import { note, print, printJson, styled } from "./output.ts";

export async function search(text: string, ref: string | undefined, flags: RunFlags): Promise<void> {
  if (text === "") throw new UserError("There is nothing to search for.", "Give some text.");
  const runs = ref === undefined ? await everyRun() : [await openRun(ref, flags)];
  const matches = runs.flatMap((run) => run.search(text).map((match) => ({ run: run.id, ...match })));
  if (flags.json) return printJson({ text, matches });
  for (const { run, turn, where, excerpt } of matches) {
    print(styled("magenta", run), " ", styled("green", `turn ${turn}`), " ", styled("dim", `${where}:`), " ", excerpt);
  }
  note(styled("dim", `${counted(matches.length, "match", "matches")} in ${counted(runs.length, "run")}.`));
}

function everyRun(): Promise<Run[]> {
  const store = openStore();
  return Promise.all(store.list((warning) => note(styled("yellow", warning))).map(({ id }) => store.open(id)));
}
