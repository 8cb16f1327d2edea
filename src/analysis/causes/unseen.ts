/** An action that made no difference to what the model saw: in words, and as the cause of a loop. */
import { type Digest, wordsOf } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Loop } from "../repetition/loops.ts";
import { describeChange } from "../report.ts";
import type { Problem } from "../signature.ts";
import { type Action, describeAction } from "../steps/action.ts";
import { spelledOut } from "../steps/purpose.ts";
import type { Unseen } from "../steps/sight.ts";
import type { Explanation } from "./cause.ts";

type Described = Required<Pick<Explanation, "summary" | "quotes" | "advice" | "problem">> & { subject: string };

/** What is kept of an unseen turn in case a loop comes of it. */
export type Sighting = { turn: number; keys: Digest[]; explanation: Explanation };

const MOST_SIGHTINGS = 24;
// An action that worked once, and so does nothing from then on, comes this near before its loop.
const LEAD_IN = 2;

// A view that shows no typed text, or no scrolling, shows none anywhere. What a click does is its element's affair.
const UNSEEN_ANYWHERE = [
  { tool: /\b(?:type|input|fill)\b/, advice: "Check that the page text shows what each field holds." },
  { tool: /\bscroll\b/, advice: "Tell the model when a scroll brings nothing new into view." },
];

const PASSAGES = new Map([
  ["added", "appeared"],
  ["shown", "appeared"],
  ["removed", "went away"],
]);

export function sightingsAfter(sightings: Sighting[], unseen: Unseen[]): Sighting[] {
  const added = unseen.map((each) => {
    const { subject: _, ...described } = describeUnseen(each);
    const keys = each.actions.map(({ key }) => key);
    return { turn: each.turn, keys, explanation: { kind: each.verdict, ...described } };
  });
  const all = [...sightings, ...added];
  // A blind turn explains all the dead ones after it, however many.
  const spare =
    all.length > MOST_SIGHTINGS ? all.findIndex(({ explanation }) => explanation.kind !== "blind-spot") : -1;
  return (spare < 0 ? all : all.toSpliced(spare, 1)).slice(-MOST_SIGHTINGS);
}

/** One blind turn is enough. Any action may once find the page as it left it, so the other verdicts take two. */
export function unseenCause({ first, members }: Loop, sightings: Sighting[]): Explanation[] {
  const own = sightings.filter(
    ({ turn, keys }) => turn >= first.turn - LEAD_IN && members.some(({ key }) => keys.includes(key)),
  );
  const blind = own.find(({ explanation }) => explanation.kind === "blind-spot");
  if (blind) return [{ ...blind.explanation, from: blind.turn }];
  return own.slice(1, 2).map(({ explanation }) => explanation);
}

export function describeUnseen(unseen: Unseen): Described {
  const { verdict, turn, next, actions, result, page, lost, reason } = unseen;
  const action = actions.slice(0, 3).map(describeAction).join(", then ");
  const name = /"([^"]+)"/.exec(lost[0]?.element ?? actions[0]?.call.label ?? actions[0]?.call.target ?? "")?.[1];
  const said = quote(turn, result, page === result ? name : /\w/);
  const lines = page === result ? [] : (page?.trim().split("\n") ?? []);
  const naming = name && lines.findLast((line) => [...wordsOf(name)].every((word) => wordsOf(line).has(word)));
  // Failing that, the page's last line is further from the task, which would be the same whatever had happened.
  const shown = quote(next.turn, naming || (said.length > 0 ? "" : lines.at(-1)), name);
  const quotes = [...said, ...shown.filter(({ text }) => text !== said[0]?.text)];
  const subject = action.replace(/(?:, then| \{).*/, "");
  const problem = actions[0] ? problemWith(actions[0]) : {};
  if (verdict === "blind-spot") return { ...describeBlind(unseen), quotes };
  if (verdict === "no-effect") {
    return {
      subject,
      problem,
      quotes,
      summary: `${action} was reported as done, but changed nothing on the page${reason ? `: ${reason}` : ""}.`,
      advice:
        "Tell the model when an action changes nothing, and check that the view offers the element that does the job.",
    };
  }
  const reenacting =
    "If it is a web page, find out which: `turnscope reenact RUN --url URL` redoes the actions, and watches it.";
  const stayed = page === undefined ? "its answer" : "the page that the model was shown";
  return {
    subject,
    problem,
    quotes,
    summary: `${action} was reported as done, but ${stayed} stayed the same. Either it did nothing, or the input leaves out what it changed.`,
    advice: [reenacting, unseenAnywhere(actions[0])?.advice].filter(Boolean).join(" "),
  };
}

function unseenAnywhere(action: Action | undefined): { advice: string } | undefined {
  return UNSEEN_ANYWHERE.find(({ tool }) => tool.test(spelledOut(action?.call.name ?? "")));
}

function problemWith(action: Action): Problem {
  const { name, label: target = action.call.target } = action.call;
  if (unseenAnywhere(action)) return { name };
  const [, element, path] = /^(\S+) at (\S+\/\S+)$/.exec(target ?? "") ?? [];
  // An element with no name is known by the tags above it. Its place among its siblings differs from row to row.
  if (path) return { name: `${name} ${element} at ${path.replace(/\[\d+\]|^\/?html\/body\//g, "")}` };
  return { name, detail: describeAction(action).slice(name.length).replace(/ \{.*/, "") };
}

function describeBlind({ lost: [main], next }: Unseen): Omit<Described, "quotes"> {
  const pruner = next.world?.pruner;
  const passage = main && PASSAGES.get(main.attribute);
  const change = main ? `${main.element} ${passage ?? `changed (${describeChange(main)})`}` : "The page changed";
  const culprit = pruner ? `the pruner "${pruner}" dropped it` : "the prompt left it out";
  const harm = next.context.told.some(({ message }) => message.images)
    ? ". The text was blind; the screenshot that the model was also sent may not have been"
    : next.world?.isPictured
      ? ". The text was blind; if the model was also sent the agent's screenshot, the picture may not have been"
      : ", so the model saw no change";
  const kept = main ? main.attribute : "what changed";
  const named = passage ? "such an element" : kept;
  return {
    subject: main ? `${main.element} ${main.attribute}` : "",
    // A view that drops an attribute drops it from every element. Content is lost from one place.
    problem: { name: main?.attribute, detail: /^(?:text|added|removed)$/.test(kept) ? main?.element : undefined },
    summary: `${change}, but ${culprit}${harm}.`,
    advice:
      pruner === "naive"
        ? `Use the state pruner, which keeps ${named}, or turn the change signal on.`
        : `Keep ${named} in what the model is shown, or tell it in a line what each action changed.`,
  };
}
