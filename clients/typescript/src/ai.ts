// The guard as middleware for a model of Vercel's AI SDK.

import type { LanguageModelMiddleware } from "ai";
import { type Guard, type Options, Reply, type Turn } from "./guard.js";

type WrapStream = NonNullable<LanguageModelMiddleware["wrapStream"]>;
type Call = Parameters<WrapStream>[0];
type Prompt = Call["params"]["prompt"];
type Part = Awaited<ReturnType<WrapStream>>["stream"] extends ReadableStream<infer Each> ? Each : never;

export interface MiddlewareOptions extends Options {
  /** The tools whose results are the buyer's records. */
  records?: string[];
}

function textOf(parts: readonly { type: string; text?: unknown }[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** The turns of a model's prompt. */
export function contextOf(prompt: Prompt, records: string[] = []): Turn[] {
  return prompt.flatMap((message): Turn[] => {
    if (message.role === "system") return [{ role: "tool", text: message.content }];
    const results = message.content.flatMap((part): Turn[] => {
      if (part.type !== "tool-result" || !("value" in part.output)) return [];
      const { output } = part;
      const role = records.includes(part.toolName) && !output.type.startsWith("error") ? "record" : "tool";
      if (output.type === "content") return [{ role, text: textOf(output.value) }];
      return [{ role, text: typeof output.value === "string" ? output.value : JSON.stringify(output.value) }];
    });
    return [...results, { role: message.role === "user" ? "buyer" : "agent", text: textOf(message.content) }];
  });
}

/** The model's text reaches the SDK only through the guard. `providerOptions.claimsRegister` adds options for one call. */
export function guardMiddleware(guard: Guard, options: MiddlewareOptions = {}): LanguageModelMiddleware {
  function replyTo({ model, params }: Call): Reply {
    const { records, ...given }: MiddlewareOptions = { ...options, ...params.providerOptions?.claimsRegister };
    async function revise(text: string): Promise<string> {
      const prompt: Prompt = [...params.prompt, { role: "user", content: [{ type: "text", text }] }];
      const { content } = await model.doGenerate({ ...params, prompt });
      // What comes with a tool call is no answer.
      return content.some((part) => part.type === "tool-call") ? "" : textOf(content);
    }
    return new Reply(guard, { context: contextOf(params.prompt, records), revise, ...given });
  }

  return {
    async wrapGenerate(call) {
      const [reply, result] = [replyTo(call), await call.doGenerate()];
      const draft = textOf(result.content);
      let text = "";
      for await (const block of reply.finish(draft)) text += block;
      if (text === draft) return result;
      // The provider's own body and metadata hold the refused text too.
      const { finishReason, usage, warnings, request, response } = result;
      const others = result.content.filter((part) => part.type !== "text");
      const content = [...others, { type: "text" as const, text }];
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
  let id: string | undefined;
  let ending: Part | undefined;
  let finish: Part | undefined;
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const part = read.value;
      if (part.type === "text-start" || part.type === "text-delta") {
        if (id === undefined) yield part.type === "text-start" ? part : { type: "text-start", id: part.id };
        id ??= part.id;
        for await (const delta of reply.feed(part.type === "text-delta" ? part.delta : "")) {
          yield { type: "text-delta", id, delta };
        }
      } else if (part.type === "text-end") ending ??= part;
      else if (part.type === "finish") finish = part;
      else if (part.type !== "raw") yield part;
    }
    if (id !== undefined) {
      for await (const delta of reply.finish()) yield { type: "text-delta", id, delta };
      yield { ...(reply.result.sent ? ending : {}), type: "text-end", id };
    }
    if (finish) yield finish;
  } finally {
    await reply.close();
  }
}
