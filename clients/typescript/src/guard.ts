// A send guard for claims-register. Copy this file: it needs only `fetch`.
//
//   const guard = new Guard({ url: "http://127.0.0.1:8080", key: agentKey });
//   const result = await guard.send(post, "Pro is £29 a month.", ["pro.price"], { recipient: "buyer@example.org" });

export type Citation = string | { key: string; quoted?: string; quantity?: number; less?: string[]; plus?: string[] };
export type OtherFigure = { text: string; whose: "buyer" | "third_party" };

/** The fields that a guard acts on. `/openapi.json` has them all. */
export interface Answer {
  check_id: string;
  allowed: boolean;
  next: string;
  say: string | null;
  refusals: { code: string; detail: string; escalation_id: string | null }[];
}

export interface Result {
  sent: boolean;
  /** Null if the register gave none. Otherwise `next` and `refusals` say what to do. */
  answer: Answer | null;
}

export interface Settings {
  url: string;
  key: string;
  /** Send as before, and only record. */
  shadow?: boolean;
  timeoutMs?: number;
  attempts?: number;
}

export class Guard {
  readonly #settings: Required<Settings>;

  constructor(settings: Settings) {
    this.#settings = { shadow: false, timeoutMs: 5000, attempts: 3, ...settings };
  }

  /** Calls `deliver` with the message, with the holding line, or not at all. `action` is as in the API. */
  async send(
    deliver: (text: string) => unknown,
    message: string,
    claims: Citation[],
    action: Record<string, unknown> = {},
    otherFigures: OtherFigure[] = [],
  ): Promise<Result> {
    const { shadow } = this.#settings;
    if (shadow) await deliver(message);
    let answer: Answer;
    try {
      const request = { description: "Send a message", ...action, message };
      answer = (await this.#post("/check_action", { action: request, claims, other_figures: otherFigures })) as Answer;
      if (typeof answer.allowed !== "boolean") throw new Error("the answer is not a verdict");
    } catch (error) {
      console.warn(`the message was not checked: ${error}`);
      return { sent: shadow, answer: null };
    }
    const sent = shadow || answer.allowed;
    const text = sent ? message : answer.say;
    if (!shadow && text) await deliver(text);
    await this.#post(`/checks/${answer.check_id}/outcome`, { outcome: sent ? "sent" : "not_sent" }).catch((error) =>
      console.warn(`the outcome of ${answer.check_id} was not reported: ${error}`),
    );
    return { sent, answer };
  }

  async #post(path: string, body: unknown): Promise<unknown> {
    const { url, key, shadow, timeoutMs, attempts } = this.#settings;
    const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
    let [idempotencyKey, waitMs, cause] = [crypto.randomUUID(), 0, ""];
    // A shadow must not hold the application up with retries.
    for (let attempt = 0; attempt < (shadow ? 1 : attempts); attempt++) {
      await new Promise((resume) => setTimeout(resume, Math.min(waitMs, timeoutMs)));
      waitMs = 200 * 2 ** attempt;
      try {
        const response = await fetch(url + path, {
          method: "POST",
          headers: { ...headers, "Idempotency-Key": idempotencyKey },
          body: JSON.stringify(body),
          signal: AbortSignal.timeout(timeoutMs),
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
