// What a guard takes, and what it gives back.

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
  /** The conversation so far, oldest first: your model's messages, or turns. */
  context?: readonly (Turn | object)[];
  /** Turns are missing from it. */
  partialContext?: boolean;
  /** The tools whose results are the buyer's records. */
  records?: string[];
  /** Other tools whose calls are not checked, since no buyer gets their arguments. */
  uncheckedTools?: string[];
  /** Takes an instruction for your model, and returns its new text. */
  revise?: (instruction: string) => string | PromiseLike<string>;
  /** The same, after a tool's call is refused. */
  redraft?: (instruction: string) => PromiseLike<Draft>;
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

export interface ToolCall {
  name: string;
  /** JSON, or the text of it. */
  input: unknown;
}

export interface ToolCheck {
  /** The tool may run. */
  allowed: boolean;
  /** Otherwise give the model this, as the tool's result. */
  refusal: string;
  /** Null if the call needed no check, or the register gave no answer. */
  answer: Answer | null;
}

/** What a model answered. */
export interface Draft {
  text: string;
  calls: ToolCall[];
}

export interface PriceListQuery {
  q?: string;
  tag?: string;
  customer?: string;
}
