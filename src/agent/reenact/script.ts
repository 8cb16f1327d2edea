/** Reads a run as a script to be played again: for each turn, what the model was shown and what it then did. */

import { actionOf } from "../../analysis/steps/action.ts";
import { failureOf } from "../../analysis/steps/failure.ts";
import { isPageText } from "../../analysis/steps/views.ts";
import type { ToolResult, Turn } from "../../trace/events.ts";
import type { Image, ToolCall } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { isObject } from "../../wire/json.ts";
import { type LoggedTab, tabsIn } from "./tabs.ts";
import { type Intent, intentsOf } from "./vocabulary.ts";

/** What is newest in a turn's input: the page as text, its address and its picture. Any of them may be missing. */
export type Shown = { page?: string; url?: string; picture?: Image; tabs: LoggedTab[] };

export function shownAt({ input: { messages }, world }: Turn): Shown {
  const asked = messages.findLastIndex(({ role }) => role === "assistant");
  const told = messages.slice(asked + 1).filter(({ role }) => role !== "system");
  // Of several results, only the last tells of the page as the turn finds it.
  const fresh = told.slice(
    Math.max(
      told.findLastIndex(({ role }) => role === "tool"),
      0,
    ),
  );
  const page =
    fresh.find(({ section }) => section === "page") ??
    fresh.findLast(({ section, text }) => !section && isPageText(text));
  const text = fresh.map(({ text }) => text).join("\n");
  const tabs = tabsIn(text);
  const stated = [...text.matchAll(/^(?:- Page URL|Current url): (\S+)/gm)].at(-1)?.[1];
  const pictures = isCloseUp(messages[asked]?.toolCalls?.at(-1)) ? [] : fresh.flatMap(({ images = [] }) => images);
  const url = world?.url ?? stated ?? tabs.find(({ isCurrent }) => isCurrent)?.url;
  return { page: page?.text, url, picture: pictures.at(-1), tabs };
}

/** It asks for a picture of a region, of an element or of the whole page, which is not one of the window. */
function isCloseUp({ name = "", args }: Partial<ToolCall> = {}): boolean {
  if (!isObject(args)) return false;
  const { region, fullPage, full_page, target, ref, selector, clip } = args;
  return Boolean(region || (/screenshot/i.test(name) && (fullPage || full_page || target || ref || selector || clip)));
}

/** What each call got, in the order of the calls, as far as the log says. */
export function resultsAt({ reply, outcome }: Turn, next: Turn | undefined): ToolResult[] {
  const answers = (next?.input.messages ?? [])
    .slice(next?.input.messages.findLastIndex(({ role }) => role === "assistant"))
    .filter(({ role }) => role === "tool")
    .map(({ callId, toolName, text, isError }) => ({ callId, name: toolName, text, isError }));
  const results: ToolResult[] = outcome?.results.length ? outcome.results : answers;
  return results.map((result, at) => {
    const id = reply?.toolCalls[at]?.id;
    const [match, rival] = results.filter(({ callId }) => callId !== undefined && callId === id);
    return match && !rival ? match : result;
  });
}

/** For each call, what it did to the page. One that the log shows to have failed, or never to have run, did nothing. */
export function deedsAt(run: StoredRun, { reply, model, input }: Turn, results: ToolResult[]): Intent[][] {
  if (!reply) return [];
  return intentsOf(reply, model, input.tools).map((intents, at) => {
    const call = reply.toolCalls[at];
    if (!call) return intents;
    const result = results[at];
    // browser-use drops the rest of a step once the page has changed.
    if (!result) return results.length > 0 && run.header.format === "browser-use" ? [] : intents;
    const hasFailed = failureOf(actionOf(call), result.text, result.isError) === "shown";
    // A script that threw may have done half its work.
    return hasFailed ? intents.filter(({ to }) => to === "script") : intents;
  });
}

/** One turn of the source. `isArrival`: it went to the app, which the re-enactment starts on. */
export type Part = { turn: Turn; shown: Shown; results: ToolResult[]; deeds: Intent[][]; isArrival?: boolean };
