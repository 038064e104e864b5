// The register's API, with retries.

import { encoded } from "./conversation.js";
import { type Answer, type Citation, NoQuoteError, type PriceListQuery, type Quote, type Settings } from "./types.js";

const LONGEST_PAUSE_MS = 5000;
const NO_PRICE_LIST = "Today's prices could not be fetched. Do not quote any from memory.";

export const pause = (ms: number): Promise<void> => new Promise((resume) => setTimeout(resume, ms));

export class Client {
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
