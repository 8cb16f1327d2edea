import { counted } from "../../trace/text.ts";
import { type CachedCall, cacheBreakAt } from "../cost/cache.ts";
import { surchargeOn } from "../cost/prices.ts";
import { BREAK_CAUSES, describeSpend } from "../cost/wording.ts";
import type { Rule } from "../rule.ts";

export const cacheBreak: Rule<CachedCall> = {
  kind: "cache-break",
  severity: "note",
  help: "A prefix that had been cached was paid for again",

  visit({ turn, timestamp, provider, model, usage, context }, { report, memory }) {
    if (!usage?.input) return;
    const [before, now] = [memory.get(""), { turn, timestamp, provider, model, usage, context }];
    memory.set("", now);
    const found = before && cacheBreakAt(before, now);
    if (!found) return;
    const { cause, tokens, summary } = found;
    const cost = surchargeOn(now, tokens);
    report({
      subject: cause,
      reach: 1,
      summary: (count) =>
        `The prompt cache broke${count > 1 ? ` on ${counted(count, "turn")} running` : ""}. ${summary}`,
      evidence: [
        `Turn ${turn} paid again for ${describeSpend(tokens, cost)}${cost ? " more than from the cache" : ""}.`,
      ],
      advice: BREAK_CAUSES[cause].advice,
      tokensWasted: tokens,
      cost,
    });
  },
};
