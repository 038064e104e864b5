// A send guard for claims-register. It needs only `fetch`.
//
//   const guard = new Guard({ url: "http://127.0.0.1:8080", key: agentKey });
//   const result = await guard.send(post, "Pro is £29 a month.", { recipient: "buyer@example.org" });

import { encoded } from "./conversation.js";
import { pause, Reply } from "./reply.js";
import type {
  Answer,
  Citation,
  Options,
  OtherFigure,
  PriceListQuery,
  Quote,
  Result,
  Settings,
  ToolCheck,
} from "./types.js";
import { NoQuoteError } from "./types.js";

export * from "./types.js";
export { Reply };

type Deliver = (text: string) => unknown;

const LONGEST_PAUSE_MS = 5000;
const NO_PRICE_LIST = "Today's prices could not be fetched. Do not quote any from memory.";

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

  /** Run the tool only if this is `allowed`. `input` is the call's arguments, as JSON or its text. */
  checkToolCall(name: string, input: unknown, options: Options = {}): Promise<ToolCheck> {
    return new Reply(this, options).checkCall({ name, input });
  }

  /** Today's claims, for a prompt. If the register gives no answer, it is a line that says not to quote. */
  priceList(query: PriceListQuery = {}): Promise<string> {
    const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
    return this.#fetch(`/claims.md?${given}`, null, (response) => response.text()).catch((error) => {
      console.warn(`the price list was not fetched: ${error}`);
      return NO_PRICE_LIST;
    });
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

  /** `held` says that the buyer is left with a holding line, so that a person is told. */
  async report(answer: Answer, sent: boolean, { held }: { held?: boolean } = {}): Promise<void> {
    await this.#call(`/checks/${answer.check_id}/outcome`, { outcome: sent ? "sent" : "not_sent", held }).catch(
      (error) => console.warn(`the outcome of ${answer.check_id} was not reported: ${error}`),
    );
  }

  /** Gives `resolved` or `dismissed`, or `open` after that many seconds. */
  async escalation(id: string, seconds: number): Promise<string> {
    return ((await this.#call(`/escalations/${id}?wait=${seconds}`, null, seconds * 1000)) as { status: string })
      .status;
  }

  #call(path: string, body: object | null, extraMs = 0): Promise<unknown> {
    return this.#fetch(path, body, (response) => response.json(), extraMs);
  }

  async #fetch<Body>(
    path: string,
    body: object | null,
    read: (response: Response) => Promise<Body>,
    extraMs = 0,
  ): Promise<Body> {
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
          body: body && encoded(body),
          signal: AbortSignal.timeout(timeoutMs + extraMs),
        });
        if (response.ok) return await read(response);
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
