import { expect, test } from "vitest";
import { assistant, user } from "../samples.ts";
import { read, sent } from "../support.ts";
import { PI_HEADER, piCall, piEntry, piResult, text } from "./samples.ts";

const OPENING = [
  PI_HEADER,
  piEntry("a", null, user("Shop")),
  piEntry("b", "a", piCall("c1")),
  piEntry("c", "b", piResult("c1")),
];
const lastInput = async (...entries: unknown[]) => {
  const { turns } = await read([...OPENING, ...entries, piEntry("end", "z", assistant([text("Milk.")]))]);
  return sent(turns[turns.length - 1]);
};
const USAGE = { input: 10, output: 2, cacheRead: 90, cacheWrite: 0, cost: { total: 0.5 } };

test.each([
  ["a branch", [piEntry("z", "a", user("No, wait"))], ["user: Shop", "user: No, wait"]],
  [
    "a compaction",
    [{ type: "compaction", id: "z", parentId: "c", summary: "So far.", firstKeptEntryId: "b" }],
    ["user: So far.", "assistant: read()", "tool: milk"],
  ],
  [
    "a compaction that keeps nothing",
    [{ type: "compaction", id: "z", parentId: "c", summary: "So far.", firstKeptEntryId: "z" }],
    ["user: So far."],
  ],
  [
    "edits of the context",
    [
      { type: "context_edit", id: "y", parentId: "c", targetId: "a", replacement: null },
      { type: "context_edit", id: "z", parentId: "y", targetId: "c", replacement: { content: "gone" } },
    ],
    ["assistant: read()", "tool: gone"],
  ],
  [
    "a reply that was broken off",
    [piEntry("y", "c", { ...piCall("c2"), stopReason: "aborted" }), piEntry("z", "y", user("Stop"))],
    ["user: Shop", "assistant: read()", "tool: milk", "user: Stop"],
  ],
])("the input follows %s", async (_, entries, input) => {
  expect(await lastInput(...entries)).toEqual(input);
});

test("the system prompt and the tools are the sum of their changes", async () => {
  const system = (id: string, parent: string | null, more: object) => piEntry(id, parent, { role: "system", ...more });
  const { turns } = await read([
    PI_HEADER,
    system("a", null, { sections: { who: "Be brief.", cwd: "/" }, toolsAdded: [{ name: "read" }, { name: "edit" }] }),
    piEntry("b", "a", assistant([text("Hello.")])),
    system("c", "b", { sections: { cwd: null }, toolsRemoved: [{ name: "edit" }] }),
    piEntry("d", "c", assistant([text("Milk.")])),
  ]);
  expect(turns.map(sent)).toEqual([["system: Be brief.\n\n/"], ["system: Be brief.", "assistant: Hello."]]);
  expect(turns.map(({ input }) => input.tools?.length)).toEqual([2, 1]);
});

test("counts what replies and other calls cost", async () => {
  const { turns } = await read([
    ...OPENING,
    piEntry("d", "c", { ...assistant([text("Milk.")]), usage: USAGE }),
    { type: "usage", id: "e", parentId: "d", kind: "cache_warm", usage: USAGE },
  ]);
  const usage = { input: 100, output: 2, cached: 90, cacheWrite: 0, dollars: 0.5 };
  expect(turns[1]).toMatchObject({ usage, alsoBilled: [{ usage }] });
});
