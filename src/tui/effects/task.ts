/** Runs the agent behind the screen, which follows its trace as it would anyone's. Loaded on first use. */
import { runAgent } from "../../agent/run-agent.ts";
import type { Effect } from "../state/state.ts";
import { faint, good, warn } from "../text/cells.ts";
import type { Services } from "./services.ts";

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
