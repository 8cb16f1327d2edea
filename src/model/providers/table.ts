import { gemini } from "./gemini.ts";
import { groq } from "./groq.ts";
import { openai } from "./openai.ts";
import type { Model, Provider } from "./provider.ts";
import { standIn } from "./stand-in.ts";

/** By the name that a MODELS list uses. Those with a default model make the default chain, in this order. */
export const PROVIDERS: ReadonlyMap<string, Provider> = new Map([
  ["gemini", gemini],
  ["groq", groq],
  ["openai", openai],
  ["offline", standIn],
]);

export function providerOf({ provider }: Model): Provider {
  const found = PROVIDERS.get(provider);
  if (!found) throw new Error(`There is no provider "${provider}".`);
  return found;
}
