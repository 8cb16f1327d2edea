/** All that an agent can do to a page. The descriptions are what a model reads. */
import * as z from "zod";

/** Stands for the viewport, where a ref is given with a position. */
export const SCREEN = "screen";

// Every request pays for every description, so what several tools share is explained once, in the system prompt.
const ref = z.string();
const pixels = z.number().optional();
const flag = z.boolean().optional();
const spot = { ref, x: pixels, y: pixels };

/** The arguments of each action, by its name. */
export const ACTIONS = {
  click: z.object({ ...spot, double: flag, right: flag }).describe("Click an element, or a position in it"),
  type: z
    .object({ ref: ref.optional(), text: z.string(), submit: flag.describe("Then press Enter") })
    .describe("Replace the text of a field, or set a slider. With no ref, type at the caret"),
  select: z.object({ ref, option: z.string().describe("Its label") }).describe("Choose an option of a drop-down"),
  press: z
    .object({
      key: z.string().describe("Such as Enter, Escape or Control+a"),
      ref: ref.optional(),
      times: z.number().int().min(1).max(200).optional(),
    })
    .describe("Press a key, on an element or wherever the focus is"),
  scroll: z
    .object({ direction: z.enum(["down", "up", "left", "right", "top", "bottom"]), ref: ref.optional() })
    .describe("Scroll the page, or the container of an element"),
  hover: z.object(spot).describe("Move the pointer over an element"),
  drag: z
    .object({
      ...spot,
      to: ref.optional().describe("The ref to drop it on, by default the same"),
      toX: pixels,
      toY: pixels,
      via: z.string().optional().describe('Positions in `to` on the way, as "10,20 30,40"'),
    })
    .describe("Drag an element, or draw in it"),
  highlight: z
    .object({ ref, text: z.string().optional(), through: z.string().optional().describe("Its last words, if long") })
    .describe("Select some of an element's text, or all"),
  navigate: z.object({ url: z.string() }).describe("Open a URL"),
  back: z.object({}).describe("Go back a page"),
  wait: z.object({ seconds: z.number().min(0).max(30).optional() }).describe("Wait for the page to change"),
  tab: z
    .object({ number: z.number().int().min(1), close: z.boolean().optional() })
    .describe("Switch to a tab, or close it"),
  dialog: z
    .object({ accept: z.boolean(), text: z.string().optional().describe("For a prompt") })
    .describe("Answer the open confirm or prompt dialog"),
  upload: z
    .object({ ref, file: z.string().describe("The name of a file that the user offered") })
    .describe("Give a file to a file input or its button"),
  find: z.object({ text: z.string().min(1) }).describe("Search the whole page for text, and scroll to it"),
  read: z
    .object({ part: z.number().int().min(1).optional() })
    .describe("Read the whole page's text, one part at a time"),
  look: z.object({}).describe("See a screenshot for one turn, as for a canvas or a picture"),
};

export type ActionName = keyof typeof ACTIONS;
export type ArgumentsOf<Name extends ActionName> = z.infer<(typeof ACTIONS)[Name]>;

/** `{ name: "click", args: { ref: "e12" } }`. */
export type PageAction = { [Name in ActionName]: { name: Name; args: ArgumentsOf<Name> } }[ActionName];

export function isActionName(name: string): name is ActionName {
  return Object.hasOwn(ACTIONS, name);
}

/** The refs that an action is aimed at, its main target first. */
export function refsOf({ args }: PageAction): string[] {
  const refs = ["ref" in args ? args.ref : undefined, "to" in args ? args.to : undefined];
  return refs.flatMap((ref) => (ref && ref !== SCREEN ? ref : []));
}
