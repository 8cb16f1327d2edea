/** Page text goes to the model inside a fence that it cannot close, so that it cannot pose as our own words. */

export type FenceName = "page" | "found";

// With any spacing or invisible characters, since a model reads a tag more loosely than a parser does.
const FENCE_TAG = /[<＜‹](?=[\s\p{Cf}/]{0,20}(?:page|found)\b)/giu;

export function defused(text: string): string {
  return text.replace(FENCE_TAG, "&lt;");
}

export function fenced(name: FenceName, text: string): string {
  return `<${name}>\n${defused(text)}\n</${name}>`;
}

/** What a fence holds, if the text has one. */
export function unfenced(name: FenceName, text: string): string | undefined {
  const start = text.indexOf(`<${name}>\n`);
  const end = text.lastIndexOf(`\n</${name}>`);
  return start >= 0 && end > start ? text.slice(start + name.length + 3, end) : undefined;
}
