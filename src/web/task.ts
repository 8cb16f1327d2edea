/** What the page may ask the agent to do. Code, files, keys and where keys are sent stay with the command line. */
import * as z from "zod";
import { UserError } from "../trace/errors.ts";
import type { TaskMonitor, Watch } from "./task-monitor.ts";

// A model's id ends up in a URL path at some providers, so it may not climb out of it.
const MODEL = /^(?!.*\.\.)\w[\w./@-]*(?::\w[\w.:/@-]*)?$/;

const TaskRequest = z.strictObject({
  task: z.string().trim().min(1, "Say what the agent should do").max(10_000),
  url: z.url({ protocol: /^https?$/, error: "Give an address that starts with http:// or https://" }),
  model: z
    .string()
    .max(500)
    .refine((list) => list.split(",").every((model) => MODEL.test(model.trim())), "Give models such as gemini,groq"),
  pruner: z.enum(["state", "naive"]).optional(),
  signal: z.boolean().optional(),
  guard: z.boolean().optional(),
});
export type TaskRequest = z.infer<typeof TaskRequest>;

export function parseTask(body: unknown): TaskRequest {
  const { data, error } = TaskRequest.safeParse(body);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  throw new UserError("That task cannot be started.", `${faults.join(". ")}.`);
}

export type Launcher = {
  /** What the form suggests, the default first. */
  models(): string[];
  run(request: TaskRequest & Watch["hooks"] & { abort: AbortSignal }): Promise<unknown>;
};

/** Gives the run's id as soon as it has one. A later failure reaches the viewers through the monitor. */
export function launch(launcher: Launcher, request: TaskRequest, monitor: TaskMonitor): Promise<string> {
  if (monitor.task && monitor.task.phase !== "ended") {
    throw new UserError("A task is already running.", "Stop it, or wait for it to end.");
  }
  const controller = new AbortController();
  const { hooks, end } = monitor.watch(() => controller.abort());
  return new Promise((resolve, reject) => {
    function onStart(started: { run: string }): void {
      hooks.onStart(started);
      resolve(started.run);
    }
    function finish(error?: unknown): void {
      end(error);
      reject(error ?? new UserError("The task was stopped before it began."));
    }
    launcher.run({ ...request, ...hooks, onStart, abort: controller.signal }).then(() => finish(), finish);
  });
}
