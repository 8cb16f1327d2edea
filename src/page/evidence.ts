/** What was seen to happen between two snapshots, which says who is to blame for each difference. */

/**
 * - `action`: done by the action, or by work that it started.
 * - `attention`: done in answer to the pointer or the focus arriving or leaving.
 * - `background`: done once, by work that was under way already.
 * - `noise`: keeps happening by itself.
 */
export const CAUSES = ["action", "attention", "background", "noise"] as const;
export type Cause = (typeof CAUSES)[number];

/**
 * CSS properties that were switched on or off, with their new values. The value is empty where it says nothing about
 * what can be seen, and the property `all` stands for any.
 */
export type Declarations = Record<string, string>;

export type Evidence = {
  /** By ref, then by aspect: `text`, `children` or `replaced` (what it holds), `node` (it was added or removed),
   * `focus` (a script gave it that), or `@` and an attribute or property. */
  causes: Map<string, Map<string, Cause>>;
  /** By `editKey`: what the style sheets made of an edit. One that is not here may have done anything. */
  restyles: Map<string, Declarations>;
  /** The style sheets themselves changed. */
  isRestyled: boolean;
  /** For the first three, what would otherwise be a side effect is the point. To `fill` a field is to focus it too. */
  gesture?: "hover" | "keys" | "wait" | "fill";
};

export function noEvidence(): Evidence {
  return { causes: new Map(), restyles: new Map(), isRestyled: false };
}

export function editKey(ref: string, attribute: string, before?: string | null, after?: string | null): string {
  return JSON.stringify([ref, attribute, before, after]);
}

/** Records a cause. Of two for the same thing, the one nearer the action stands. */
export function blame({ causes }: Evidence, ref: string, aspect: string, cause: Cause): void {
  const aspects = causes.get(ref) ?? new Map<string, Cause>();
  const earlier = aspects.get(aspect) ?? "noise";
  causes.set(ref, aspects.set(aspect, CAUSES.indexOf(cause) < CAUSES.indexOf(earlier) ? cause : earlier));
}
