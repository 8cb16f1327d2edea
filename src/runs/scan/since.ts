import { UserError } from "../../trace/errors.ts";

const UNITS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** What `--since` is given: an age, or a date. A date with no time is midnight where the user is. */
export function timeOf(text: string): number {
  const [, count, unit = ""] =
    /^(\d+(?:\.\d+)?) ?(m|h|d|w)(?:in(?:ute)?|our|ay|eek)?s?(?: ago)?$/i.exec(text.trim()) ?? [];
  if (count) return Date.now() - Number(count) * (UNITS[unit.toLowerCase()] ?? 0);
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new UserError(
    `--since ${text} is neither an age nor a date.`,
    "Give an age such as 90m, 12h, 7d or 2w, or a date such as 2026-01-31.",
  );
}
