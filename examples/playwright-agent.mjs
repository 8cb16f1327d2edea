// A browser agent with a faulty pruner. It knows nothing of Turnscope.
//
//   turnscope record --browser http://127.0.0.1:9222 -- node examples/playwright-agent.mjs
//
// It talks to OpenAI with OPENAI_API_KEY, or to any compatible server at OPENAI_BASE_URL. MODEL names the model.
// CHROMIUM is the path of a browser to use instead of Playwright's own, and CDP_PORT its debugging port.
import { chromium } from "playwright";

const { OPENAI_BASE_URL = "https://api.openai.com/v1", OPENAI_API_KEY = "none", MODEL = "gpt-5-mini" } = process.env;
const { CHROMIUM, CDP_PORT = "9222" } = process.env;
const MAX_TURNS = 5;

const SHOP = `
  <style>[aria-expanded="true"] { background: gold } [aria-expanded="false"] + p { display: none }</style>
  <h1>Checkout</h1>
  <button aria-expanded="false" onclick="this.ariaExpanded = this.ariaExpanded === 'false'">Delivery options</button>
  <p>Standard delivery takes 3 days.</p>
  <button>Pay</button>`;

const CLICK = {
  name: "click",
  description: "Click the button with this number.",
  parameters: { type: "object", properties: { index: { type: "integer" } }, required: ["index"] },
};

/** The fault: to save tokens it keeps each button's text, and so drops `aria-expanded` and all that it reveals. */
async function prune(page) {
  const names = await page.locator("button").allInnerTexts();
  return names.map((name, index) => `[${index}] button "${name}"`).join("\n");
}

async function ask(messages) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: MODEL, messages, tools: [{ type: "function", function: CLICK }] }),
  });
  if (!response.ok) throw new Error(`The model call failed with ${response.status}: ${await response.text()}`);
  return (await response.json()).choices[0].message;
}

async function work(page) {
  for (let turn = 1; turn <= MAX_TURNS; turn++) {
    const reply = await ask([
      { role: "system", content: "You operate a web page. Open the delivery options, and say so once they are open." },
      { role: "user", content: await prune(page) },
    ]);
    const [call] = reply.tool_calls ?? [];
    if (!call) return reply.content;
    const { index } = JSON.parse(call.function.arguments);
    console.log(`${turn}. click [${index}]`);
    await page.locator("button").nth(index).click();
  }
  return `Gave up after ${MAX_TURNS} turns.`;
}

const browser = await chromium.launch({ executablePath: CHROMIUM, args: [`--remote-debugging-port=${CDP_PORT}`] });
try {
  const page = await browser.newPage();
  await page.setContent(SHOP);
  console.log(await work(page));
} finally {
  await browser.close();
}
