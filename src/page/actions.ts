/** All that an agent can do to a page. The descriptions are what a model reads. */
import * as z from "zod";

const ref = z.string().describe("An element's ref, such as e12");

/** The arguments of each action, by its name. */
export const ACTIONS = {
  click: z.object({ ref, double: z.boolean().optional() }).describe("Click an element"),
  type: z
    .object({ ref, text: z.string(), submit: z.boolean().optional().describe("Then press Enter") })
    .describe("Replace the text of a field"),
  select: z.object({ ref, option: z.string().describe("Its label") }).describe("Choose an option of a drop-down"),
  press: z
    .object({ key: z.string().describe("Such as Enter, Escape or Control+a"), ref: ref.optional() })
    .describe("Press a key, on an element or wherever the focus is"),
  scroll: z
    .object({ direction: z.enum(["down", "up", "left", "right", "top", "bottom"]), ref: ref.optional() })
    .describe("Scroll the page, or the container of an element"),
  hover: z.object({ ref }).describe("Move the pointer over an element"),
  drag: z.object({ ref, to: z.string().describe("The ref to drop it on") }).describe("Drag an element"),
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
  return ["ref" in args ? args.ref : undefined, "to" in args ? args.to : undefined].filter((ref) => ref !== undefined);
}
