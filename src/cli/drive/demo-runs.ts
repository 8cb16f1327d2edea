/** The two runs of the demo: the same task, page and stand-in, without the three defences and then with them. */
import type { AgentOptions } from "../../agent/options.ts";
import { SHOP_TASK } from "./demo-shop.ts";

const TURNS_BEFORE_THE_LOOP = 2;

type Recipe = Omit<AgentOptions, "url">;

export const FIXED: Recipe = { name: "checkout fixed", task: SHOP_TASK, model: "offline" };

export function broken(clicks: number): Recipe {
  const defences = { pruner: "naive", signal: false, guard: false };
  return { ...FIXED, ...defences, name: "checkout broken", maxTurns: TURNS_BEFORE_THE_LOOP + clicks };
}
