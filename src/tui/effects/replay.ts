/** Replays a run behind the screen. Loaded on first use. */
import { resolveModels } from "../../model/models.ts";
import { planReplay } from "../../replay/plan.ts";
import { runReplay } from "../../replay/run.ts";
import { atTurn } from "../state/run-view.ts";
import type { Effect } from "../state/state.ts";
import { faint } from "../text/cells.ts";
import type { Services } from "./services.ts";

export async function startReplay(effect: Extract<Effect, { type: "replay" }>, services: Services): Promise<void> {
  const { run, turns, models, isConfirmed } = effect;
  const { session, library, jobs } = services;
  const isExperiment = turns === "loop" || turns === "repair";
  const plan = planReplay(run, run.findings(), {
    models: resolveModels(models),
    dir: library.dir,
    turns: isExperiment ? undefined : turns,
    repair: turns === "repair",
  });
  if (plan.needsConsent && !isConfirmed) {
    const onYes = { ...effect, isConfirmed: true };
    return session.apply(() => ({ dialog: { kind: "question", text: `${plan.summary} Send them?`, onYes } }));
  }

  jobs.start({ label: "Replaying", done: 0, total: plan.calls }, async (abort, report) => {
    const result = await runReplay(plan, { abort, onProgress: (done, total) => report({ done, total }) });
    const turns = result.decisions.map(({ turn }) => turn);
    return ({ view }) => {
      if (view?.run.id !== run.id) return { notice: faint(`The replay of ${run.id} has ended: see its Replay tab.`) };
      const turn = turns.includes(view.turn) ? view.turn : (turns[0] ?? view.turn);
      return { view: { ...atTurn(view, turn), tab: "Replay", top: 0, revision: view.revision + 1 } };
    };
  });
}
