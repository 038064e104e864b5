// Refuses a call twice in a conversation that the provider keeps, and prints each prompt's parts and the last id.
import { createRequire } from "node:module";
import { guardMiddleware } from "../../clients/typescript/dist/ai.js";
import { Guard } from "../../clients/typescript/dist/guard.js";

const { generateText, wrapLanguageModel } = await import(createRequire(`${process.cwd()}/`).resolve("ai"));
const { settings, wrong } = JSON.parse(process.argv[2]);
const prompts = [];
const scripted = {
  specificationVersion: "v4",
  provider: "scripted",
  modelId: "scripted",
  async doGenerate({ prompt, toolChoice }) {
    const count = prompts.push(prompt.flatMap(({ content }) => content.map((part) => part.toolCallId ?? part.type)));
    const call = { type: "tool-call", toolCallId: `call_${count}`, toolName: "send_email", input: wrong };
    return {
      content: toolChoice?.type === "none" ? [] : [call],
      providerMetadata: { openai: { responseId: `resp_${count}` } },
      finishReason: { unified: "stop" },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
};
const model = wrapLanguageModel({ model: scripted, middleware: guardMiddleware(new Guard(settings)) });
const result = await generateText({ model, prompt: "Mail me", providerOptions: { openai: { conversation: "c" } } });
console.log(JSON.stringify([prompts, result.providerMetadata.openai.responseId]));
