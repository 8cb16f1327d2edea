/** Recorded loops with a planted cause, and the scripted models to replay them on. */
import { resolveModels } from "../../src/model/models.ts";
import { planReplay, type ReplayOptions } from "../../src/replay/plan.ts";
import { type ReplayHooks, runReplay } from "../../src/replay/run.ts";
import { openStore } from "../../src/runs/store.ts";
import type { TurnDraft } from "../../src/trace/draft.ts";
import type { Message, ToolCall } from "../../src/trace/message.ts";
import { tempFolder } from "../support/folders.ts";
import { calls, type Script, startProvider } from "../support/providers.ts";
import { say, writeRun } from "../support/traces.ts";

export const REPEAT = calls("click", { selector: "#ship" });
export const MOVE_ON = calls("done", { answer: "Express" });

type Twist = { args?(turn: number): object; inHistory?(call: ToolCall): ToolCall; result?(turn: number): string };

/** Six turns of Gemini clicking one button, in an agent that keeps no tool schemas. */
export function clicks({ args = () => ({ selector: "#ship" }), inHistory = (call) => call, result }: Twist = {}) {
  const history: Message[] = [say("system", "You shop."), say("user", "Choose express delivery.")];
  return Array.from({ length: 6 }, (_, at): TurnDraft => {
    const call = { id: `c${at}`, name: "click", args: args(at + 1) };
    const input = { messages: [...history] };
    history.push(
      { role: "assistant", text: "", toolCalls: [inHistory(call)] },
      { role: "tool", callId: call.id, text: result?.(at + 1) ?? "<button id=ship>Delivery options</button>" },
    );
    return {
      type: "turn",
      provider: "gemini",
      model: "gemini-3.8-flash",
      input,
      reply: { text: "", toolCalls: [call] },
    };
  });
}

/** The button toggles, and the agent's pruner drops the attribute that shows it. */
export function blindClicks(): TurnDraft[] {
  const page = (at: number) => `<button id="ship" aria-expanded="${at % 2 === 1}">Delivery options</button>`;
  return clicks().map((turn, at) => ({ ...turn, world: { kind: "html", content: page(at) } }));
}

export const clicksWithLostArguments = () => clicks({ inHistory: (call) => ({ ...call, args: {} }) });

export const progress = () =>
  clicks({ args: (turn) => ({ selector: `#item${turn}` }), result: (turn) => `Added item ${turn}` });

/** A model that repeats unless its request holds `text`. */
export function needs(text: string): Script {
  return ({ body }) => (JSON.stringify(body.contents ?? body.messages).includes(text) ? MOVE_ON : REPEAT);
}

export async function setUp(
  turns: TurnDraft[],
  onGemini: Script = [REPEAT],
  onGroq: Script = [REPEAT],
  dir = tempFolder(),
) {
  const [gemini, groq] = [await startProvider("gemini", onGemini), await startProvider("groq", onGroq)];
  const env = { ...gemini.env, ...groq.env };
  const store = openStore(dir);
  const run = await store.open(writeRun(dir, turns).id);
  type Options = Partial<ReplayOptions> & { spec?: string };
  const plan = ({ spec = "gemini,groq", ...options }: Options = {}) =>
    planReplay(run, run.findings(), { models: resolveModels(spec, env), dir, ...options });
  const replay = (options?: Options, hooks?: ReplayHooks) => runReplay(plan(options), hooks);
  return { gemini, groq, env, store, run, plan, replay };
}
