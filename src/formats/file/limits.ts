/** Far above real files, and low enough that no file can exhaust the memory or the stack. */
import { UserError } from "../../trace/errors.ts";

export const MOST_RECORD_BYTES = 256 << 20;
export const MOST_NESTING = 500;

export function tooLong(place: string): UserError {
  return new UserError(
    `The JSON at ${place} is longer than the limit of ${MOST_RECORD_BYTES >> 20} MB for one line or value.`,
    "Split it into one record a line, as `jq -c` does.",
  );
}

export function tooDeep(place: string): UserError {
  return new UserError(
    `The JSON at ${place} is nested deeper than the limit of ${MOST_NESTING} levels.`,
    "Remove or flatten that record.",
  );
}

export function isTooDeep(value: unknown, levels: number = MOST_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isTooDeep(item, levels - 1));
  for (const key in value) if (isTooDeep((value as Record<string, unknown>)[key], levels - 1)) return true;
  return false;
}
