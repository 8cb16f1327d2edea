/** Carries out what the reducer asks for. */
import { setImmediate } from "node:timers/promises";
import { percent } from "../../analysis/cost/wording.ts";
import { compareRuns } from "../../analysis/diff/compare.ts";
import type { Run } from "../../runs/run.ts";
import { counted } from "../../trace/text.ts";
import { moveInList } from "../state/run-list.ts";
import { hitFrom, hitsOf, openView, showHit } from "../state/run-view.ts";
import type { Session } from "../state/session.ts";
import type { Effect, Sheet } from "../state/state.ts";
import type { Terminal } from "../terminal.ts";
import { faint } from "../text/cells.ts";
import { compareSheet } from "../views/compare.ts";
import type { Jobs } from "./jobs.ts";
import { freshList, type Library, scanView } from "./library.ts";
import { copy, openPicture, openText, suspend } from "./programs.ts";

export type Services = { session: Session; library: Library; terminal: Terminal; jobs: Jobs };

const say = (session: Session, text: string) => session.apply(() => ({ notice: faint(text) }));

/** Lets the screen say what it is about to be busy with. */
async function announce(session: Session, text: string): Promise<void> {
  await say(session, text);
  await setImmediate();
}

async function search(run: Run, query: string, { session }: Services): Promise<void> {
  await announce(session, "Searching…");
  const hits = hitsOf(run.search(query));
  await session.apply((state) => {
    const view = state.view && { ...state.view, search: { query, hits } };
    const hit = view && (hits.find(({ turn }) => turn === view.turn) ?? hitFrom(view, 1));
    return hit
      ? { ...showHit(hit, { ...state, view }), notice: undefined }
      : { notice: faint(`No turn holds "${query}".`) };
  });
}

async function compare([first, second]: [string, string], { session, library }: Services): Promise<void> {
  await announce(session, "Comparing…");
  const comparison = compareRuns(await library.open(first), await library.open(second));
  const rows: Sheet["rows"] = ({ width, ...options }) => compareSheet(comparison, width, options);
  await session.apply(() => ({ sheet: { title: "Compare", rows, top: 0 }, notice: undefined }));
}

function startScan({ library, jobs }: Services): void {
  jobs.start({ label: "Scanning" }, async (signal, report) => {
    const onProgress = (done: number, total: number) => report({ label: `Scanning ${percent(done / (total || 1))}` });
    const scan = scanView(await library.scan({ signal, onProgress }), library);
    return () => ({ scan });
  });
}

async function countCost(run: Run, { session, library }: Services): Promise<void> {
  const cost = await library.cost(run);
  await session.apply(({ view }) =>
    view?.run === run ? { view: { ...view, cost, revision: view.revision + 1 } } : {},
  );
}

function remove(id: string, { session, library }: Services): Promise<void> {
  library.remove(id);
  return session.apply((state) => {
    const below = moveInList(state.list, 1);
    const list = below.selected === id ? moveInList(state.list, -1) : below;
    return { ...freshList({ ...state, list }, library), notice: faint(`Deleted ${id}.`) };
  });
}

export async function perform(effect: Effect, services: Services): Promise<void> {
  const { session, library, terminal, jobs } = services;
  switch (effect.type) {
    case "open": {
      const view = openView(await library.open(effect.id, effect.run), effect.at);
      return session.apply(() => ({ view }));
    }
    case "scan":
      return startScan(services);
    case "cost":
      return countCost(effect.run, services);
    case "list":
      return session.apply((state) => freshList(state, library));
    case "remove":
      return remove(effect.id, services);
    case "search":
      return search(effect.run, effect.query, services);
    case "compare":
      return compare(effect.refs, services);
    case "task":
      return (await import("./model-calls.ts")).startTask(effect, services);
    case "replay":
      return (await import("./model-calls.ts")).startReplay(effect, services);
    case "why":
      return (await import("./model-calls.ts")).startWhy(effect, services);
    case "cancel":
      return void jobs.cancel();
    case "copy":
      await copy(effect.text);
      return say(
        session,
        `Copied ${effect.text.includes("\n") ? counted(effect.text.split("\n").length - 1, "line") : effect.text}.`,
      );
    case "screenshot":
      return say(
        session,
        `${(await openPicture(effect.path)) ? "Opening" : "No desktop to show it on. It is at"} ${effect.path}`,
      );
    case "pager":
    case "editor":
      return terminal.lend(() => openText(effect.type, effect.text));
    case "suspend":
      return terminal.lend(suspend);
    case "redraw":
      return terminal.lend(async () => {});
    case "quit":
      return terminal.close();
  }
}
