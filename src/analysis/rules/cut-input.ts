import { compact, counted } from "../../trace/text.ts";
import type { Rule } from "../rule.ts";

/** The provider's highest count so far, the turn that first reached it, and our estimate of that turn's input. */
type Ceiling = { count: number; turn: number; estimate: number; hasRisen: boolean; turnsSince: number };

// No model's window is smaller, and a stub's constant count is as a rule.
const SMALLEST_WINDOW = 500;
const RISE = 1.02;
// A server that drops whole messages comes out somewhat under its window.
const SHORTFALL = 0.7;
const GROWTH = 1.3;

export const cutInput: Rule<Ceiling> = {
  kind: "cut-input",
  severity: "fault",
  help: "The input grows while the provider's count of it stands still: the server drops text",

  visit({ turn, run, usage, context, previous }, { report, memory }) {
    const [count, estimate] = [usage?.input, context.tokens];
    if (run.fidelity !== "exact" || !count) return;
    const known = memory.get("");
    const added = estimate - (previous?.context.tokens ?? 0);
    if (!known || count > known.count * RISE || count < known.count * SHORTFALL || added < 0) {
      const hasRisen = known !== undefined && count > known.count;
      return memory.set("", { count, turn, estimate, hasRisen, turnsSince: 0 });
    }
    const isWindow = known.count >= SMALLEST_WINDOW && (known.hasRisen || isNearPowerOfTwo(known.count));
    // Some servers count only what was not in their cache, which is about what each turn adds.
    const countsOnlyNew = Math.abs(count - added) < added / 4 && !(count === known.count && isNearPowerOfTwo(count));
    // Some texts take far more tokens than we estimate, so a count that stands quite still needs no other proof.
    const isShort = count <= estimate * SHORTFALL || (count === known.count && known.turnsSince > 0);
    const hasOutgrown = estimate >= known.estimate * GROWTH && isShort;
    const turnsSince = known.turnsSince + 1;
    memory.set("", { ...known, turnsSince });
    if (!isWindow || countsOnlyNew || !hasOutgrown || (turnsSince < 2 && count !== known.count)) return;
    report({
      firstTurn: known.turn,
      summary: `The provider's count of the input stays at about ${counted(known.count, "token")} while the input grows, so the server drops the rest.`,
      evidence: [`Turn ${turn} sent about ${compact(estimate)} tokens, and ${count} were counted.`],
      quotes: [{ turn, text: String(count) }],
      advice:
        "Raise the server's context window (num_ctx in Ollama), or trim the history yourself so that the task stays.",
    });
  },
};

function isNearPowerOfTwo(count: number): boolean {
  return Math.abs(2 ** Math.round(Math.log2(count)) - count) <= 8;
}
