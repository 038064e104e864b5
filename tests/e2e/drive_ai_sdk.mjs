// Runs one turn of an agent of Vercel's AI SDK, and prints what the buyer got, all else that it gave, and what ran.
import { createRequire } from "node:module";
import { guardMiddleware } from "../../clients/typescript/dist/ai.js";
import { Guard } from "../../clients/typescript/dist/guard.js";

const installed = (name) => import(createRequire(`${process.cwd()}/`).resolve(name));
const { generateText, streamText, stepCountIs, wrapLanguageModel, jsonSchema } = await installed("ai");
const { createOpenAICompatible } = await installed("@ai-sdk/openai-compatible");
const { settings, modelUrl, stream, order, tools, priceList } = JSON.parse(process.argv[2]);
const ran = [];
const execute = (input) => ran.push(input) && { ...order, ...input };
const tool = { inputSchema: jsonSchema({ type: "object", properties: {} }), execute };
const call = {
  model: wrapLanguageModel({
    model: createOpenAICompatible({ name: "scripted", baseURL: modelUrl })("scripted"),
    middleware: guardMiddleware(new Guard(settings), { records: ["get_order"], uncheckedTools: ["log"], priceList }),
  }),
  prompt: "How much is it?",
  tools: Object.fromEntries(tools.map((name) => [name, tool])),
  stopWhen: stepCountIs(3),
  maxRetries: 0,
  providerOptions: { claimsRegister: { recipient: "ann" } },
};
const result = stream ? streamText({ ...call, includeRawChunks: true }) : await generateText(call);
const parts = [];
for await (const part of result.fullStream ?? []) parts.push(part);
const steps = await result.steps;
const pieces = stream ? parts.filter((part) => part.type === "text-delta") : steps;
console.log(JSON.stringify([pieces.map((each) => each.text), JSON.stringify([parts, steps]), ran]));
