/** The one-line forms, and how they are typed in. */
import type { Change, Field, Form, State } from "./state.ts";

export function blank(label: string, hint?: string, fallback?: string): Field {
  return { label, hint, fallback, before: "", after: "" };
}

export function form(fields: Field[], onSubmit: Form["onSubmit"], onEdit?: Form["onEdit"]): Change {
  return { dialog: { kind: "form", fields, at: 0, onSubmit, onEdit } };
}

export function answerOf({ before, after, fallback = "" }: Field): string {
  return (before + after).trim() || fallback;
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
  return { dialog: { ...form, fields }, ...form.onEdit?.(fields.map(answerOf).join(""), state) };
}

export function typeIn(form: Form, state: State, text: string): Change {
  return edit(form, state, ({ before }) => ({ before: before + text.replace(/\p{Cc}+/gu, " ") }));
}

export function pressInForm(form: Form, state: State, key: string): Change {
  if (key === "Esc") return { dialog: undefined, ...form.onEdit?.("", state) };
  if (key === "↑") return { dialog: { ...form, at: Math.max(form.at - 1, 0) } };
  if (key === "Enter" || key === "↓") {
    const isEmpty = form.fields.slice(0, form.at + 1).some((field) => !answerOf(field) && field.fallback !== "");
    if (form.at < form.fields.length - 1 || key === "↓") {
      return isEmpty ? {} : { dialog: { ...form, at: Math.min(form.at + 1, form.fields.length - 1) } };
    }
    return { dialog: undefined, ...(isEmpty ? {} : form.onSubmit(form.fields.map(answerOf), state)) };
  }
  const change = EDITS[key];
  if (change) return edit(form, state, change);
  return [...key].length === 1 ? typeIn(form, state, key) : {};
}
