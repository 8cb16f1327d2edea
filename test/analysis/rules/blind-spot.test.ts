import { describe, expect, it } from "vitest";
import type { WorldDraft } from "../../../src/trace/draft.ts";
import { say, turnWith } from "../../support/traces.ts";
import { analyse, clicks, effectOf, findingsOf } from "../scripts.ts";

describe("a logged page", () => {
  const blindSpots = (kind: WorldDraft["kind"], ...pages: string[]) =>
    analyse(pages.map((content) => turnWith([say("user", "Page: Terms")], { world: { kind, content } }))).findings;

  it.each<[WorldDraft["kind"], string, string, object]>([
    [
      "html",
      "<p>Hi<input name=terms>",
      "<p>Hi<input name=terms checked>",
      { element: 'input "terms"', attribute: "checked", after: "" },
    ],
    [
      "html",
      '<i class=a></i><b aria-pressed="false">Go</b>',
      '<i class=b></i><b aria-pressed="true">Go</b>',
      { element: 'b "Go"', before: "false", after: "true" },
    ],
    ["html", "<ul><li>A</ul>", "<ul><li>A<li><b>B</b></ul>", { element: 'li "B"', attribute: "added" }],
    [
      "json",
      '{"tree":[{"role":"tab","name":"Bag","selected":false}]}',
      '{"tree":[{"role":"tab","name":"Bag","selected":true}]}',
      { element: 'tab "Bag"', attribute: "selected" },
    ],
    ["text", "Menu\nclosed", "Menu\nopen", { before: "closed", after: "open" }],
  ])("in %s names what the prompt left out", (kind, before, after, change) => {
    expect(blindSpots(kind, before, after)[0]?.lost?.[0]).toMatchObject(change);
  });

  it("is unchanged by clocks, scripts, tokens and spacing", () => {
    const page = (n: number) =>
      `<p>10:00:0${n}</p>${" ".repeat(n)}<script>x=${n}</script><input type=hidden value=${n}>`;
    expect(blindSpots("html", page(1), page(2))).toEqual([]);
  });
});

it("does not take in the turns whose actions were dead", () => {
  const flip = (at: number) => effectOf(`s${at}`, ["class", `${at}`, `${at + 1}`]);
  const effects = [flip(0), effectOf("s0"), flip(1), effectOf("s1")];
  const findings = findingsOf(clicks([...effects, effectOf("s1")].map((effect) => ["[e7] button", effect])));
  expect(findings.filter((finding) => finding.startsWith("blind"))).toEqual(["blind-spot 1-1", "blind-spot 3-3"]);
});
