/** The story that Turnscope was made for, run for real: a loop, its cause, the proof, and the fix. */
import { fileURLToPath } from "node:url";
import type { AgentOptions } from "../../agent/options.ts";
import { runAgent } from "../../agent/run-agent.ts";
import { ensureBrowser } from "../../browser/find.ts";
import { resolveModels } from "../../model/models.ts";
import { planReplay } from "../../replay/plan.ts";
import { runReplay } from "../../replay/run.ts";
import type { Run } from "../../runs/run.ts";
import { openStore, type Store } from "../../runs/store.ts";
import { UserError } from "../../trace/errors.ts";
import { counted } from "../../trace/text.ts";
import type { JsonFlag } from "../arguments.ts";
import { printFindings } from "../diagnose/check.ts";
import { onInterrupt } from "../keyboard.ts";
import { note, print, printJson, progressBar, type Styled, styled } from "../output.ts";
import { printReplay } from "../replay/print-replay.ts";
import { hasTerminal, viewRun } from "../view/view.ts";
import { createAgentPrinter } from "./agent-output.ts";
import { broken, FIXED } from "./demo-runs.ts";
import { serveShop } from "./demo-shop.ts";

type Say = (...pieces: Styled[]) => void;
type Made = { broken: Run; fixed: Run };

const CLICKS = 40;
const TURNS_SHOWN = 6;

export async function demo({ json }: JsonFlag): Promise<void> {
  const say = json ? note : print;
  const store = openStore();
  const runs = (await hasBrowser()) ? await makeRuns(store, say) : await openSamples(store);
  const findings = runs.broken.findings();
  const models = resolveModels("offline,offline:visual");
  const replay = await runReplay(planReplay(runs.broken, findings, { models, dir: store.dir, repair: true }));
  if (json) return printJson({ broken: runs.broken.summary(), fixed: runs.fixed.summary(), findings, replay });

  print(styled("bold", "\nWhy did the first one loop? Its turns, compared with the page as it really was:"));
  printFindings(findings);
  print(
    styled("bold", "\nIs that the cause? The looping turn, resent as recorded, repaired, and with a harmless edit:\n"),
  );
  await printReplay(replay);
  if (hasTerminal()) await viewRun(runs.broken.path);
  const turnscope = process.env.npm_lifecycle_event === "start" ? "npm start --" : "turnscope";
  print(
    "\nLook again with ",
    styled("cyan", `${turnscope} view ${runs.broken.id}`),
    ", or in a browser with ",
    styled("cyan", `${turnscope} serve`),
    ".",
  );
}

async function hasBrowser(): Promise<boolean> {
  try {
    return Boolean(await ensureBrowser(note));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    note(styled("yellow", `${error.message} ${error.cure ?? ""}`));
    note("Without a browser, the demo opens two runs that were recorded earlier.");
    return false;
  }
}

async function openSamples(store: Store): Promise<Made> {
  // The bundle lies in dist/, beside traces/.
  const open = (id: string) => store.open(fileURLToPath(new URL(`../traces/${id}`, import.meta.url)));
  return { broken: await open("sample-broken"), fixed: await open("sample-fixed") };
}

async function makeRuns(store: Store, say: Say): Promise<Made> {
  const shop = await serveShop();
  const stop = new AbortController();
  const stopListening = onInterrupt(() => stop.abort());

  async function make(title: string, recipe: Omit<AgentOptions, "url">): Promise<Run> {
    say(styled("bold", `\n${title}`));
    const { onEvent } = createAgentPrinter(say, recipe.signal);
    const progress = progressBar("     still clicking");
    const result = await runAgent({
      ...recipe,
      url: shop.url,
      dir: store.dir,
      abort: stop.signal,
      onEvent(event) {
        if ("turn" in event && event.turn > TURNS_SHOWN) progress.update(event.turn, recipe.maxTurns ?? 0);
        else onEvent(event);
      },
    }).finally(progress.clear);
    if (stop.signal.aborted) throw new UserError("The demo was stopped.");
    const ending = result.answer ?? result.reason ?? "";
    say(
      "     ",
      styled(result.status === "done" ? "green" : "red", result.status),
      ` after ${counted(result.turns, "turn")}. ${ending}`,
    );
    return store.open(result.run);
  }

  try {
    say("One checkout task, run twice in a real Chromium. The model is a rule-based stand-in, so no key is needed.");
    return {
      broken: await make(
        "Broken: a pruner that keeps only roles, names and text; no change signal; no guard",
        broken(CLICKS),
      ),
      fixed: await make("Fixed: the pruner keeps state, the model is told what changed, and the guard is on", FIXED),
    };
  } finally {
    stopListening();
    shop.close();
  }
}
