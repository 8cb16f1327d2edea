import { type Command, InvalidArgumentError } from "commander";
import { command, commandOnRun, listOf, wholeNumber } from "../arguments.ts";

export function addDriveCommands(program: Command): void {
  command(program, "demo", "watch an agent loop, see why, and see it fixed; needs no key", "demo").action(
    async (flags) => (await import("./demo.ts")).demo(flags),
  );

  const run = command(
    program,
    "run <task>",
    "carry out a task in a real browser, recording every turn",
    'run "Find the price of the wool blanket" --url http://localhost:3000 --model gemini,groq',
    `run 'Click "Sign in"' --url page.html --model offline --pruner naive --no-signal --no-guard`,
  ).requiredOption("--url <url>", "the page to start on");
  withAgentFlags(run).action(async (task, flags) => (await import("./run.ts")).run(task, flags));

  const fork = commandOnRun(
    program,
    "fork <run>",
    "redo a run's actions up to a turn, then go on live; settings that you leave out are the run's own",
    "fork last --from 12 --model groq --pruner state",
  )
    .requiredOption("--from <turn>", "the first turn for the new model", wholeNumber)
    .option("--url <url>", "the page to start on, if it has moved")
    .option("--yes", "redo the actions without asking")
    .option("--signal", "turn the change line on")
    .option("--guard", "turn the repetition guard on");
  withAgentFlags(fork).action(async (ref, flags) => (await import("./run.ts")).fork(ref, flags));

  const reenact = commandOnRun(
    program,
    "reenact <run>",
    "redo another agent's logged actions in a browser, and name what its model never saw; needs no key",
    "reenact history.json --url http://localhost:3000",
  )
    .requiredOption("--url <url>", "where the app is now; it takes the place of the log's own origin")
    .option("--yes", "redo the actions without asking")
    .option("--allow-host <host>", "another host that the log may visit; may be repeated", listOf)
    .option("--allow-scripts", "run the scripts that the log holds")
    .option("--viewport <size>", "the size of the window, such as 1280x720", windowSize);
  withBrowserFlags(reenact).action(async (ref, flags) => (await import("./reenact.ts")).reenact(ref, flags));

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
    .action(async (url, flags) => (await import("./look.ts")).look(url, flags));
}

function windowSize(text: string): { width: number; height: number } {
  const [, width, height] = /^([1-9]\d{1,3})[x×]([1-9]\d{1,3})$/.exec(text) ?? [];
  if (!height) throw new InvalidArgumentError("Give a width and a height, such as 1280x720.");
  return { width: Number(width), height: Number(height) };
}

function withBrowserFlags(declared: Command): Command {
  return declared
    .option("--headed", "show the browser's window")
    .option("--storage-state <file>", "start with the cookies and storage that Playwright saved")
    .option("--secret <name>", "a variable that may be typed as {{NAME}} but is never shown; may be repeated", listOf);
}

function withAgentFlags(declared: Command): Command {
  return withBrowserFlags(declared)
    .option(
      "--model <models>",
      "a fallback chain of gemini[:ID], groq[:ID], openai:ID or offline (a rule-based stand-in); by default, those whose keys are set",
    )
    .option("--pruner <state|naive|file>", "what turns the page into the model's view (default: state)")
    .option("--no-signal", "leave the CHANGED or UNCHANGED line out of the prompt")
    .option("--no-guard", "let the model repeat itself")
    .option("--budget <tokens>", "the size of the page view (default: 3000)", wholeNumber)
    .option("--system <file>", "your own system prompt")
    .option("--vision", "also send screenshots, to models that take them")
    .option("--max-turns <n>", "end after this many model calls (default: 50)", wholeNumber)
    .option("--max-tokens <n>", "end after this many tokens", wholeNumber)
    .option("--max-time <seconds>", "end after this long", wholeNumber)
    .option("--cdp <url>", "drive a Chromium that is already running")
    .option("--allow-host <host>", "confine the agent to these hosts; may be repeated", listOf)
    .option("--upload <file>", "a file that the agent may upload; may be repeated", (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .option("--watch", "show the run live on a local web page");
}
