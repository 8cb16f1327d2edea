/** Talks to the probes. They live in untrusted pages, so what they answer is checked. */
import * as z from "zod";
import { CAUSES } from "../../page/evidence.ts";
import { FRAME_PATIENCE_MS, type Target } from "../capture/targets.ts";
import { ignore, within } from "../errors.ts";
import { PROBE, type ProbeCommand } from "./script.ts";

const Status = z.object({
  revision: z.string(),
  nextInMs: z.number().optional(),
  isActing: z.boolean(),
  isAnimating: z.boolean(),
  isWaiting: z.boolean(),
});
export type Status = z.infer<typeof Status>;

const Report = z.object({
  facts: z.array(z.tuple([z.number(), z.string(), z.string()])),
  marks: z.array(z.tuple([z.number(), z.string(), z.enum(CAUSES)])),
  restyles: z.array(
    z.object({
      element: z.number(),
      name: z.string(),
      before: z.string().nullable(),
      after: z.string().nullable(),
      declarations: z.record(z.string(), z.string()),
    }),
  ),
  isRestyled: z.boolean(),
  complaints: z.array(z.string()),
});
/** The numbers in `facts`, `marks` and `restyles` are indexes into `nodeIds`. */
export type Report = z.infer<typeof Report> & { nodeIds: (number | undefined)[] };

type Serialised = { value?: string | { backendNodeId?: number } };

/** The answer from each frame of a target. A frame that is between two documents has none. */
async function ask<T>(target: Target, call: `${ProbeCommand}(${string})`, answer: z.ZodType<T>) {
  const answers = [...target.contexts].map(async (contextId) => {
    const evaluation = target.cdp.send("Runtime.evaluate", {
      expression: `${PROBE}.${call}`,
      contextId,
      objectGroup: "turnscope",
      silent: true,
      serializationOptions: { serialization: "deep", maxDepth: 1 },
    });
    const { result } = await (target.parent ? within(FRAME_PATIENCE_MS, evaluation) : evaluation);
    const [json, ...nodes]: Serialised[] = result.deepSerializedValue?.value ?? [];
    const nodeIds = nodes.map(({ value }) => (typeof value === "object" ? value.backendNodeId : undefined));
    return { value: answer.parse(JSON.parse(String(json?.value))), nodeIds };
  });
  const settled = await Promise.all(answers.map((each) => each.catch(ignore)));
  return settled.filter((each) => each !== undefined);
}

export async function tell(targets: Target[], call: `begin(${boolean})` | "open()"): Promise<void> {
  await Promise.all(targets.map((target) => ask(target, call, z.null())));
}

export async function statusOf(targets: Target[]): Promise<Status[]> {
  const answers = await Promise.all(targets.map((target) => ask(target, "status()", Status)));
  return answers.flat().map(({ value }) => value);
}

export async function reportsOf(target: Target, withEvidence: boolean): Promise<Report[]> {
  const answers = await ask(target, `report(${withEvidence})`, Report);
  target.cdp.send("Runtime.releaseObjectGroup", { objectGroup: "turnscope" }).catch(ignore);
  return answers.map(({ value, nodeIds }) => ({ ...value, nodeIds }));
}
