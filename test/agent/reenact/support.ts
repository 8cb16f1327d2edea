import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { prepareReenactment, type ReenactOptions } from "../../../src/agent/reenact/reenact.ts";
import { openStore } from "../../../src/runs/store.ts";
import type { Draft } from "../../../src/trace/draft.ts";
import { tempFolder } from "../../support/folders.ts";
import { servePage } from "../../support/site.ts";
import { say, turnWith, writeRun } from "../../support/traces.ts";

export const STYLE = `<style>.on { background: gold } span { cursor: pointer } label input { opacity: 0; width: 0 }
  i { display: inline-block; width: 30px; height: 16px; background: grey } :checked + i { background: green }</style>`;
export const FLIP = `onclick="this.classList.toggle('on')"`;
export const SETTINGS = `${STYLE}<h1>Settings</h1>
  <div><b>Send reminders</b><label><input type=checkbox><i></i></label></div>
  <div><b>Play sounds</b><label><input type=checkbox><i></i></label></div>
  <button>Save</button>`;

export async function redo(source: Draft[] | object, html: string, options: Partial<ReenactOptions> = {}) {
  const dir = tempFolder();
  const file = join(dir, "log.json");
  if (!Array.isArray(source)) writeFileSync(file, JSON.stringify(source));
  const store = openStore(dir);
  const run = await store.open(Array.isArray(source) ? writeRun(dir, source).id : file);
  const result = await prepareReenactment(run, { dir, url: await servePage(html), ...options }).start();
  const made = await store.open(result.run);
  const seen = made.findings().filter(({ kind }) => kind === "blind-spot" || kind === "no-effect");
  return {
    ...result,
    run: made,
    verdicts: seen.map(({ kind, firstTurn, summary }) => `${kind} ${firstTurn}: ${summary}`),
  };
}

export type Step = [action: Record<string, object>, path?: string, page?: string];

/** A browser-use history, in which the model is shown `page` unless a step has its own. */
export function history(page: string, ...steps: Step[]) {
  return {
    history: [...steps, [{ done: { text: "Over." } }] as Step].map(([action, path, own = page]) => ({
      model_output: { action: [action] },
      result: [{ extracted_content: "Did it" }],
      state: {
        url: "https://app.test/",
        screenshot_path: "step.png",
        interacted_element: [path ? { x_path: `html/body/${path}`, node_name: /(\w+)[^/]*$/.exec(path)?.[1] } : null],
      },
      state_message: `<user_request>\nDo it.\n</user_request>\n<browser_state>\n${own}\n</browser_state>`,
    })),
  };
}

export const LISTED = "[1]<h1 />\n\tSettings\nSend reminders\n[2]<i />\nPlay sounds\n[3]<i />\n[4]<button />\n\tSave";
export const click = (path: string, page?: string): Step => [{ click: { index: 1 } }, path, page];

/** A home-made agent whose prompts are `views`, and which clicks a selector on each but the last. */
export const clicking = (selector: string, ...views: string[]) =>
  views.map((view, at) =>
    turnWith([say("user", view)], {
      reply: {
        text: "",
        toolCalls: [at < views.length - 1 ? { name: "click", args: { selector } } : { name: "done", args: {} }],
      },
    }),
  );
