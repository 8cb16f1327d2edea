/** How a model's search ended, and what to do next. */
import { actionsOf, answerIn } from "../../analysis/steps/action.ts";
import { counted, excerpt } from "../../trace/text.ts";
import { describeShare } from "../wording.ts";
import type { Explanation } from "./explain.ts";
import type { WhyPlan } from "./plan.ts";
import type { ModelSearch } from "./result.ts";
import { LARGEST_GROUP } from "./search.ts";
import { findTask } from "./task.ts";
import { describeOthers } from "./wording.ts";

/** Why no more samples could be had, if it came to that. */
export type Stop = "limit" | "cancelled" | NonNullable<ModelSearch["failure"]>;

type Conclusion = Pick<ModelSearch, "summary" | "advice">;

const GOES_ON = "The same command goes on from here.";

export function conclusionOf(explanation: Explanation, plan: WhyPlan, stop: Stop): Conclusion {
  const { outcome, recorded } = explanation;
  const back = `The decision comes back ${describeShare(recorded)}`;
  switch (outcome) {
    case "found":
      return found(explanation, back);
    case "not-reproduced": {
      const isInWords = plan.options.match === undefined && answerIn(actionsOf(plan.reply)) !== undefined;
      return {
        summary: `The decision does not come back (${describeShare(recorded)}), so no line is blamed. Instead: ${describeOthers(recorded)}`,
        advice: isInWords
          ? "Only the very same words counted. Say what makes it the same answer with --match TEXT."
          : "Try the model that made the recording. If this is that model, the decision was a rare one.",
      };
    }
    case "no-cause":
      return {
        summary: `${back}, and stays when everything is taken out but the task${quotedTask(plan)}. No line is blamed.`,
        advice:
          "It comes from the task, from the model, or from something that the input lacks. `turnscope replay` tries other models, and its --edit tests a line of your own.",
      };
    case "spread":
      return {
        summary: `${back}, and more than ${LARGEST_GROUP} lines are each enough to bring it about. No line is blamed.`,
        advice: "Ask about an earlier turn, where the input had said it less often.",
      };
    case "unconfirmed":
      return {
        summary: `${back}, but no suspect held up on further samples. No line is blamed.`,
        advice: "The model's answers vary too much, or any change disturbs it. Try another turn or model.",
      };
    case "stopped":
      return stopped(stop, plan);
  }
}

/** Which lines are the task is a guess, and the cause may be among them. */
function quotedTask({ input, source }: WhyPlan): string {
  const lines = [...findTask(input.messages, source.header.task).lines];
  return lines.length > 0 ? `, "${excerpt(lines.join(" "), 300)}"` : "";
}

function found({ causes, leftOff }: Explanation, back: string): Conclusion {
  const groups = causes.at(-1)?.group ?? 1;
  const how =
    causes.length === 1
      ? "goes away without this"
      : groups === 1
        ? "each of these is enough to bring it about"
        : groups === causes.length
          ? "needs all of these: it goes away without any one"
          : "rests on these";
  const more = { calls: ` It may need other lines too. ${GOES_ON}`, enough: " It needs other lines too.", none: "" };
  return {
    summary: `${back}, and ${how}:`,
    advice: `Change what the agent sends there, then keep the turn as a test with \`turnscope pin\`.${more[leftOff ?? "none"]}`,
  };
}

function stopped(stop: Stop, { calls }: WhyPlan): Conclusion {
  if (stop === "cancelled") return { summary: "The search was interrupted. No line is blamed.", advice: GOES_ON };
  if (stop === "limit") {
    return {
      summary: `The search reached its limit of ${counted(calls, "call")}. No line is blamed.`,
      advice: GOES_ON,
    };
  }
  return { summary: `${stop.message} No line is blamed.`, advice: `${stop.cure ?? ""} ${GOES_ON}`.trim() };
}
