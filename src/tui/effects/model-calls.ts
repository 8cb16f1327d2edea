/** The jobs that call a model. Loaded on first use. */
import { runAgent } from "../../agent/run-agent.ts";
import { describeStatus } from "../../model/failure.ts";
import { resolveModels } from "../../model/models.ts";
import { planReplay } from "../../replay/plan.ts";
import { type ReplayHooks, runReplay } from "../../replay/run.ts";
import { planWhy } from "../../replay/why/plan.ts";
import { runWhy } from "../../replay/why/run.ts";
import { atTurn, showBlamed } from "../state/run-view.ts";
import type { Session } from "../state/session.ts";
import type { Change, Effect, RunView, State } from "../state/state.ts";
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

type Experiment = Extract<Effect, { type: "replay" | "why" }>;
type Plan = { summary: string; calls: number; needsConsent: boolean };
type Send = (hooks: ReplayHooks) => Promise<(state: State) => Change>;

/** Asks first if the plan is costly. A yes brings the same effect back, confirmed. */
async function start(effect: Experiment, plan: Plan, label: string, { session, jobs }: Services, send: Send) {
  if (plan.needsConsent && !effect.isConfirmed) {
    const text = `This would send ${plan.summary} Send them?`;
    return session.apply(() => ({ dialog: { kind: "question", text, onYes: { ...effect, isConfirmed: true } } }));
  }
  jobs.start({ label, done: 0, total: plan.calls }, (abort, report) =>
    send({
      abort,
      onProgress: (done, total) => report({ done, total }),
      onStatus: (status) => status.after && session.apply(() => ({ notice: faint(describeStatus(status)) })),
    }),
  );
}

export function startReplay(effect: Extract<Effect, { type: "replay" }>, services: Services): Promise<void> {
  const { run, turns, models } = effect;
  const isExperiment = turns === "loop" || turns === "repair";
  const plan = planReplay(run, run.findings(), {
    models: resolveModels(models),
    dir: services.library.dir,
    turns: isExperiment ? undefined : turns,
    repair: turns === "repair",
  });
  return start(effect, plan, "Replaying", services, async (hooks) => {
    const result = await runReplay(plan, hooks);
    const turns = result.decisions.map(({ turn }) => turn);
    return ({ view }) => {
      if (view?.run.id !== run.id) return { notice: faint(`The replay of ${run.id} has ended: see its Replay tab.`) };
      const turn = turns.includes(view.turn) ? view.turn : (turns[0] ?? view.turn);
      return { view: onResult(view, turn), notice: undefined };
    };
  });
}

export function startWhy(effect: Extract<Effect, { type: "why" }>, services: Services): Promise<void> {
  const { run, turn, models, match } = effect;
  const plan = planWhy(run, turn, { models: resolveModels(models), dir: services.library.dir, match });
  return start(effect, plan, "Asking why", services, async (hooks) => {
    const { causes } = await runWhy(plan, hooks);
    return (state) => {
      if (state.view?.run.id !== run.id)
        return { notice: faint(`Turn ${turn} of ${run.id} has its why: see its Replay tab.`) };
      const view: RunView = { ...onResult(state.view, turn), focus: "turn", search: undefined };
      const marked = causes.length > 0 ? showBlamed({ ...state, view }, 1) : undefined;
      const notice = faint("The decision rests on what is marked ▶. n goes to the next mark, and 5 to the report.");
      return marked ? { ...marked, notice } : { view, notice: undefined };
    };
  });
}

function onResult(view: RunView, turn: number): RunView {
  return { ...atTurn(view, turn), tab: "Replay", top: 0, revision: view.revision + 1 };
}
