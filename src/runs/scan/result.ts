/** What a scan gives. Plain JSON: `scan --json` prints it, and every front end draws it. */
import type { Tokens } from "../../analysis/cost/profile.ts";
import type { Finding, Severity } from "../../analysis/report.ts";
import type { RunStatus } from "../run.ts";

/** `hits` out of `of`, with the 95% interval of that share. */
export type Rate = { hits: number; of: number; interval: [number, number] };

/** A finding, without the evidence that opening its run gives. `summary` is its headline. */
export type ScanFinding = Pick<
  Finding,
  "kind" | "severity" | "signature" | "firstTurn" | "lastTurn" | "summary" | "advice" | "tokensWasted" | "estimated"
> & {
  /** The signature of the group that it counts in: its own, or for a loop that of the finding which caused it. */
  group: string;
  /** The price of `tokensWasted`, in dollars. */
  cost?: number;
};

export type ScannedRun = {
  /** Unique in the scan: the id of a stored run, or else its path from the working folder, with `#N` for one of several. */
  id: string;
  /** `store.open(path, { run })` opens it. `run` is absent when the file holds only one. */
  path: string;
  run?: number;
  format: string;
  status: RunStatus;
  task?: string;
  taskId?: string;
  model?: string;
  timestamp?: string;
  turns: number;
  toolCalls: number;
  tokens: Tokens;
  /** Some turns report no counts, so theirs are estimated. */
  estimated?: boolean;
  dollars?: number;
  /** What a grader said. In a scan that is `judgedBy: "ending"`, false for a run that ended badly. */
  passed?: boolean;
  /** The grader's own words. */
  verdict?: string;
  /** The agent ended by saying that it had done the task. */
  claimedSuccess: boolean;
  findings: ScanFinding[];
  /** Lines that were skipped, and the like. */
  warnings?: string[];
};

/** How often runs failed with a problem and without it. `unclear`: the difference is within chance. */
export type Risk = { with: Rate; without: Rate; verdict: "worse" | "better" | "unclear" };

/** One problem, in all the runs that have it. */
export type ProblemGroup = {
  signature: string;
  /** A kind of finding, or `ending` for failed runs that no finding explains, grouped by how they ended. */
  kind: string;
  severity: Severity;
  /** What is true of all its runs, in a few words. */
  title: string;
  /** The diagnosis of the example. */
  summary: string;
  advice: string;
  /** Ids of `ScanResult.runs`, the example first. */
  runs: string[];
  /** The run that shows it best, and the turn to open it at. */
  example: { run: string; turn: number; command: string };
  tokensWasted: number;
  estimated?: boolean;
  /** In dollars. Absent when no run of it has a known price. */
  cost?: number;
  /** Counts of its runs. */
  failed: number;
  passed: number;
  /** Absent without outcomes, and for an `ending`, whose runs all failed. */
  risk?: Risk;
};

export type ScanTotals = {
  runs: number;
  /** A call that several files hold, as when a session is resumed, counts once. `copiedTurns` are the repeats. */
  turns: number;
  copiedTurns?: number;
  tokens: Tokens;
  estimated?: boolean;
  /** Of the runs that have a price. `unpriced` counts the others. */
  dollars?: number;
  unpriced: number;
  /** `grader`: outcomes come from the logs or from files. `ending`: there are none, so a run failed if it says so. */
  judgedBy?: "grader" | "ending";
  passed: number;
  failed: number;
  /** Failed runs that claimed success. */
  falseClaims: number;
  /** Failed runs with no fault, and no note that goes with failure. They are in the groups of kind `ending`. */
  unexplained?: number;
  /** Of the tasks that were graded more than once: how many, how many always failed, and how many only sometimes. */
  repeatedTasks?: { tasks: number; alwaysFailed: number; sometimesFailed: number };
  /** The kinds of finding that go with failure, each over all of its several signatures. */
  riskyKinds?: { kind: string; signatures: number; risk: Risk }[];
};

/** One figure on both sides: a mean over the runs, or over the tasks when they are paired. */
export type Difference = {
  before: number;
  after: number;
  /** The 95% interval of `after - before`. Absent when there are too few runs for one. */
  interval?: [number, number];
  verdict: "better" | "worse" | "chance";
};

/** `before` and `after` are the shares of runs that have the problem. */
export type ProblemDifference = Difference &
  Pick<ProblemGroup, "signature" | "kind" | "severity" | "title"> & {
    change: "new" | "gone" | "both";
    runsBefore: number;
    runsAfter: number;
  };

/** `before` is the side of `--against`, and `after` is the scan itself. */
export type ScanComparison = {
  before: ScanTotals;
  after: ScanTotals;
  /** How many tasks both sides ran. When that is not 0, the figures are of those tasks alone. */
  pairedTasks: number;
  /** Each is absent when a side lacks it. Without graders, `passRate` is the share of runs that did not end badly. */
  passRate?: Difference;
  turns?: Difference;
  tokens?: Difference;
  dollars?: Difference;
  /** Clear changes first. */
  problems: ProblemDifference[];
  /** Paired tasks that went from always failing to always passing, and the other way. */
  fixed: string[];
  broken: string[];
};

export type ScanResult = {
  totals: ScanTotals;
  /** Worst first. */
  groups: ProblemGroup[];
  runs: ScannedRun[];
  skipped: { path: string; reason: string }[];
  /** About the scan as a whole, such as outcomes that match no run. Front ends must show them. */
  warnings: string[];
  against?: ScanComparison;
};

export type ScanOptions = {
  /** The trace folder, which holds the findings and is scanned when there is no path. */
  dir?: string;
  /** Also the sessions that coding agents keep in the user's home. */
  local?: boolean;
  /** A date, or an age such as `7d`. */
  since?: string;
  /** Paths of files, as the flags of these names take them. */
  outcomes?: string;
  prices?: string;
  rules?: string;
  /** The paths of the runs to compare with, and the file of their outcomes. */
  against?: string[];
  againstOutcomes?: string;
  map?: Record<string, string>;
  /** A file, links resolved, is read only if this allows it. */
  mayRead?(path: string): boolean;
  /** In bytes. */
  onProgress?(done: number, total: number): void;
  signal?: AbortSignal;
};
