import type { Session } from "../../src/browser/session.ts";
import { state } from "../../src/page/pruners.ts";
import { elementNamed } from "../../src/page/search.ts";

/** Works a session by the names of things, as a person would. */
export function driver(session: Session) {
  const act = (name, args = {}) => session.act({ name, args });
  const view = async () => state(await session.snapshot(), { budget: 3000 });

  async function ref(name: string) {
    const element = elementNamed(await session.snapshot(), name);
    if (!element) throw new Error(`Nothing is called ${name} in:\n${await view()}`);
    return element.ref;
  }

  async function open(url: string) {
    if ((await session.snapshot()).dialog) await act("dialog", { accept: false });
    while ((await session.snapshot()).tabs) await act("tab", { number: 2, close: true });
    await act("navigate", { url });
  }

  const on = async (name: string, action: string, args = {}) => act(action, { ref: await ref(name), ...args });
  return { act, view, ref, open, on, click: (name: string) => on(name, "click") };
}
