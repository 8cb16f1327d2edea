import { describe, expect, it } from "vitest";
import type { TurnDraft } from "../../../src/trace/draft.ts";
import { say, turnWith } from "../../support/traces.ts";
import { analyse, findingsOf, times } from "../scripts.ts";

describe("provider errors", () => {
  const failed = (error: TurnDraft["error"]) =>
    times(4, () => [turnWith([say("user", "Go")], { reply: undefined, error })]);

  it("are an outage and no loop", () => {
    expect(findingsOf(failed({ kind: "server", status: 503, message: "Overloaded" }))).toEqual(["outage 1-4"]);
  });

  it("are the request's fault when it is refused", () => {
    const [finding] = analyse(failed({ kind: "bad-request", status: 400, message: "Over 8192 tokens" })).findings;
    expect(finding).toMatchObject({
      signature: "outage: bad-request Over … tokens",
      advice: expect.stringMatching(/^Mend/),
    });
  });

  it("are an outage when a retry got through", () => {
    const attempts = [{ provider: "groq", model: "m", error: { kind: "rate-limit", message: "Slow down" } }];
    expect(findingsOf([turnWith([say("user", "Go")], { attempts })])).toEqual(["outage 1-1"]);
  });

  it("are a loop when the model keeps making the same malformed call", () => {
    expect(findingsOf(failed({ kind: "malformed", message: "Bad call", failedGeneration: "click(" }))).toEqual([
      "loop 1-4",
    ]);
  });
});
