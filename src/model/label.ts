/** Models' names for people, which never let the stand-in pass for a real model. Any front end can load this. */
import type { Turn } from "../trace/events.ts";

export function labelOf(name: string): string {
  return /^offline(?::|$)/.test(name) ? `${name} (stand-in)` : name;
}

/** The provider and the model version that answered a turn. */
export function answererOf({
  provider,
  model,
  modelVersion,
}: Pick<Turn, "provider" | "model" | "modelVersion">): string {
  if (provider === "offline") return labelOf(model ?? provider);
  return [provider, modelVersion ?? model].filter(Boolean).join(" ");
}
