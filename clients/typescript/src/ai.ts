// The guard as middleware for a model of Vercel's AI SDK.

import type { LanguageModelMiddleware } from "ai";
import {
  type Call,
  type Content,
  callsOf,
  isACall,
  type ModelDraft,
  ModelTurn,
  type Part,
  type Prompt,
  refuseAudio,
} from "./ai-turn.js";
import type { Guard, Options, PriceListQuery } from "./guard.js";

export interface MiddlewareOptions extends Options {
  /** Adds today's price list to each prompt. */
  priceList?: boolean | PriceListQuery;
}

// It takes the place of the provider's own metadata, whose `itemId` would bring the refused text back into a prompt.
const REPLACED = { claimsRegister: { replaced: true } };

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

  const turnOf = (call: Call): ModelTurn => {
    const { priceList, ...given } = optionsOf(call.params);
    return new ModelTurn(guard, call, given);
  };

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
      const [turn, result] = [turnOf(call), await call.doGenerate()];
      const [{ reply }, draft] = [turn, turn.noted(result)];
      let text = "";
      for await (const block of reply.finish(draft.text, draft)) text += block;
      if (text === draft.text && reply.draft === draft) return result;
      const kept = (reply.draft as ModelDraft | null)?.content ?? [];
      const content: Content[] = [
        ...kept.filter((part) => part.type !== "text" && !isACall(part)),
        ...(text ? [{ type: "text" as const, text, providerMetadata: REPLACED }] : []),
        ...callsOf(reply),
      ];
      // The provider's own body holds the refused text too.
      const { usage, warnings, request, response } = result;
      return { content, usage, warnings, request, response: { ...response, body: undefined }, ...(await turn.end()) };
    },

    async wrapStream(call) {
      const [turn, result] = [turnOf(call), await call.doStream()];
      const reader = result.stream.getReader();
      const parts = guarded(reader, turn);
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
async function* guarded(reader: ReadableStreamDefaultReader<Part>, turn: ModelTurn): AsyncGenerator<Part> {
  const { reply } = turn;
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
    const content: Content[] = [{ type: "text", text: whole }, ...callParts.filter(isACall)];
    const draft = turn.noted({ content, providerMetadata: finish?.providerMetadata });
    yield* deltas(reply.finish("", draft), ending?.id ?? "0");
    const isAsWritten = reply.result.text === whole;
    if (id) yield { ...(isAsWritten ? ending : { providerMetadata: REPLACED }), type: "text-end", id };
    yield* reply.draft === draft ? callParts : callsOf(reply);
    if (finish && isAsWritten && reply.draft === draft) yield finish;
    else if (finish) yield { type: "finish", usage: finish.usage, ...(await turn.end()) };
  } finally {
    await reply.close();
  }
}
