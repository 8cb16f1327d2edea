/** The tabs of a turn, in their order on the screen. */
import { costTab } from "./cost.ts";
import { diffTab } from "./diff.ts";
import { inputTab } from "./input.ts";
import { pageTab } from "./page.ts";
import { replayTab } from "./replay.ts";
import { replyTab } from "./reply.ts";

export const TABS = {
  "Input diff": diffTab,
  Input: inputTab,
  Reply: replyTab,
  Page: pageTab,
  Replay: replayTab,
  Cost: costTab,
};

export type TabName = keyof typeof TABS;
export const TAB_NAMES = Object.keys(TABS) as TabName[];
