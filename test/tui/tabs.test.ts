import { expect, it } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import type { Draft, RunDraft } from "../../src/trace/draft.ts";
import { createRun } from "../../src/trace/writer.ts";
import { TABS, type TabName } from "../../src/tui/tabs/table.ts";
import { plain } from "../../src/tui/text/cells.ts";
import { tempFolder } from "../support/folders.ts";

const store = openStore(tempFolder());

/** What each tab shows of the first turn. */
async function tabsOf(drafts: Draft[], header: Partial<RunDraft> = {}) {
  const writer = createRun("run", { source: "import", fidelity: "exact", ...header }, { dir: store.dir, bulk: true });
  for (const draft of [...drafts, { type: "end", status: "done" } as const]) writer.append(draft);
  writer.close();
  const props = { run: await store.open(writer.id), turn: 1, width: 74, context: 2, isMasked: false };
  return (tab: TabName) => Array.from(TABS[tab].rows(props), (row) => plain(row).replace(/ ─+$/, "")).join("\n");
}

const question = { role: "user", text: "What is in the two files?" } as const;

it("claims no more of equal inputs than the log holds", async () => {
  const turn: Draft = { type: "turn", input: { messages: [question] }, reply: { text: "Hm.", toolCalls: [] } };
  expect((await tabsOf([turn, turn]))("Input diff")).toMatch(/IDENTICAL to the model.*byte\s+for\s+byte/s);
  const previews = await tabsOf([turn, turn], { fidelity: "partial", fidelityNote: "Only previews." });
  expect(previews("Input diff")).toMatch(/IDENTICAL in the log.*may\s+differ\.\s+Only\s+previews\./s);
  expect(previews("Input diff")).not.toMatch(/byte|to the model/);
});

it("takes a log's results from its next input, and pairs them with their calls", async () => {
  const toolCalls = ["a", "b"].map((id) => ({ id, name: `read_${id}`, args: {} }));
  const results = [
    { role: "tool", callId: "b", text: "No such file.", isError: true },
    { role: "tool", callId: "a", text: "Apples." },
  ] as const;
  const reply = { text: "", toolCalls };
  const first: Draft = { type: "turn", input: { messages: [question] }, reply };
  const next: Draft = { type: "turn", input: { messages: [question, { role: "assistant", ...reply }, ...results] } };
  const shown = (await tabsOf([first, next]))("Reply");
  expect(shown).toMatch(/^2\. read_b.* failed$/m);
  expect(shown).toContain("─ 2. failed read_b\nNo such file.\n─ 1. result read_a\nApples.");
  expect((await tabsOf([first]))("Reply")).toContain("─ result\nThe log holds none.");
});

it("shows what each of several actions did, and which were not run", async () => {
  const change = { element: 'checkbox "Gift"', attribute: "checked", before: "false", after: "true" };
  const effect = { changed: true, summary: "CHANGED: Gift is checked", changes: [change] };
  const dead = { changed: false, summary: "UNCHANGED", changes: [], reason: "it is disabled" };
  const toolCalls = ["e1", "e2", "e3"].map((ref) => ({ name: "click", args: { ref } }));
  const results = [
    { text: "Clicked Gift.", effect },
    { text: "Clicked Pay.", effect: dead },
    { text: "Not run: the call before got nowhere.", isError: true, skipped: true },
  ];
  const tab = await tabsOf([
    { type: "turn", input: { messages: [question] }, reply: { text: "", toolCalls } },
    { type: "outcome", results, effect },
  ]);
  expect(tab("Reply")).toMatch(/3 calls\n1\. click.*e1\S*\n2\. click.* no change\n3\. click.* not run\n/);
  expect(tab("Reply")).toContain("─ 1. result click\nClicked Gift.\nReally: CHANGED: Gift is checked\n");
  expect(tab("Reply")).not.toContain("failed");
  expect(tab("Page")).toMatch(/e1.*\n.*Gift.*\n.*false → true\n.*e2.*\n +Nothing: it is disabled\.\n.*e3.*\n +Not run/);
});
