// A send guard for claims-register. This file needs only `fetch`, so it can also be copied alone.
//
//   const guard = new Guard({ url: "http://127.0.0.1:8080", key: agentKey });
//   const result = await guard.send(post, "Pro is £29 a month.", { recipient: "buyer@example.org" });

export type Citation =
  | string
  | {
      key: string;
      quoted?: string;
      quantity?: number;
      less?: (string | { key: string; percent: number | string })[];
      plus?: string[];
      periods?: number | string;
      at?: string;
    };
export type OtherFigure = { text: string; whose: "buyer" | "third_party" | "record" };
export type Turn = { role: "buyer" | "agent" | "record" | "tool"; text: string };

/** The fields that a guard acts on. `/openapi.json` has them all. */
export interface Answer {
  check_id: string;
  allowed: boolean;
  next: string;
  say: string | null;
  refusals: {
    code: string;
    detail: string;
    escalation_id: string | null;
    finding: "wrong" | "unclear" | null;
    expected?: string;
  }[];
  not_evaluated: { code: string; detail: string }[];
  quote: Quote | null;
  reader_model: string | null;
}

/** What some claims come to. Each amount is an exact decimal. */
export interface Quote {
  currency: string;
  lines: { key: string; quantity: number; amount: string }[];
  /** A discount is negative. */
  adjustments: { key: string; amount: string }[];
  total: string;
  /** A line is a "from" price, so the total is too. */
  at_least: boolean;
  deposits: { key: string; amount: string }[];
  /** Lines to send, with the same `claims`. */
  text: string;
}

/** A claim is not usable, or the claims have no total. `answer` has the refusals, and the line to say. */
export class NoQuoteError extends Error {
  readonly answer: Answer;

  constructor(answer: Answer) {
    const gaps = answer.not_evaluated.filter((gap) => gap.code === "arithmetic");
    const reasons = answer.refusals.length > 0 ? answer.refusals : gaps;
    super(reasons.map((reason) => reason.detail).join(" ") || "None of the claims is a price.");
    this.answer = answer;
  }
}

export interface Result {
  /** The message went out, perhaps revised. */
  sent: boolean;
  /** The last one, or null if the register gave none. `next` and `refusals` say what to do. */
  answer: Answer | null;
  /** All that the buyer was given, holding lines included. */
  text: string;
}

export interface Settings {
  url: string;
  key: string;
  /** Send as before, and only record. */
  shadow?: boolean;
  timeoutMs?: number;
  attempts?: number;
  /** In place of the register's line and ours, such as in another language. */
  holdingLine?: string;
  /** How often a refused message is given to `revise`. */
  revisions?: number;
}

export interface Options {
  /** The conversation so far, oldest first. */
  context?: Turn[];
  /** Takes an instruction for your model, and returns its new text. */
  revise?: (instruction: string) => string | PromiseLike<string>;
  /** How long to wait for an owner. */
  waitMs?: number;
  claims?: Citation[];
  otherFigures?: OtherFigure[];
  infer?: boolean;
  /** What stands between a holding line and the text around it. */
  separator?: string;
  recipient?: string;
  conversation?: string;
  customer?: string;
  /** Any other field of `action`, as in the API. */
  [field: string]: unknown;
}

type Deliver = (text: string) => unknown;

const HOLDING_LINE = "I can't confirm that at the moment. Please ask me again shortly.";
// These keep a long conversation within the register's limits.
const [CONTEXT_TURNS, CONTEXT_BYTES, TOOL_CHARS] = [500, 400_000, 16_000];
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

const LONGEST_PAUSE_MS = 5000;
const pause = (ms: number): Promise<void> => new Promise((resume) => setTimeout(resume, ms));

export class Guard {
  readonly #key: string;
  readonly settings: Required<Omit<Settings, "key">>;

  constructor({
    key,
    url,
    shadow = false,
    timeoutMs = 20000,
    attempts = 3,
    holdingLine = "",
    revisions = 1,
  }: Settings) {
    this.#key = key;
    this.settings = { url, shadow, timeoutMs, attempts, holdingLine, revisions };
  }

  /** Calls `deliver` with the message or with a holding line. */
  send(deliver: Deliver, message: string, options?: Options): Promise<Result>;
  /** The same for a message that cites its claims. */
  send(deliver: Deliver, message: string, claims: Citation[], action?: Options, other?: OtherFigure[]): Promise<Result>;
  async send(
    deliver: Deliver,
    message: string,
    given: Citation[] | Options = {},
    action: Options = {},
    otherFigures?: OtherFigure[],
  ): Promise<Result> {
    const options = Array.isArray(given) ? { otherFigures, ...action, claims: given } : given;
    const reply = new Reply(this, { ...options, separator: "" });
    for await (const text of reply.finish(message)) await deliver(text);
    return reply.result;
  }

  /** Yields the text a block at a time, each after its check. */
  async *stream(pieces: AsyncIterable<string> | Iterable<string>, options: Options = {}): AsyncGenerator<string> {
    const reply = new Reply(this, options);
    try {
      for await (const piece of pieces) yield* reply.feed(piece ?? "");
      yield* reply.finish();
    } finally {
      await reply.close();
    }
  }

  async check(request: object): Promise<Answer> {
    const answer = (await this.#call("/check_action", request)) as Answer | null;
    if (typeof answer?.allowed !== "boolean") throw new Error("the answer is not a verdict");
    return answer;
  }

  /** Has the register do the sums. Send the `text` of the quote with the same `claims`. */
  async quote(claims: Citation[], { customer }: { customer?: string } = {}): Promise<Quote> {
    const answer = await this.check({ action: { description: "Work out a quote", customer }, claims });
    if (!answer.allowed || !answer.quote) throw new NoQuoteError(answer);
    return answer.quote;
  }

  async report(answer: Answer, sent: boolean): Promise<void> {
    await this.#call(`/checks/${answer.check_id}/outcome`, { outcome: sent ? "sent" : "not_sent" }).catch((error) =>
      console.warn(`the outcome of ${answer.check_id} was not reported: ${error}`),
    );
  }

  /** Gives `resolved` or `dismissed`, or `open` after that many seconds. */
  async escalation(id: string, seconds: number): Promise<string> {
    return ((await this.#call(`/escalations/${id}?wait=${seconds}`, null, seconds * 1000)) as { status: string })
      .status;
  }

  async #call(path: string, body: object | null, extraMs = 0): Promise<unknown> {
    const { url, shadow, timeoutMs, attempts } = this.settings;
    const headers = { Authorization: `Bearer ${this.#key}`, "Content-Type": "application/json" };
    let [idempotencyKey, waitMs, cause] = [crypto.randomUUID(), 0, ""];
    // A shadow must not hold the application up with retries.
    for (let attempt = 0; attempt < (shadow ? 1 : attempts); attempt++) {
      await pause(Math.min(waitMs, timeoutMs, LONGEST_PAUSE_MS));
      waitMs = 200 * 2 ** attempt;
      try {
        const response = await fetch(url.replace(/\/$/, "") + path, {
          method: body ? "POST" : "GET",
          headers: { ...headers, "Idempotency-Key": idempotencyKey },
          body: body && JSON.stringify(body, wellFormed),
          signal: AbortSignal.timeout(timeoutMs + extraMs),
        });
        if (response.ok) return await response.json();
        cause = `${response.status} ${await response.text()}`;
        if (cause.includes("check_outdated")) idempotencyKey = crypto.randomUUID();
        else if (response.status < 500 && response.status !== 429) break;
        waitMs = Number(response.headers.get("Retry-After")) * 1000 || waitMs;
      } catch (error) {
        cause = String(error);
      }
    }
    throw new Error(cause);
  }
}

/** One reply on its way to a buyer. Give it text with `feed`, end it with `finish`, and send what they yield. */
export class Reply {
  readonly #guard: Guard;
  readonly #options: Options;
  readonly #request: { action: object };
  /** The model's text that has gone out. */
  #released = "";
  #held = "";
  #holdsTheRest = false;
  #unreported: Answer | null = null;
  readonly result: Result = { sent: false, answer: null, text: "" };

  constructor(guard: Guard, options: Options = {}) {
    const { context = [], revise, waitMs = 0, claims, otherFigures, infer, separator = "\n\n", ...action } = options;
    const request = {
      action: { description: "Send a message", id: claims ? undefined : crypto.randomUUID(), ...action },
      context: context.length ? withinLimits(context) : undefined,
      other_figures: otherFigures,
      claims,
      infer,
    };
    [this.#guard, this.#options, this.#request] = [guard, { revise, waitMs, claims, separator }, request];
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

  async *finish(text = ""): AsyncGenerator<string> {
    if (this.#guard.settings.shadow) {
      yield* this.feed(text);
      this.result.sent = true;
    } else if ((this.#held + text).trim() || this.#options.claims) {
      this.#held += text;
      yield* this.#mendUntilAllowed();
    }
    await this.close();
  }

  /** Reports what went out. `finish` does too, so it is needed only for a stream that breaks off. */
  async close(): Promise<void> {
    if (this.#guard.settings.shadow && (this.#released.trim() || this.#options.claims) && !this.#holdsTheRest) {
      this.#holdsTheRest = true;
      this.#unreported = await this.#check("");
    }
    // The last allowed check holds all that went out, so a reply counts as one message.
    const answer = this.#unreported;
    this.#unreported = null;
    if (answer) await this.#guard.report(answer, true);
  }

  async *#mendUntilAllowed(): AsyncGenerator<string> {
    const { waitMs = 0, separator = "" } = this.#options;
    let [revisions, hasWaited] = [this.#guard.settings.revisions, false];
    const deadline = Date.now() + waitMs;
    while (true) {
      const answer = await this.#check(this.#held);
      if (answer?.allowed) {
        this.result.sent = true;
        if (hasWaited) yield* this.#give(separator);
        return yield* this.#release(this.#held.length);
      }
      if (answer?.next === "revise" && revisions-- > 0 && (await this.#revised(answer))) continue;
      if (answer?.next !== "escalate" || !hasWaited) yield* this.#hold(answer);
      if (answer?.next !== "escalate" || !(await this.#isConfirmed(answer, deadline))) return;
      hasWaited = true;
    }
  }

  async #check(block: string): Promise<Answer | null> {
    const request = { ...this.#request, action: { ...this.#request.action, message: this.#released + block } };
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
    this.#unreported = this.result.answer;
    yield* this.#give(block);
  }

  *#give(text: string): Generator<string> {
    this.result.text += text;
    if (text) yield text;
  }

  *#hold(answer: Answer | null): Generator<string> {
    const { claims, revise, separator } = this.#options;
    // A caller who cites and gives no `revise` makes the next attempt, and may not want a line before it.
    const ours = claims && !revise && !this.result.text ? "" : HOLDING_LINE;
    const line = this.#guard.settings.holdingLine || answer?.say || ours;
    yield* this.#give(this.result.text.slice(-1).trim() ? separator + line : line);
  }

  async #revised({ refusals }: Answer): Promise<boolean> {
    const instruction = [
      this.#released && `The buyer has already read this start of your reply:\n${this.#released}`,
      `This text of yours was checked against the register of prices, and was not sent:\n${this.#held}`,
      refusals.map(({ detail }) => `- ${detail}`).join("\n"),
      "Write that text again with this put right. Give only the text. Call no tool, and do not mention this.",
    ];
    try {
      const text = await this.#options.revise?.(instruction.filter(Boolean).join("\n\n"));
      // A model may write all of its reply again.
      this.#held = text?.slice(text.startsWith(this.#released) ? this.#released.length : 0) ?? "";
      return this.#held.trim() !== "";
    } catch (error) {
      console.warn(`the message was not revised: ${error}`);
      return false;
    }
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

/** Half of a surrogate pair is not JSON that the register takes. */
function wellFormed(_name: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "?") : value;
}

/** The latest turns that fit. A record is kept whole or not at all, since a cut could change a figure. */
function withinLimits(context: Turn[]): Turn[] {
  const kept: Turn[] = [];
  let room = CONTEXT_BYTES;
  for (const { role, text: whole } of [...context].reverse()) {
    const text = whole.slice(0, role === "tool" ? TOOL_CHARS : undefined).replaceAll("\0", "");
    const size = new TextEncoder().encode(JSON.stringify(text)).length;
    if (!text || size > room || kept.length === CONTEXT_TURNS) continue;
    kept.push({ role, text });
    room -= size;
  }
  return kept.reverse();
}
