// A small browser agent that writes its own log, and knows nothing of Turnscope. The log holds no page but the text
// that the model was sent.
//
//   node examples/reenact/agent.mjs > examples/reenact/calls.jsonl
//
// A rule stands in for the model: it clicks size M until the text says that a size is selected.
// CHROMIUM is the path of a browser to use instead of Playwright's own.
import { chromium } from "playwright";

const MAX_TURNS = 4;

const decide = (view) =>
  /selected/.test(view) ? { name: "done", args: {} } : { name: "click", args: { selector: ".size:nth-child(2)" } };

/** The fault: to save tokens it keeps tags and text, and so drops the class that marks the chosen size. */
function prune(elements) {
  return elements.map(({ localName, textContent }) => `<${localName}>${textContent}</${localName}>`).join("\n");
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage();
await page.goto(new URL("shop.html", import.meta.url).href);
for (let turn = 1; turn <= MAX_TURNS; turn++) {
  const view = await page.locator("h1, .size, button").evaluateAll(prune);
  const call = decide(view);
  console.log(JSON.stringify({ prompt: `Task: choose size M.\nPage:\n${view}`, tool_calls: [call] }));
  if (call.name === "done") break;
  await page.click(call.args.selector);
}
await browser.close();
