/** Compares a log's screenshots with the live page's, as coarse grids of greys. */

export type Pictures = { logged: number[]; live: number[] };

// Fainter than this is a caret, a clock's digit or another font.
const VISIBLE = 12;
const MOST_CONTRAST = 0.5;

const differ = (a = 0, b = 0) => Math.abs(a - b) > VISIBLE;

/** Most of what is drawn in either picture is lacking in the other. */
export function isAnotherPicture({ logged, live }: Pictures): boolean {
  const paper = logged.toSorted((a, b) => a - b)[logged.length >> 1] ?? 255;
  const cells = logged.map((grey, at) => [grey, live[at] ?? grey] as const);
  const drawn = cells.filter((pair) => pair.some((grey) => differ(grey, paper)));
  const lacking = drawn.filter(([a, b]) => Math.abs(a - b) > Math.max(Math.abs(a - paper), Math.abs(b - paper)) * 0.7);
  return lacking.length > drawn.length * MOST_CONTRAST;
}

/** The cells that changed in the log and not here, now or among `earlier` ones, and in which the two still differ. */
export function cellsAstray(now: Pictures, before: Pictures, earlier: number[]): number[] {
  const wentAstray = (at: number) =>
    differ(now.logged[at], before.logged[at]) && !differ(now.live[at], before.live[at]);
  return [...now.logged.keys()].filter(
    (at) => differ(now.logged[at], now.live[at]) && (earlier.includes(at) || wentAstray(at)),
  );
}
