// Streams a refused draft that has a provider's item ids, and prints the prompt of the turn after it.
import { createRequire } from "node:module";
import { guardMiddleware } from "../../clients/typescript/dist/ai.js";
import { Guard } from "../../clients/typescript/dist/guard.js";

const installed = (name) => import(createRequire(`${process.cwd()}/`).resolve(name));
const { generateText, streamText, wrapLanguageModel } = await installed("ai");
const { settings, draft, mended } = JSON.parse(process.argv[2]);
const itemId = (id) => ({ providerMetadata: { openai: { itemId: id } } });
const end = { finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
const parts = [
  { type: "reasoning-start", id: "r", ...itemId("rs_draft") },
  { type: "reasoning-end", id: "r" },
  { type: "text-start", id: "t", ...itemId("msg_draft") },
  ...[...draft].map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
  { type: "finish", ...end },
];
let prompt;
const scripted = {
  specificationVersion: "v4",
  provider: "scripted",
  modelId: "scripted",
  doStream: async () => ({ stream: ReadableStream.from(parts) }),
  async doGenerate(call) {
    ({ prompt } = call);
    return { content: [{ type: "text", text: mended }], ...end };
  },
};
const model = wrapLanguageModel({ model: scripted, middleware: guardMiddleware(new Guard(settings)) });
const question = { role: "user", content: "How much is Pro?" };
const { messages } = await streamText({ model, messages: [question] }).response;
await generateText({ model, messages: [question, ...messages, question] });
console.log(JSON.stringify(prompt));
