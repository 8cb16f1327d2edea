import { openai } from "@ai-sdk/openai";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const stock = tool({ inputSchema: z.object({ item: z.string() }), execute: () => "17 in stock" });
const prompt = "How many kettles are in stock?";
console.log(await streamText({ model: openai("gpt-5"), tools: { stock }, stopWhen: stepCountIs(4), prompt }).text);
