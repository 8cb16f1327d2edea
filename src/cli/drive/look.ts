import { diffLines } from "diff";
import { loadPruner } from "../../browser/load-pruner.ts";
import { openBrowser, type Session } from "../../browser/session.ts";
import { tokensAtMost } from "../../page/budget.ts";
import { DEFAULT_BUDGET } from "../../page/pruners.ts";
import { elementNamed } from "../../page/search.ts";
import type { Snapshot } from "../../page/snapshot.ts";
import { UserError } from "../../trace/errors.ts";
import { counted } from "../../trace/text.ts";
import type { JsonFlag } from "../arguments.ts";
import { note, print, printJson, styled } from "../output.ts";

type Flags = JsonFlag & {
  click?: string;
  pruner: string;
  budget?: number;
  headed?: boolean;
  storageState?: string;
  cdp?: string;
};

export async function look(url: string, flags: Flags): Promise<void> {
  const pruner = await loadPruner(flags.pruner);
  const viewOf = (snapshot: Snapshot) => pruner(snapshot, { budget: flags.budget ?? DEFAULT_BUDGET });
  const session = await openBrowser({ ...flags, url, onNote: note });
  try {
    const snapshot = await session.snapshot();
    const view = viewOf(snapshot);
    const click = flags.click === undefined ? undefined : await tryClick(session, snapshot, flags.click, viewOf);
    if (flags.json) return printJson({ view, tokens: tokensAtMost(view), ...click });
    print(view);
    if (click) printClick(click, flags.pruner);
    else note(styled("dim", `About ${counted(tokensAtMost(view), "token")}.`));
  } finally {
    await session.close();
  }
}

async function tryClick(session: Session, snapshot: Snapshot, name: string, viewOf: (snapshot: Snapshot) => string) {
  const target = elementNamed(snapshot, name);
  if (!target) {
    throw new UserError(`Nothing on the page is called "${name}".`, "Run `look` without --click to see what is there.");
  }
  const before = viewOf(snapshot);
  const { text, effect } = await session.act({ name: "click", args: { ref: target.ref } });
  const after = viewOf(await session.snapshot());
  const { changed, summary, changes } = effect;
  return { before, after, changed, summary, changes, result: text, blind: changed && before === after };
}

function printClick(click: Awaited<ReturnType<typeof tryClick>>, pruner: string): void {
  print();
  print(click.result);
  print(styled(click.changed ? "green" : "yellow", click.summary));
  for (const { added, removed, value } of diffLines(`${click.before}\n`, `${click.after}\n`)) {
    const lines = added || removed ? value.trimEnd().split("\n") : [];
    for (const line of lines) print(added ? styled("green", `+ ${line}`) : styled("red", `- ${line}`));
  }
  if (click.blind) print(styled("red", `Blind spot: the page changed, but the view of pruner "${pruner}" did not.`));
  else if (click.before === click.after) print(styled("dim", "The view is the same as before."));
}
