// One call of a model of Vercel's AI SDK, with its second tries.

import type { LanguageModelMiddleware } from "ai";
import { type Draft, type Guard, type Options, Reply } from "./guard.js";

type WrapStream = NonNullable<LanguageModelMiddleware["wrapStream"]>;
export type Call = Parameters<WrapStream>[0];
export type Prompt = Call["params"]["prompt"];
export type Part = Awaited<ReturnType<WrapStream>>["stream"] extends ReadableStream<infer Each> ? Each : never;
type Generated = Awaited<ReturnType<Call["doGenerate"]>>;
export type Content = Generated["content"][number];
type ToolCallPart = Extract<Content, { type: "tool-call" }>;
type Answered = Pick<Generated, "content" | "structuredOutputText" | "providerMetadata">;
type ProviderOptions = NonNullable<Call["params"]["providerOptions"]>;

export interface ModelDraft extends Draft, Answered {}

/** One that the provider has run is no longer to be made. */
export const isACall = (part: Content | Part): part is ToolCallPart =>
  part.type === "tool-call" && !part.providerExecuted;
export const callsOf = (reply: Reply): ToolCallPart[] =>
  (reply.draft as ModelDraft | null)?.content.filter(isACall) ?? [];

export function refuseAudio(part: Content | Part): void {
  if (part.type === "file" && part.mediaType.startsWith("audio")) {
    throw new TypeError(
      "A model's audio cannot be checked. Have it write text, and speak what the guard lets through.",
    );
  }
}

function draftOf({ content, structuredOutputText, providerMetadata }: Answered): ModelDraft {
  content.forEach(refuseAudio);
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const calls = content.filter(isACall).map(({ toolName, input }) => ({ name: toolName, input }));
  // A provider may give the JSON beside other text, and the buyer may get either.
  const json = structuredOutputText && !text.includes(structuredOutputText) ? structuredOutputText : "";
  return { text: [text, json].filter(Boolean).join("\n\n"), calls, content, providerMetadata };
}

export class ModelTurn {
  readonly reply: Reply;
  readonly #call: Call;
  /** The provider whose options have a `conversation` that it keeps. */
  readonly #keeper: string | undefined;
  #last = draftOf({ content: [] });

  constructor(guard: Guard, call: Call, options: Options) {
    const { claimsRegister, ...providers } = call.params.providerOptions ?? {};
    [this.#call, this.#keeper] = [call, Object.keys(providers).find((name) => providers[name]?.conversation)];
    this.reply = new Reply(guard, {
      context: call.params.prompt,
      partialContext: Object.values(providers).some((own) => own.conversation || own.previousResponseId),
      revise: (instruction) => this.#revise(instruction),
      redraft: (instruction) => this.#redraft(instruction),
      ...options,
    });
  }

  noted(answered: Answered): ModelDraft {
    this.#last = draftOf(answered);
    return this.#last;
  }

  /** What ends a reply that is not as the model wrote it. Of its metadata only the id is kept, to go on from. */
  async end(): Promise<Pick<Generated, "finishReason" | "providerMetadata">> {
    const makesCalls = callsOf(this.reply).length > 0;
    if (!makesCalls && this.#last.calls.length) await this.#closeCalls();
    const { providerMetadata: all = {}, calls } = makesCalls ? (this.reply.draft as ModelDraft) : this.#last;
    const withIds = Object.entries(all).filter(([, own]) => own.responseId && (makesCalls || !calls.length));
    const providerMetadata = Object.fromEntries(withIds.map(([name, { responseId }]) => [name, { responseId }]));
    return { finishReason: { unified: makesCalls ? "tool-calls" : "stop", raw: undefined }, providerMetadata };
  }

  /** A provider that keeps the conversation takes no more until each call in it has a result. */
  #unmadeCalls(): Prompt {
    const output = { type: "text" as const, value: "This call was not made." };
    const calls = this.#last.content.filter(isACall);
    const content = calls.map(({ toolCallId, toolName }) => ({
      type: "tool-result" as const,
      toolCallId,
      toolName,
      output,
    }));
    const system = this.#call.params.prompt.filter((message) => message.role === "system");
    return content.length ? [...system, { role: "tool", content }] : system;
  }

  #optionsWith(provider: string, changes: ProviderOptions[string]): ProviderOptions {
    const all = this.#call.params.providerOptions ?? {};
    return { ...all, [provider]: { ...all[provider], ...changes } };
  }

  async #send(changes: Partial<Call["params"]>): Promise<ModelDraft> {
    return this.noted(await this.#call.model.doGenerate({ ...this.#call.params, ...changes }));
  }

  async #closeCalls(): Promise<void> {
    const [provider, own] = Object.entries(this.#last.providerMetadata ?? {}).find(([, own]) => own.responseId) ?? [];
    if (!this.#keeper && !provider) return;
    const chained = !this.#keeper &&
      provider && { providerOptions: this.#optionsWith(provider, { previousResponseId: own?.responseId }) };
    await this.#send({ prompt: this.#unmadeCalls(), toolChoice: { type: "none" }, ...chained }).catch((error) =>
      console.warn(`the provider was not told that its calls were not made: ${error}`),
    );
  }

  #redraft(text: string, isOutside = false): Promise<ModelDraft> {
    // A provider's conversation has the question already.
    const before = this.#keeper && !isOutside ? this.#unmadeCalls() : this.#call.params.prompt;
    const outside = this.#keeper &&
      isOutside && { providerOptions: this.#optionsWith(this.#keeper, { conversation: undefined }) };
    return this.#send({ prompt: [...before, { role: "user", content: [{ type: "text", text }] }], ...outside });
  }

  async #revise(instruction: string): Promise<string> {
    // A provider's conversation takes nothing more until its allowed calls have run.
    const { text, calls } = await this.#redraft(instruction, callsOf(this.reply).length > 0);
    // What comes with a tool call is no answer.
    return calls.length ? "" : text;
  }
}
