import type { Command } from "commander";
import { command, wholeNumber } from "../arguments.ts";

export function addLookCommands(program: Command): void {
  command(
    program,
    "look <url>",
    "show what the model would see of a page or HTML file, and whether it would notice a click",
    "look https://example.com",
    'look shop.html --click "Delivery options" --pruner ./mine.js',
  )
    .option("--click <name>", "click the element with this visible text or accessible name")
    .option("--pruner <name>", "state, naive, or a module of your own", "state")
    .option("--budget <tokens>", "the most that the view may take (default: 3000)", wholeNumber)
    .option("--headed", "show the browser")
    .option("--storage-state <file>", "cookies and local storage saved by Playwright")
    .option("--cdp <url>", "use a running Chromium, with its logins")
    .action(async (url, flags) => (await import("../look.ts")).look(url, flags));
}
