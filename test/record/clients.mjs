// Run by clients.test.ts under `turnscope record`. Each real SDK asks a question, then streams the answer to a tool
// result, and prints it. Only the one that reads no variable is told where the proxy is.
const QUESTION = "Weather in Oslo?";
const schema = { type: "object", properties: { city: { type: "string" } } };
const tool = { name: "weather", description: "The weather in a city." };
const model = process.env.MODEL;

async function joined(stream, textOf) {
  let text = "";
  for await (const chunk of stream) text += textOf(chunk) ?? "";
  return text;
}

async function chat(client) {
  const request = { model, tools: [{ type: "function", function: { ...tool, parameters: schema } }] };
  const messages = [{ role: "user", content: QUESTION }];
  const { tool_calls } = (await client.chat.completions.create({ ...request, messages })).choices[0].message;
  messages.push({ role: "assistant", tool_calls }, { role: "tool", tool_call_id: tool_calls[0].id, content: "rain" });
  const stream = await client.chat.completions.create({ ...request, messages, stream: true });
  return joined(stream, (chunk) => chunk.choices[0]?.delta.content);
}

const geminiTools = [{ functionDeclarations: [{ ...tool, parametersJsonSchema: schema }] }];
const geminiStart = [{ role: "user", parts: [{ text: QUESTION }] }];

function geminiHistory({ candidates: [{ content }] }) {
  const { id, name } = content.parts.find((part) => part.functionCall).functionCall;
  return [
    ...geminiStart,
    content,
    { role: "user", parts: [{ functionResponse: { id, name, response: { output: "rain" } } }] },
  ];
}

const clients = {
  groq: async () => chat(new (await import("groq-sdk")).default()),

  openai: async () => chat(new (await import("openai")).default()),

  async genai() {
    const { models } = new (await import("@google/genai")).GoogleGenAI({});
    const request = { model, config: { tools: geminiTools } };
    const first = await models.generateContent({ ...request, contents: geminiStart });
    return joined(await models.generateContentStream({ ...request, contents: geminiHistory(first) }), (c) => c.text);
  },

  async generativeAi() {
    const { GoogleGenerativeAI } = await import("@google/generative-ai");
    const baseUrl = process.env.GOOGLE_GEMINI_BASE_URL;
    const client = new GoogleGenerativeAI(process.env.GEMINI_API_KEY).getGenerativeModel(
      { model, tools: geminiTools },
      { baseUrl },
    );
    const { response } = await client.generateContent({ contents: geminiStart });
    const { stream } = await client.generateContentStream({ contents: geminiHistory(response) });
    return joined(stream, (chunk) => chunk.text());
  },

  async responses() {
    const { responses } = new (await import("openai")).default();
    const request = { model, instructions: "Be brief.", tools: [{ type: "function", ...tool, parameters: schema }] };
    const { id, output } = await responses.create({ ...request, input: QUESTION });
    const input = [{ type: "function_call_output", call_id: output[0].call_id, output: "rain" }];
    const stream = await responses.create({ ...request, previous_response_id: id, input, stream: true });
    return joined(stream, (event) => event.delta);
  },

  async anthropic() {
    const client = new (await import("@anthropic-ai/sdk")).default();
    const request = { model, max_tokens: 100, tools: [{ ...tool, input_schema: schema }] };
    const messages = [{ role: "user", content: QUESTION }];
    const { content } = await client.messages.create({ ...request, messages });
    const result = { type: "tool_result", tool_use_id: content[0].id, content: "rain" };
    messages.push({ role: "assistant", content }, { role: "user", content: [result] });
    return client.messages.stream({ ...request, messages }).finalText();
  },
};

console.log(await clients[process.argv[2]]());
