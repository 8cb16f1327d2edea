/** Work that goes on behind the screen, one job at a time. */
import { failure, type Session } from "../state/session.ts";
import type { Change, Job, State } from "../state/state.ts";

export type Work = (abort: AbortSignal, report: (progress: Partial<Job>) => void) => Promise<(state: State) => Change>;

export type Jobs = {
  /** Returns at once. What `work` resolves to is applied when it ends. */
  start(job: Job, work: Work): void;
  /** Resolves once the job has cleaned up after itself. */
  cancel(): Promise<void>;
};

export function createJobs(session: Session): Jobs {
  let controller = new AbortController();
  let finished = Promise.resolve();
  const report = (progress: Partial<Job>) => session.apply(({ job }) => ({ job: job && { ...job, ...progress } }));

  async function run(job: Job, work: Work): Promise<void> {
    controller = new AbortController();
    await session.apply(() => ({ job }));
    const outcome = await work(controller.signal, report).catch((error) => () => failure(error));
    await session.apply(() => ({ job: undefined }));
    await session.apply(outcome);
  }

  return {
    start(job, work) {
      finished = run(job, work);
    },
    async cancel() {
      controller.abort();
      await report({ label: "Cancelling" });
      await finished;
    },
  };
}
