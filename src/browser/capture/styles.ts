/** Elements that look alike share one record of their styles. */
import { abridge } from "../../page/tree.ts";
import { STYLES } from "./dom-table.ts";

type Shelf = { styles: Record<string, string>[]; conceal(text: string): string };

const LONGEST_VALUE = 200;

/** Gives the place in `styles` of a row of Chromium's values, which are indexes into `strings`, and adds a new one. */
export function createStyleIndex(strings: string[], { styles, conceal }: Shelf): (values?: number[]) => number {
  const byHash = new Map<number, { values: number[]; index: number }[]>();

  function recordOf(values: number[]): Record<string, string> {
    const style: Record<string, string> = {};
    values.forEach((index, at) => {
      const value = strings[index] ?? "";
      style[STYLES[at] ?? ""] = abridge(value.includes("url(") ? conceal(value) : value, LONGEST_VALUE);
    });
    return style;
  }

  return (values = []) => {
    const hash = hashOf(values);
    const alike = byHash.get(hash) ?? [];
    for (const known of alike) if (areEqual(known.values, values)) return known.index;
    byHash.set(hash, [...alike, { values, index: styles.length }]);
    return styles.push(recordOf(values)) - 1;
  };
}

function hashOf(values: number[]): number {
  let hash = 0;
  for (const value of values) hash = (Math.imul(hash, 31) + value) | 0;
  return hash;
}

function areEqual(some: number[], others: number[]): boolean {
  for (let at = 0; at < some.length; at++) if (some[at] !== others[at]) return false;
  return some.length === others.length;
}
