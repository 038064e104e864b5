// The guard as middleware for a model of Vercel's AI SDK.

import type { LanguageModelMiddleware } from "ai";
import { type Draft, type Guard, type Options, type PriceListQuery, Reply } from "./guard.js";

type WrapStream = NonNullable<LanguageModelMiddleware["wrapStream"]>;
type Call = Parameters<WrapStream>[0];
type Prompt = Call["params"]["prompt"];
type Part = Awaited<ReturnType<WrapStream>>["stream"] extends ReadableStream<infer Each> ? Each : never;
type Generated = Awaited<ReturnType<Call["doGenerate"]>>;
type Content = Generated["content"][number];
type ToolCallPart = Extract<Content, { type: "tool-call" }>;

export interface MiddlewareOptions extends Options {
  /** Adds today's price list to each prompt. */
  priceList?: boolean | PriceListQuery;
}

interface ModelDraft extends Draft {
  content: Content[];
}

// It takes the place of the provider's own metadata, whose `itemId` would bring the refused text back into a prompt.
const REPLACED = { claimsRegister: { replaced: true } };

/** One that the provider has run is no longer to be made. */
const isACall = (part: Content | Part): part is ToolCallPart => part.type === "tool-call" && !part.providerExecuted;
const callsOf = (reply: Reply): ToolCallPart[] => (reply.draft as ModelDraft | null)?.content.filter(isACall) ?? [];

function refuseAudio(part: Content | Part): void {
  if (part.type === "file" && part.mediaType.startsWith("audio")) {
    throw new TypeError(
      "A model's audio cannot be checked. Have it write text, and speak what the guard lets through.",
    );
  }
}

function draftOf({ content, structuredOutputText }: Pick<Generated, "content" | "structuredOutputText">): ModelDraft {
  content.forEach(refuseAudio);
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const calls = content.filter(isACall).map(({ toolName, input }) => ({ name: toolName, input }));
  // A provider may give the JSON beside other text, and the buyer may get either.
  const json = structuredOutputText && !text.includes(structuredOutputText) ? structuredOutputText : "";
  return { text: [text, json].filter(Boolean).join("\n\n"), calls, content };
}

function finishReasonOf(reply: Reply): Generated["finishReason"] {
  return { unified: callsOf(reply).length ? "tool-calls" : "stop", raw: undefined };
}

/** A provider takes no reasoning without the text that it led to. */
function withoutOrphanedReasoning(prompt: Prompt): Prompt {
  return prompt.map((message) => {
    if (message.role !== "assistant" || !message.content.some((part) => part.providerOptions?.claimsRegister)) {
      return message;
    }
    const hasACall = message.content.some((part) => part.type === "tool-call");
    return { ...message, content: message.content.filter((part) => hasACall || part.type !== "reasoning") };
  });
}

function refuseHostedServers({ tools = [] }: Call["params"], unchecked: string[]): void {
  for (const tool of tools) {
    if (tool.type === "provider" && /\.mcp/.test(tool.id) && !unchecked.includes(tool.name)) {
      throw new TypeError(
        `The model's provider calls the tools of ${tool.name} itself, before they can be checked. Connect to that ` +
          "MCP server from your own process, or name it in `uncheckedTools` if no buyer gets what it is sent.",
      );
    }
  }
}

/**
 * The model's text and tool calls reach the SDK only once they are allowed.
 * `providerOptions.claimsRegister` adds options for one call.
 */
export function guardMiddleware(guard: Guard, options: MiddlewareOptions = {}): LanguageModelMiddleware {
  const optionsOf = (params: Call["params"]): MiddlewareOptions => ({
    ...options,
    ...params.providerOptions?.claimsRegister,
  });

  function replyTo({ model, params }: Call): Reply {
    const { priceList, ...given } = optionsOf(params);
    const providers = Object.values(params.providerOptions ?? {});
    const isInAConversation = providers.some(
      (own) => own.conversation && own !== params.providerOptions?.claimsRegister,
    );
    async function redraft(text: string): Promise<Draft> {
      // A provider's conversation has the question already.
      const before = params.prompt.filter((message) => !isInAConversation || message.role === "system");
      const prompt: Prompt = [...before, { role: "user", content: [{ type: "text", text }] }];
      return draftOf(await model.doGenerate({ ...params, prompt }));
    }
    async function revise(instruction: string): Promise<string> {
      const { text, calls } = await redraft(instruction);
      // What comes with a tool call is no answer.
      return calls.length ? "" : text;
    }
    const partialContext = isInAConversation || providers.some((own) => own.previousResponseId);
    return new Reply(guard, { context: params.prompt, partialContext, revise, redraft, ...given });
  }

  return {
    async transformParams({ params }) {
      if (guard.settings.shadow) return params;
      const { priceList, customer, uncheckedTools = [] } = optionsOf(params);
      refuseHostedServers(params, uncheckedTools);
      const prompt = withoutOrphanedReasoning(params.prompt);
      if (priceList) {
        const content = await guard.priceList({ customer, ...(priceList === true ? {} : priceList) });
        // Some providers take system messages only at the start.
        const first = prompt.findIndex((message) => message.role !== "system");
        prompt.splice(first < 0 ? prompt.length : first, 0, { role: "system", content });
      }
      return { ...params, prompt };
    },

    async wrapGenerate(call) {
      const [reply, result] = [replyTo(call), await call.doGenerate()];
      const draft = draftOf(result);
      let text = "";
      for await (const block of reply.finish(draft.text, draft)) text += block;
      if (text === draft.text && reply.draft === draft) return result;
      const kept = (reply.draft as ModelDraft | null)?.content ?? [];
      const content: Content[] = [
        ...kept.filter((part) => part.type !== "text" && !isACall(part)),
        ...(text ? [{ type: "text" as const, text, providerMetadata: REPLACED }] : []),
        ...callsOf(reply),
      ];
      // The provider's own body and metadata hold the refused text too.
      const { usage, warnings, request, response } = result;
      const finishReason = finishReasonOf(reply);
      return { content, finishReason, usage, warnings, request, response: { ...response, body: undefined } };
    },

    async wrapStream(call) {
      const [reply, result] = [replyTo(call), await call.doStream()];
      const reader = result.stream.getReader();
      const parts = guarded(reader, reply);
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          const { done, value } = await parts.next();
          if (done) controller.close();
          else controller.enqueue(value);
        },
        async cancel(reason) {
          await Promise.allSettled([reader.cancel(reason), parts.return(undefined)]);
        },
      });
      return { ...result, stream };
    },
  };
}

/** A provider may cut one sentence into several text parts, so they are checked and passed on as one. */
async function* guarded(reader: ReadableStreamDefaultReader<Part>, reply: Reply): AsyncGenerator<Part> {
  let [id, whole] = ["", ""];
  // The provider's metadata goes on only with the text that it is of.
  let ending: Partial<Extract<Part, { type: "text-end" }>> | undefined;
  let finish: Extract<Part, { type: "finish" }> | undefined;
  const callParts: Part[] = [];
  async function* deltas(blocks: AsyncIterable<string>, firstId: string): AsyncGenerator<Part> {
    for await (const delta of blocks) {
      if (!id) yield { type: "text-start", id: firstId };
      id ||= firstId;
      yield { type: "text-delta", id, delta };
    }
  }
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const part = read.value;
      refuseAudio(part);
      if (part.type === "text-start" || part.type === "text-end") {
        if (!ending || ending.id === part.id) ending = { ...ending, ...part, type: "text-end" };
      } else if (part.type === "text-delta") {
        whole += part.delta;
        yield* deltas(reply.feed(part.delta), part.id);
      } else if (part.type === "finish") finish = part;
      else if (part.type.startsWith("tool-")) callParts.push(part);
      else if (part.type !== "raw") yield part;
    }
    const draft = { ...draftOf({ content: callParts.filter(isACall) }), text: whole };
    yield* deltas(reply.finish("", draft), ending?.id ?? "0");
    const isAsWritten = reply.result.text === whole;
    if (id) yield { ...(isAsWritten ? ending : { providerMetadata: REPLACED }), type: "text-end", id };
    yield* reply.draft === draft ? callParts : callsOf(reply);
    if (finish && isAsWritten && reply.draft === draft) yield finish;
    else if (finish) yield { type: "finish", usage: finish.usage, finishReason: finishReasonOf(reply) };
  } finally {
    await reply.close();
  }
}
