import type { Finding } from "../analysis/report.ts";
import { codeOf } from "../trace/errors.ts";
import type { TraceState } from "../trace/indexer.ts";
import type { RunStatus, RunSummary } from "./run.ts";

export function summarise(id: string, path: string, state: TraceState, findings: Finding[]): RunSummary {
  const { header, turns, toolCalls, tokens } = state;
  return {
    id,
    path,
    source: header?.source ?? "import",
    format: header?.format ?? "turnscope",
    status: statusOf(state),
    task: header?.task,
    model: state.model ?? header?.model,
    timestamp: header?.timestamp,
    turns,
    toolCalls,
    tokens,
    parent: header?.parent,
    findings,
  };
}

export function statusOf({ header, end }: TraceState): RunStatus {
  if (end) return end.status;
  if (header?.pid === undefined) return "unknown";
  return isAlive(header.pid) ? "running" : "interrupted";
}

function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks. A number below 1 would ask about a whole group.
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
