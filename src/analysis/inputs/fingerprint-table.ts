/** The fingerprint of every numbered message of a run, packed as plain numbers: a long run has millions. */
import type { MessageRange } from "../../trace/events.ts";
import { Section } from "../../trace/message.ts";
import type { Fingerprint } from "./identical.ts";

export type FingerprintTable = {
  /** False for a number that is out of sequence. */
  add(number: number, fingerprint: Fingerprint): boolean;
  get(number: number): Fingerprint;
  roleOf(number: number): Fingerprint["role"];
  tokensIn(range: MessageRange): number;
  last(): number;
};

const ROLES = ["user", "system", "assistant", "tool"] as const;
const SECTIONS = [undefined, ...Section.options];
// Three digests, the running total of tokens, and the role and section in one.
const FIELDS = 5;
// Lines of a trace can be lost, and their numbers with them, but a leap beyond this is no real number.
const LONGEST_GAP = 1 << 20;

export function createFingerprintTable(): FingerprintTable {
  let cells = new Float64Array(1024 * FIELDS);
  let last = 0;
  const cell = (number: number, field: number) => cells[number * FIELDS + field] ?? 0;
  const roleOf = (number: number) => ROLES[cell(number, 4) % ROLES.length] ?? "user";
  const tokensIn = ({ ref: [first, end] }: MessageRange) => Math.max(cell(end, 3) - cell(first - 1, 3), 0);

  function add(number: number, { exact, masked, says, tokens, role, section }: Fingerprint): boolean {
    if (number <= last || number > last + LONGEST_GAP) return false;
    if ((number + 1) * FIELDS > cells.length) {
      const grown = new Float64Array(number * 2 * FIELDS);
      grown.set(cells);
      cells = grown;
    }
    const total = cell(last, 3);
    while (++last < number) cells[last * FIELDS + 3] = total;
    cells.set(
      [exact, masked, says, total + tokens, ROLES.indexOf(role) + ROLES.length * SECTIONS.indexOf(section)],
      number * FIELDS,
    );
    return true;
  }

  const get = (number: number): Fingerprint => ({
    role: roleOf(number),
    section: SECTIONS[Math.floor(cell(number, 4) / ROLES.length)],
    exact: cell(number, 0),
    masked: cell(number, 1),
    says: cell(number, 2),
    tokens: tokensIn({ ref: [number, number] }),
  });

  return { add, get, roleOf, tokensIn, last: () => last };
}
