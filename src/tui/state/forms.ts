/** The one-line forms: what each asks, how it is typed in, and what its answers do. */
import { counted } from "../../trace/text.ts";
import { bad } from "../text/cells.ts";
import { selectedRun } from "./run-list.ts";
import { atTurn } from "./run-view.ts";
import type { Change, Field, Form, RunView, State } from "./state.ts";

type Blank = Pick<Field, "label" | "hint" | "fallback">;

const MODELS = "gemini[:ID], groq[:ID], openai:ID or offline (a rule-based stand-in)";

const REPLAY_TURNS = `7, 3-9 or all: set the decisions side by side, turn by turn.
loop: sample the looping turn, for a verdict.
repair: the same, and also with what the model missed put back.`;

/** From the mark to the cursor; without a mark, the loop that the cursor is in, or else just its turn. */
function turnsToReplay({ run, turn, marked }: RunView): string {
  if (marked && marked !== turn) return `${Math.min(marked, turn)}-${Math.max(marked, turn)}`;
  const isLooping = run
    .findings()
    .some(({ kind, firstTurn, lastTurn }) => kind === "loop" && firstTurn <= turn && turn <= lastTurn);
  return isLooping ? "loop" : String(turn);
}

function blanksFor(purpose: Form["purpose"], { view, list, defaults }: State): Blank[] {
  switch (purpose) {
    case "goTo":
      return [{ label: "Go to turn" }];
    case "search":
      return [{ label: "Search", fallback: view?.search?.query }];
    case "filter":
      return [{ label: "Filter" }];
    case "compare": {
      const fallback = (view?.run.header ?? selectedRun(list))?.parent?.run;
      return [{ label: "Compare with", hint: "A run's id, the start of one, last, or the path of a log.", fallback }];
    }
    case "replay": {
      return [
        { label: "Replay turns", hint: REPLAY_TURNS, fallback: view && turnsToReplay(view) },
        { label: "On models", hint: `With commas between: ${MODELS}.`, fallback: defaults.models },
      ];
    }
    case "task":
      return [
        { label: "Task", hint: 'What the agent should do. For offline, write steps: Click "Active". Press Enter.' },
        { label: "Start at", hint: "The address of the first page.", fallback: view?.run.header.url ?? defaults.url },
        { label: "Model", hint: `One, or a fallback chain: ${MODELS}.`, fallback: defaults.models },
      ];
  }
}

export function openForm(purpose: Form["purpose"], state: State): Change {
  const before = purpose === "filter" ? state.list.filter : "";
  const fields = blanksFor(purpose, state).map((blank) => ({ ...blank, before, after: "" }));
  return { dialog: { kind: "form", purpose, fields, at: 0 } };
}

export function answerOf({ before, after, fallback = "" }: Field): string {
  return (before + after).trim() || fallback;
}

export function currentId({ view, list }: State): string | undefined {
  return view?.run.id ?? selectedRun(list)?.id;
}

function submit({ purpose, fields }: Form, state: State): Change {
  const [first = "", second = "", third = ""] = fields.map(answerOf);
  const { view } = state;
  if (purpose === "task") {
    const defaults = { url: second, models: third };
    return { defaults, effect: { type: "task", task: first, ...defaults } };
  }
  if (purpose === "compare") return { effect: { type: "compare", refs: [first, currentId(state) ?? ""] } };
  if (purpose === "filter" || !view) return {};
  if (purpose === "search") return { effect: { type: "search", run: view.run, query: first } };
  if (purpose === "replay") {
    const defaults = { ...state.defaults, models: second };
    return { defaults, effect: { type: "replay", run: view.run, turns: first, models: second } };
  }
  const turn = Number(first);
  if (Number.isInteger(turn) && turn >= 1 && turn <= view.run.turnCount) return { view: atTurn(view, turn) };
  return { notice: bad(`There is no turn ${first}: this run has ${counted(view.run.turnCount, "turn")}.`) };
}

type Edit = (field: Field) => Partial<Field>;

const lastOf = (text: string) => [...text].at(-1) ?? "";
const toStart: Edit = ({ before, after }) => ({ before: "", after: before + after });
const toEnd: Edit = ({ before, after }) => ({ before: before + after, after: "" });

const EDITS: Record<string, Edit> = {
  Backspace: ({ before }) => ({ before: before.replace(/.$/u, "") }),
  "Ctrl-W": ({ before }) => ({ before: before.replace(/\S*\s*$/, "") }),
  "Ctrl-U": () => ({ before: "" }),
  Space: ({ before }) => ({ before: `${before} ` }),
  "←": ({ before, after }) => ({ before: before.replace(/.$/u, ""), after: lastOf(before) + after }),
  "→": ({ before, after }) => ({ before: before + ([...after][0] ?? ""), after: after.replace(/^./u, "") }),
  Tab: ({ before, after, fallback = "" }) => ({ before: before || after ? before : fallback }),
  Home: toStart,
  "Ctrl-A": toStart,
  End: toEnd,
  "Ctrl-E": toEnd,
};

function edit(form: Form, state: State, change: Edit): Change {
  const fields = form.fields.map((field, at) => (at === form.at ? { ...field, ...change(field) } : field));
  const list = form.purpose === "filter" ? { ...state.list, filter: fields.map(answerOf).join("") } : state.list;
  return { dialog: { ...form, fields }, list };
}

export function typeIn(form: Form, state: State, text: string): Change {
  return edit(form, state, ({ before }) => ({ before: before + text.replace(/\p{Cc}+/gu, " ") }));
}

export function pressInForm(form: Form, state: State, key: string): Change {
  if (key === "Esc") {
    return { dialog: undefined, list: form.purpose === "filter" ? { ...state.list, filter: "" } : state.list };
  }
  if (key === "↑") return { dialog: { ...form, at: Math.max(form.at - 1, 0) } };
  if (key === "Enter" || key === "↓") {
    const isEmpty = form.fields.slice(0, form.at + 1).some((field) => answerOf(field) === "");
    if (form.at < form.fields.length - 1 || key === "↓") {
      return isEmpty ? {} : { dialog: { ...form, at: Math.min(form.at + 1, form.fields.length - 1) } };
    }
    return { dialog: undefined, ...(isEmpty ? {} : submit(form, state)) };
  }
  const change = EDITS[key];
  if (change) return edit(form, state, change);
  return [...key].length === 1 ? typeIn(form, state, key) : {};
}
