/** What a harness or a shell tool puts around every answer, and so says nothing about this one. */

const TAG = String.raw`</?[\w-]+>`;
const FIELDS =
  "command|directory|signal|background pids|process group pgid|chunk id|wall time|original token count|current working directory|python interpreter";
const EXIT = String.raw`(?:[a-z ]{0,32} )?(?:exit(?:ed with)?[ _](?:code|status)|return[ _]?code)\W{1,4}\d+\W{0,2}`;
const LINES = [
  "<(?:environment_details|system-reminder)>[^]*?(?:</(?:environment_details|system-reminder)>|$(?![^]))",
  TAG,
  String.raw`<(\w*code)>-?\d+</\1>`,
  String.raw`\[?(?:(?:${FIELDS}):.*|${EXIT})`,
  String.raw`\[.*\] result:`,
  String.raw`\w+: \((?:none|empty)\)`,
];
const WRAPPING = new RegExp(String.raw`^[ \t]*(?:${LINES.join("|")})[ \t\r]*$\n?|^(?:observation|output):\s*`, "gim");

/** The answer's own words. Each line that is left stands in the answer, word for word. */
export function unwrapped(text: string): string {
  return text.replace(WRAPPING, "").trim();
}
