/** How marks, findings and statuses look. Each has a word or a sign, so that colour is never alone. */
import { type Finding, isFault, type TurnMark } from "../../analysis/report.ts";
import type { RunStatus } from "../../runs/run.ts";
import { bad, clip, type Line, line, type Span, type Tone, warn } from "../text/cells.ts";

export const MARKS: Record<TurnMark, { sign: string; tone: Tone; meaning: string }> = {
  changed: { sign: "·", tone: "faint", meaning: "the action brought something new" },
  unchanged: { sign: "○", tone: "warn", meaning: "neither the page nor the model's input changed" },
  identical: { sign: "=", tone: "warn", meaning: "the model was told the same again" },
  blind: { sign: "!", tone: "bad", meaning: "the page changed and the model's input did not" },
  error: { sign: "x", tone: "bad", meaning: "the call or its action failed" },
  refused: { sign: "#", tone: "warn", meaning: "the repetition guard did not let the call run" },
  none: { sign: "·", tone: "faint", meaning: "" },
};

/** Where room is short, a turn that went well gives its word up to its action. */
export function markLabel(mark: TurnMark, isCramped: boolean): Span {
  const { sign, tone } = MARKS[mark];
  if (mark === "none") return { text: "" };
  return { text: isCramped && mark === "changed" ? sign : `${mark} ${sign}`, tone };
}

const STATUS_TONES: Record<RunStatus, Tone> = {
  done: "good",
  running: "accent",
  stuck: "bad",
  failed: "bad",
  limit: "warn",
  cancelled: "warn",
  interrupted: "warn",
  unknown: "faint",
};

export function statusLabel(status: RunStatus): Span {
  return { text: status === "unknown" ? "log" : status, tone: STATUS_TONES[status] };
}

export function kindLabel(finding: Finding): Span {
  return { text: finding.kind.replaceAll("-", " "), tone: isFault(finding) ? "bad" : "warn" };
}

export function severitySign({ severity }: Pick<Finding, "severity">): Span {
  return severity === "fault" ? bad("✗ ") : warn("· ");
}

/** The first warning, and where to find the others. */
export function warningRow(warnings: string[], width: number): Line[] {
  const more = warnings.length > 1 ? `${warnings.length} warnings (w). ` : "";
  return warnings.slice(0, 1).map((first) => clip(line(warn(`! ${more}${first}`)), width));
}
