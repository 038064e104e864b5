// One reply on its way to a buyer: its text, a block at a time, and the tools that it calls.

import { type Client, pause } from "./client.js";
import { encoded, withinLimits } from "./conversation.js";
import type { Answer, Draft, Options, Result, ToolCall, ToolCheck } from "./types.js";

const HOLDING_LINE = "I can't confirm that at the moment. Please ask me again shortly.";
const LONGEST_POLL_SECONDS = 30;
// Where a block may end. The word after a full stop shows that it is not the one in `Rs. 500` or `excl. VAT`.
const BLOCK_END = [
  /\n[ \t\r]*\n\s*(?=\S)/u, // a paragraph
  /\n(?=[ \t]*(?:[-*+•] |\d+[.)] |[|#]))/u, // a list item, a table row or a heading
  /(?<!(?<![\p{L}\d])\p{L})(?<!\n\d)[.!?]["')*_]*\s+(?=[A-Z][a-z'’ ])/u, // a sentence
  /[。！？](?=\S)/u,
]
  .map((each) => each.source)
  .join("|");

const textOf = ({ input }: ToolCall): string => (typeof input === "string" ? input : encoded(input ?? {}));

function reasonsOf(answer: Answer | null): string {
  return answer?.refusals.map(({ detail }) => `- ${detail}`).join("\n") || "- The register gave no answer.";
}

function refusalOf(call: ToolCall, answer: Answer | null): string {
  return [
    `Your call of ${call.name} was checked against the register of prices, and was not made:\n${textOf(call)}`,
    reasonsOf(answer),
    "Call it again with this put right, or answer without it. Do not mention this.",
  ].join("\n\n");
}

/** Give it text with `feed`, end it with `finish`, and send what they yield. */
export class Reply {
  readonly #guard: Client;
  readonly #options: Options;
  readonly #request: { action: { id?: unknown } };
  readonly #uncheckedTools: string[];
  /** The model's text that has gone out. */
  #released = "";
  #held = "";
  #holdsTheRest = false;
  #unreported: Answer | null = null;
  /** Of the draft's calls, once all are allowed. */
  #callAnswers: Answer[] | null = null;
  readonly result: Result = { sent: false, answer: null, text: "" };
  /** After `finish`, the one whose calls may be made. */
  draft: Draft | null = null;

  constructor(guard: Client, options: Options = {}) {
    const { context = [], partialContext, records = [], uncheckedTools = [], ...others } = options;
    const { revise, redraft, waitMs = 0, claims, otherFigures, infer, separator = "\n\n", ...action } = others;
    const { kept, isCut } = withinLimits(context, records.length > 0);
    const request = {
      action: { description: "Send a message", id: crypto.randomUUID(), ...action },
      messages: kept.length ? kept : undefined,
      partial_context: partialContext || isCut || undefined,
      records: records.length ? records : undefined,
      other_figures: otherFigures,
      claims,
      infer,
    };
    [this.#guard, this.#options, this.#request] = [guard, { revise, redraft, waitMs, separator }, request];
    this.#uncheckedTools = [...records, ...uncheckedTools];
  }

  async *feed(text: string): AsyncGenerator<string> {
    if (this.#guard.settings.shadow) {
      this.#released += text;
      return yield* this.#give(text);
    }
    const ends = new RegExp(BLOCK_END, "gu");
    // Each check holds all the text so far, so blocks grow with it. That keeps the total in line with its length.
    ends.lastIndex = Math.max(Math.floor(this.#released.length / 4), this.#held.length - 200);
    this.#held += text;
    const last = this.#holdsTheRest ? undefined : [...this.#held.matchAll(ends)].at(-1);
    const block = this.#held.slice(0, last ? last.index + last[0].length : 0);
    // JSON is of no use in part, and a model that is held to a schema cannot write only the rest of it.
    if (!block.trim() || /^\s*[{[]/.test(this.#released + block)) return;
    const answer = await this.#check(block);
    if (answer?.allowed) yield* this.#release(block.length);
    // Where the register asks a model, a stream gets one check for its start and one for the rest.
    const costACall = Boolean(
      answer?.reader_model || answer?.not_evaluated?.some((gap) => gap.code === "reader_failed"),
    );
    // After a refusal, what follows may still name the product, so the whole reply gets a check of its own.
    this.#holdsTheRest = !answer?.allowed || costACall;
  }

  /** `text` is what has not been fed. The calls of `draft` are checked too. */
  async *finish(text = "", draft: Draft | null = null): AsyncGenerator<string> {
    this.draft = draft;
    if (this.#guard.settings.shadow) {
      yield* this.feed(text);
      await this.#firstRefusedCall();
      this.result.sent = true;
    } else if ((this.#held + text).trim() || draft) {
      this.#held += text;
      yield* this.#mendUntilAllowed();
    }
    await this.close();
  }

  /** For a call by itself, with no second try. */
  async checkCall(call: ToolCall): Promise<ToolCheck> {
    this.draft = { text: "", calls: [call] };
    const allowed = !(await this.#firstRefusedCall());
    await this.close();
    return { allowed, refusal: allowed ? "" : refusalOf(call, this.result.answer), answer: this.result.answer };
  }

  /** Reports what went out. `finish` does too, so it is needed only for a stream that breaks off. */
  async close(): Promise<void> {
    if (this.#guard.settings.shadow && this.#released.trim() && !this.#holdsTheRest) {
      this.#holdsTheRest = true;
      this.#unreported = await this.#check("");
    }
    // The last allowed check holds all that went out, so a reply counts as one message.
    const answer = this.#unreported;
    this.#unreported = null;
    if (answer) await this.#guard.report(answer, true);
    await this.#reportCalls(true);
  }

  async *#mendUntilAllowed(): AsyncGenerator<string> {
    const { waitMs = 0, separator = "" } = this.#options;
    let [revisions, hasWaited] = [this.#guard.settings.revisions, false];
    const deadline = Date.now() + waitMs;
    while (true) {
      const call = await this.#firstRefusedCall();
      if (!call && (await this.#isTheTextAllowed())) {
        this.result.sent = true;
        if (hasWaited && this.#held) yield* this.#give(separator);
        return yield* this.#release(this.#held.length);
      }
      const { answer } = this.result;
      if (answer?.next === "revise" && revisions-- > 0) {
        if (await (call ? this.#redrafted(call, answer) : this.#revised(answer))) continue;
      }
      if (answer?.next !== "escalate" || !hasWaited) yield* this.#hold(answer);
      if (answer?.next !== "escalate" || !(await this.#isConfirmed(answer, deadline))) {
        if (call) this.draft = null;
        return await this.#giveUp(answer);
      }
      hasWaited = true;
      // Their answers are as old as the wait.
      await this.#reportCalls(false);
    }
  }

  async #isTheTextAllowed(): Promise<boolean> {
    const needsNoCheck = !this.#held.trim();
    return Boolean(needsNoCheck || (await this.#check(this.#held))?.allowed);
  }

  /** One refusal stops them all, since they may belong together. */
  async #firstRefusedCall(): Promise<ToolCall | null> {
    if (this.#callAnswers) return null;
    const answers: Answer[] = [];
    this.#callAnswers = answers;
    for (const call of this.draft?.calls ?? []) {
      const [tool, message, { id }] = [call.name, textOf(call), this.#request.action];
      if (this.#uncheckedTools.includes(tool) || ["", "{}"].includes(message.trim())) continue;
      const answer = await this.#ask({ description: `Call ${tool}`, tool, message, id: id && `${id} ${tool}` });
      if (!answer?.allowed && !this.#guard.settings.shadow) {
        await this.#reportCalls(false);
        return call;
      }
      if (answer) answers.push(answer);
    }
    return null;
  }

  async #reportCalls(sent: boolean): Promise<void> {
    const answers = this.#callAnswers ?? [];
    this.#callAnswers = null;
    for (const answer of answers) await this.#guard.report(answer, sent);
  }

  async #giveUp(answer: Answer | null): Promise<void> {
    if (answer && this.result.text && !this.draft?.calls.length)
      await this.#guard.report(answer, false, { held: true });
  }

  #check(block: string): Promise<Answer | null> {
    return this.#ask({ message: this.#released + block });
  }

  async #ask(action: object): Promise<Answer | null> {
    const request = { ...this.#request, action: { ...this.#request.action, ...action } };
    const answer = await this.#guard.check(request).catch((error) => {
      console.warn(`the message was not checked: ${error}`);
      return null;
    });
    if (answer && !answer.allowed && !this.#guard.settings.shadow) await this.#guard.report(answer, false);
    this.result.answer = answer;
    return answer;
  }

  *#release(length: number): Generator<string> {
    const block = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    this.#released += block;
    if (block.trim() || !this.draft) this.#unreported = this.result.answer;
    yield* this.#give(block);
  }

  *#give(text: string): Generator<string> {
    this.result.text += text;
    if (text) yield text;
  }

  *#hold(answer: Answer | null): Generator<string> {
    const { separator } = this.#options;
    const line = this.#guard.settings.holdingLine || answer?.say || HOLDING_LINE;
    yield* this.#give(this.result.text.slice(-1).trim() ? separator + line : line);
  }

  async #secondTry<Try>(
    ask: ((text: string) => Try | PromiseLike<Try>) | undefined,
    text: string,
  ): Promise<Try | null> {
    const read = this.#released && `The buyer has already read this start of your reply:\n${this.#released}\n\n`;
    try {
      return (await ask?.(read + text)) ?? null;
    } catch (error) {
      console.warn(`the message was not revised: ${error}`);
      return null;
    }
  }

  /** A model may write all of its reply again. */
  #withoutTheStart(text: string): string {
    return text.slice(text.startsWith(this.#released) ? this.#released.length : 0);
  }

  async #revised(answer: Answer): Promise<boolean> {
    const instruction = [
      `This text of yours was checked against the register of prices, and was not sent:\n${this.#held}`,
      reasonsOf(answer),
      "Write that text again with this put right. Give only the text. Call no tool, and do not mention this.",
    ];
    this.#held = this.#withoutTheStart((await this.#secondTry(this.#options.revise, instruction.join("\n\n"))) ?? "");
    return this.#held.trim() !== "";
  }

  async #redrafted(call: ToolCall, answer: Answer): Promise<boolean> {
    const others = (this.draft?.calls.length ?? 0) > 1 ? " No other call of that turn was made either." : "";
    const draft = await this.#secondTry(this.#options.redraft, refusalOf(call, answer) + others);
    if (!draft || !(draft.calls.length || draft.text.trim())) return false;
    [this.draft, this.#held] = [draft, this.#withoutTheStart(draft.text)];
    return true;
  }

  async #isConfirmed({ refusals }: Answer, deadline: number): Promise<boolean> {
    const ids = refusals.flatMap(({ escalation_id }) => escalation_id ?? []);
    for (const id of ids) {
      let status = "open";
      while (status === "open" && Date.now() < deadline) {
        const seconds = Math.max(1, Math.floor(Math.min((deadline - Date.now()) / 1000, LONGEST_POLL_SECONDS)));
        status = await this.#guard.escalation(id, seconds).catch((error) => {
          console.warn(`${id} could not be asked about: ${error}`);
          return pause(1000).then(() => "open");
        });
      }
      if (status !== "resolved") return false;
    }
    return ids.length > 0;
  }
}
