/** Whether the model could see a change in the world. */
import type { Effect, WorldChange } from "../../trace/events.ts";
import type { Context } from "../inputs/identical.ts";
import { mask } from "../inputs/masks.ts";

/** A clock, a counter or an id that would have changed whatever the agent did. */
export function isNoise({ attribute, before, after }: WorldChange): boolean {
  if (before === undefined || after === undefined) return false;
  return mask(`${attribute}=${before}`, "user") === mask(`${attribute}=${after}`, "user");
}

/** The focus and the scroll position move with every action, and are nothing that a page did. */
export function isAttention({ attribute }: WorldChange): boolean {
  return attribute === "focused" || attribute === "scroll";
}

/** Whether a change in the world is missing from the second of two contexts that are identical at some level. */
export function isUnseen(
  { changed, changes }: Pick<Effect, "changed" | "changes">,
  before: Context,
  after: Context,
): boolean {
  if (!changed || (before.briefing !== after.briefing && !after.prompt)) return false;
  if (changes.length > 0 && changes.every(isAttention)) return false;
  if (after.told.some(({ message }) => message.section === "change" && !message.text.includes("UNCHANGED")))
    return false;
  // It may show in the very text that masking hid, as when a wizard goes from "Step 1" to "Step 2".
  const differs = after.told.some(({ message }, at) => message.text !== before.told[at]?.message.text);
  return !(differs && changes.some(isNoise));
}
