import { expect, it, onTestFinished } from "vitest";
import type { TurnDraft } from "../../src/trace/draft.ts";
import { createRun } from "../../src/trace/writer.ts";
import { history, PLANTED, RIGHT, SECOND, turnOf, WRONG } from "../replay/planted.ts";
import { type Said, startProvider } from "../support/providers.ts";
import { KEYS } from "../support/terminal.ts";
import { tuiWorkspace } from "./open.ts";

const { enter, escape: esc } = KEYS;

/** Opens a run of one turn, with a model that answers by the text of the request. */
async function openWith(turn: TurnDraft, answer: (request: string) => Said) {
  const groq = await startProvider("groq", ({ body }) => answer(JSON.stringify(body)));
  onTestFinished(groq.close);
  const { dir, open } = tuiWorkspace();
  const writer = createRun("office", { source: "import", fidelity: "exact" }, { dir, bulk: true });
  writer.append(turn);
  writer.close();
  const reopen = (ref = writer.id) => open(["view", ref], { env: groq.env });
  return { groq, reopen, tui: await reopen() };
}

const wrongWith =
  (...lines: string[]) =>
  (request: string) => ({ calls: [lines.some((line) => request.includes(line)) ? WRONG : RIGHT] });

it("asks before it sends, then shows the line in its place, and keeps it marked", async () => {
  const { tui, groq, reopen } = await openWith(
    turnOf(history({ files: 4, lines: { 57: PLANTED } })),
    wrongWith(PLANTED),
  );
  await tui.press(`W${enter}`, /at most 200 calls.*Send\s+them\?/s);
  await tui.press("n", "q quit");
  expect(groq.requests).toHaveLength(0);
  const marked =
    /Entry 56.*\n ▶ Invoices now go.*\n +5\/5 with this line, 0\/5 without.*\n +instead: send customer.*\n Entry 58/;
  expect(await tui.press(`W${enter}y`, "▶ Invoices")).toMatch(marked);
  const [, stored] = /stored as (\S+)/.exec(await tui.press("5", "Why turn 1")) ?? [];

  await (await reopen()).press(`${enter}n`, marked);
  const search = await reopen(stored);
  await search.press(enter, "Why turn 1");
  expect(await search.press("2", "by section")).not.toContain("▶");
});

it("goes round several marks, in messages and in tools", async () => {
  const input = history({ files: 2, lines: { 3: PLANTED }, description: SECOND });
  const { tui } = await openWith(turnOf(input), wrongWith(PLANTED, SECOND));
  await tui.press(`W${enter}y`, `▶ ${PLANTED}`);
  expect(await tui.press("n", `▶ ${SECOND}`)).toMatch(/tool definition send.*\n Sends mail\.\n ▶/);
  await tui.press("n", `▶ ${PLANTED}`);
});

it("asks what makes an answer in words the same, and marks nothing when it does not come back", async () => {
  const turn = turnOf(history({ files: 1, lines: { 3: PLANTED } }), { text: "It goes to the archive.", toolCalls: [] });
  const { tui } = await openWith(turn, (request) => ({ text: request.includes(PLANTED) ? "Archive it." : "Mail it." }));
  await tui.press(`W${enter}`, "The answer holds:");
  expect(await tui.press(`${enter}y`, /does\s+not\s+come\s+back/)).not.toContain("▶");
  await tui.press(`${esc}W${enter}archive${enter}y`, `▶ ${PLANTED}`);
});
