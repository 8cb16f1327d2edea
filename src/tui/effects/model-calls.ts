/** The jobs that call a model. Loaded on first use. */
import { runAgent } from "../../agent/run-agent.ts";
import { resolveModels } from "../../model/models.ts";
import { planReplay } from "../../replay/plan.ts";
import { runReplay } from "../../replay/run.ts";
import { atTurn } from "../state/run-view.ts";
import type { Session } from "../state/session.ts";
import type { Effect } from "../state/state.ts";
import { faint, good, warn } from "../text/cells.ts";
import type { Jobs } from "./jobs.ts";
import type { Library } from "./library.ts";

type Services = { session: Session; library: Library; jobs: Jobs };

/** The screen follows the agent's trace as it would anyone's. */
export function startTask({ task, url, models }: Extract<Effect, { type: "task" }>, services: Services): void {
  const { session, library, jobs } = services;
  jobs.start({ label: "Opening the page" }, async (abort, report) => {
    const { run, status, answer, reason } = await runAgent({
      task,
      url,
      model: models,
      dir: library.dir,
      abort,
      onNote: (note) => session.apply(() => ({ notice: faint(note) })),
      onStart(started) {
        report({ label: "The agent is working" });
        void session.apply(() => ({ sheet: undefined, effect: { type: "open", id: started.run } }));
      },
    });
    return () => ({
      notice: status === "done" ? good(`${run} is done. ${answer ?? ""}`) : warn(`${run}: ${status}. ${reason ?? ""}`),
    });
  });
}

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
