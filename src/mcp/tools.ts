/** The tools. Each gives plain data with what matters most at the top, since a long answer is cut. */
import * as z from "zod";
import { SIGNS } from "../analysis/diff/lines.ts";
import { describeIdentical } from "../analysis/diff/wording.ts";
import { describeTurns } from "../analysis/report.ts";
import * as queries from "../runs/queries.ts";
import { costOf } from "../runs/scan/cost.ts";
import * as words from "../runs/scan/wording.ts";
import { describeCall, type Message, type Reply } from "../trace/message.ts";
import { excerpt } from "../trace/text.ts";
import type { Reach } from "./reach.ts";

export type Tool<Input extends z.ZodObject = z.ZodObject> = {
  name: string;
  description: string;
  input: Input;
  /** What to do with the answer. */
  hint: string;
  answer(input: z.infer<Input>, reach: Reach): Promise<unknown>;
};

const tool = <Input extends z.ZodObject>(described: Tool<Input>): Tool => described;

const run = z.string().min(1).describe("A log's path (with #N for one of several runs), a stored run's id, or `last`");
const turn = z.number().int().min(1).describe("Turns count from 1");
const paths = z.array(z.string()).optional().describe("Files or folders. By default, all that the server may read");
const since = z.string().optional().describe("An age such as 7d, or a date");

const DIFF_CONTEXT = 2;
const MOST_MATCHES = 2000;

const listRuns = tool({
  name: "list_runs",
  description: "List the agent runs in logs of any format, newest first, with the kinds of problem in each.",
  input: z.object({ paths, since }),
  hint: "Give a run to check.",
  async answer({ paths, since }, reach) {
    const { runs, skipped } = await reach.scan(paths, { since });
    const listed = runs
      .toSorted((a, b) => (b.timestamp ?? "").localeCompare(a.timestamp ?? ""))
      .map(({ id, format, status, turns, passed, task, findings }) => ({
        ...{ run: id, format, status, turns, passed, task: task && excerpt(task, 100) },
        findings: [...new Set(findings.map(({ kind }) => kind))].join(", ") || undefined,
      }));
    return { count: runs.length, notRead: skipped.length, runs: listed, skipped };
  },
});

const scan = tool({
  name: "scan",
  description: "Rank what goes wrong across many agent runs, worst first, or tell whether a change helped.",
  input: z.object({
    paths,
    since,
    outcomes: z.string().optional().describe("A CSV or JSON file that says which runs passed"),
    against: z.array(z.string()).min(1).optional().describe("The runs from before a change, to compare with"),
  }),
  hint: "Give a problem's example to check, then read its turn with diff or show.",
  async answer({ paths, ...options }, reach) {
    const { totals, groups, against, warnings, skipped } = await reach.scan(paths, options);
    const comparison = against && {
      says: words.describeComparison(against),
      figures: [...words.figureRows(against), ...against.problems.map(words.problemRow)].map(
        ({ name, before, after, change, says }) => `${name}: ${before} before, ${after} after, ${change}, ${says}`,
      ),
    };
    const problems = groups.map((group) => ({
      problem: group.title,
      severity: group.severity,
      size: words.describeSize(group),
      outcomes: words.describeRisk(group),
      example: { run: group.example.run, turn: group.example.turn, summary: group.summary },
      advice: group.advice,
    }));
    return { totals: words.describeTotals(totals), warnings, notRead: skipped.length, comparison, problems, skipped };
  },
});

const check = tool({
  name: "check",
  description:
    "Name what went wrong in one agent run, and why: loops, blind spots, lost history, broken requests. A fault rests on what the log shows; a note is worth a look.",
  input: z.object({ run }),
  hint: "diff shows what the model was told that was new after a turn, and show gives a whole turn.",
  async answer(input, reach) {
    const { findings, identical, ending, ...facts } = queries.check(await reach.open(input.run));
    return {
      ...facts,
      run: input.run,
      ending: ending.sentences,
      findings: findings.map((finding) => {
        const { kind, severity, cause, summary, evidence, advice, tokensWasted } = finding;
        return { kind, severity, where: describeTurns(finding), cause, summary, evidence, advice, tokensWasted };
      }),
      identicalInputs: identical.map(({ level, turns }) => `${level}: turns ${turns.join(", ")}`),
    };
  },
});

const diff = tool({
  name: "diff",
  description: "Compare what the model was sent on two turns of a run, and what really changed between them.",
  input: z.object({
    run,
    from: turn,
    to: turn.optional().describe("By default, the next turn of that conversation"),
    masked: z.boolean().optional().describe("Ignore ids, clocks and step numbers"),
  }),
  hint: "show gives either turn whole.",
  async answer({ run, from, to, masked }, reach) {
    const result = queries.diff(await reach.open(run), from, to, { masked });
    const changes = queries.folded(result.changes, DIFF_CONTEXT).map(({ label, kind, lines }) => ({
      [kind]: label,
      lines: lines
        .map((line) => (line.kind === "fold" ? `… ${line.count} unchanged lines` : `${SIGNS[line.kind]} ${line.text}`))
        .join("\n"),
    }));
    const { identical, world } = result;
    return { from, to: result.to, identical, meaning: describeIdentical(result) ?? result.caveat, world, changes };
  },
});

const show = tool({
  name: "show",
  description: "One model call of a run: the reply, what came of it, and the input, newest message first.",
  input: z.object({
    run,
    turn,
    message: z.number().int().min(1).optional().describe("Give only this message of the input, counting from 1"),
  }),
  hint: "`message` gives one message of the input alone.",
  async answer(asked, reach) {
    const opened = await reach.open(asked.run);
    const { turn, model, usage, reply, error, outcome, input } = opened.turn(asked.turn);
    const messages = input.messages.map((each, at) => ({ message: at + 1, role: each.role, ...contentOf(each) }));
    if (asked.message) return messages[asked.message - 1] ?? `The input has only ${messages.length} messages.`;
    return {
      ...{ turn, of: opened.turnCount, model, usage, fidelity: opened.header.fidelity, error },
      reply: reply && { ...contentOf(reply), finish: reply.finish },
      results: outcome?.results.map(({ text }) => text),
      whatReallyHappened: outcome?.effect?.summary,
      inputNewestFirst: messages.toReversed(),
      tools: input.tools,
    };
  },
});

function contentOf({ text, reasoning, toolCalls, images, toolName, section }: (Reply & Partial<Message>) | Message) {
  const calls = toolCalls?.length ? toolCalls.map(describeCall) : undefined;
  return { section, toolName, reasoning, text: text || undefined, calls, images: images?.length };
}

const search = tool({
  name: "search",
  description: "Find text in the inputs, replies and results of one run, or of all. Ignores case.",
  input: z.object({ text: z.string().min(1), run: run.optional() }),
  hint: "show gives the turn of a match.",
  async answer({ text, run }, reach) {
    const refs = run ? [run] : (await reach.scan()).runs.map(({ id }) => id);
    let matches: string[] = [];
    for (const ref of refs) {
      const found = queries.search(await reach.open(ref), text);
      matches = matches.concat(found.map(({ turn, where, excerpt }) => `${ref} turn ${turn} (${where}) ${excerpt}`));
      if (matches.length > MOST_MATCHES) return { count: `over ${MOST_MATCHES}, so the search stopped early`, matches };
    }
    return { count: matches.length, matches };
  },
});

const cost = tool({
  name: "cost",
  description: "Where a run's tokens and money went, which tools it never used, and what broke its prompt cache.",
  input: z.object({ run }),
  hint: "The split into parts is an estimate, in which each piece counts every time that it was sent.",
  async answer({ run }, reach) {
    const { turns, tokens, dollars, estimated, parts, cacheBreaks, unusedTools, largest } = costOf(
      await reach.open(run),
    );
    return {
      ...{ turns, tokens, dollars, estimated },
      parts: Object.fromEntries(parts.map(({ name, tokens }) => [name, tokens])),
      unusedTools: unusedTools.join(", "),
      cacheBreaks: cacheBreaks.toSorted((a, b) => b.tokens - a.tokens),
      largest,
    };
  },
});

export const TOOLS: Tool[] = [listRuns, scan, check, diff, show, search, cost];
