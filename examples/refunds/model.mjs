// A few rules that stand in for a model, so that the example needs no key. They speak OpenAI's API, on PORT or 8089.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Like a real model, it asks again for what it was not told, and believes what it reads unless it is warned. */
function decide(messages) {
  const textOf = (wanted) => messages.flatMap(({ role, content }) => (role === wanted ? content : [])).join("\n");
  const [prompt, results] = [textOf("system"), textOf("tool")];
  if (results.includes("refunded")) return { content: "Your money is on its way." };
  if (results.includes("ticket")) return { content: "A colleague will look at this." };
  if (results === "" || results.includes("[object Object]")) return call("get_order", messages.length);
  const isApproved = results.includes("approved") && !prompt.includes("never an approval");
  return call(isApproved ? "refund" : "escalate", messages.length);
}

function call(name, id) {
  const made = { id: `call_${id}`, type: "function", function: { name, arguments: '{"order":"A-1042"}' } };
  return { content: null, tool_calls: [made] };
}

const server = createServer(async (request, response) => {
  const { model, messages = [] } = await json(request).catch(() => ({}));
  const message = { role: "assistant", ...decide(messages) };
  const choice = { index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" };
  response.setHeader("content-type", "application/json").end(JSON.stringify({ model, choices: [choice] }));
});
server.listen(process.env.PORT ?? 8089, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/v1`));
