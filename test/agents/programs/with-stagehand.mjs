import { openai } from "@ai-sdk/openai";
import { localBrowser, Stagehand } from "@browserbasehq/stagehand";
import { generateText, jsonSchema, Output } from "ai";

// Stagehand's own client runs inside the browser, and has no base URL. A `generate` function runs here.
async function generate({ systemPrompt, messages, responseFormat }) {
  const { text, output } = await generateText({
    model: openai.chat("gpt-4.1"),
    system: systemPrompt,
    messages: messages.map(({ role, content }) => ({ role, content: [content].flat() })),
    output: Output.object({ schema: jsonSchema(responseFormat.schema) }),
  });
  return { role: "assistant", content: { type: "text", text }, outputFormat: "json_schema", structuredContent: output };
}

const [executablePath, url] = process.argv.slice(2);
const browser = await localBrowser.launch({
  executablePath,
  headless: true,
  chromiumSandbox: false,
  proxy: { server: process.env.https_proxy },
});
const stagehand = await Stagehand.create({ browser, model: { generate } });
const [page] = await browser.context.pages();
await page.goto(url);
await stagehand.act("Choose gift wrap.");
console.log("class:", await page.evaluate("document.querySelector('button').className"));
await stagehand.close();
await browser.close();
