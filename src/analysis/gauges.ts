/**
 * A labelled number that drifts one way whatever the agent does, such as fuel or a budget, is a clock by another name.
 * One that a single action moves is a count, and is progress.
 */
import type { Digest } from "./digest.ts";

type Reading = { value: number; direction: number };

export type Gauges = { action: Digest; readings: Map<string, Reading> };

const GAUGE = /^([^\d\n:=]{2,40}[:=] ?\$?)(-?\d{1,12}(?:\.\d{1,9})?)(?=[^\d\n]{0,12}$)/gm;
const READ_CHARS = 1000;

/** Hides the gauges near the top of what an action brought, given their readings after the action before. */
export function hideGauges(text: string, action: Digest, before: Gauges | undefined): { text: string; gauges: Gauges } {
  const readings = new Map<string, Reading>();
  const head = text.slice(0, READ_CHARS);
  const steady = head.replace(GAUGE, (whole, label: string, number: string) => {
    const last = before?.readings.get(label);
    const value = Number(number);
    const direction = last ? Math.sign(value - last.value) : 0;
    readings.set(label, { value, direction });
    return direction !== 0 && direction === last?.direction && action !== before?.action ? `${label}‹gauge›` : whole;
  });
  return { text: steady === head ? text : steady + text.slice(READ_CHARS), gauges: { action, readings } };
}
