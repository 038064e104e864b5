// Fits a conversation into one request. The register reads its form, whichever API it is from.

type Message = Record<string, unknown>;

const [MOST_MESSAGES, MOST_BYTES, EXCERPT_CHARS] = [500, 400_000, 16_000];
// The register reads none of these, and they can be large.
const UNREAD = /(^|[_-])(image|audio|file|document|reasoning|thinking)(?![a-z]|.*_(call|output)$)/;

/** The register takes neither NUL nor half of a surrogate pair. */
export function encoded(body: unknown): string {
  const wellFormed = (text: string): string => text.replace(/\p{Surrogate}/gu, "?").replaceAll("\0", "");
  return JSON.stringify(body, (_name, value) => (typeof value === "string" ? wellFormed(value) : value));
}

const isObject = (value: unknown): value is Message => typeof value === "object" && value !== null;
const bytesOf = (message: Message): number => new TextEncoder().encode(encoded(message)).length;

function isRead(part: unknown): boolean {
  return !isObject(part) || !(UNREAD.test(String(part.type)) || "inlineData" in part || "inline_data" in part);
}

function withoutUnreadParts<Value>(message: Value): Value {
  if (!isObject(message)) return message;
  const kept: Message = { ...message };
  for (const name of message.type === "content" ? ["value"] : ["content", "parts", "output"]) {
    const parts = message[name];
    if (Array.isArray(parts)) kept[name] = parts.filter(isRead).map(withoutUnreadParts);
    else if (name === "output" && isObject(parts) && parts.type === "content") kept[name] = withoutUnreadParts(parts);
  }
  return kept as Value;
}

function isAResult(message: Message): boolean {
  const parts = message.content ?? message.parts;
  const isResult = (part: unknown): boolean => isObject(part) && ("tool_use_id" in part || "functionResponse" in part);
  const hasOnlyResults = Array.isArray(parts) && parts.every(isResult);
  return ["tool", "function", "record"].includes(String(message.role)) || "output" in message || hasOnlyResults;
}

/** A cut could change a figure, so what is cut is no record. */
function excerpt(message: Message): Message {
  const content = message.content ?? message.text ?? message.output ?? message.parts ?? "";
  return { role: "tool", text: (typeof content === "string" ? content : encoded(content)).slice(0, EXCERPT_CHARS) };
}

/** The latest messages that fit. None is left out between them, since an older one would then set the wrong topic. */
export function withinLimits(conversation: readonly object[], hasRecords: boolean): { kept: object[]; isCut: boolean } {
  const latest = conversation.slice(-MOST_MESSAGES);
  if (!latest.every((message) => isObject(message) && ("role" in message || "type" in message))) {
    throw new TypeError('`context` is a list of your model\'s messages, or of { role: "buyer", text } turns.');
  }
  const kept: Message[] = [];
  let room = MOST_BYTES;
  for (const whole of (latest as Message[]).filter(isRead).map(withoutUnreadParts).reverse()) {
    const mayBeARecord = whole.role === "record" || (hasRecords && isAResult(whole));
    const mayBeCut = isAResult(whole) || whole.role === "system" || whole.role === "developer";
    const message = mayBeCut && bytesOf(whole) > (mayBeARecord ? room / 2 : EXCERPT_CHARS) ? excerpt(whole) : whole;
    room -= bytesOf(message);
    if (room < 0) return { kept: kept.reverse(), isCut: true };
    kept.push(message);
  }
  return { kept: kept.reverse(), isCut: conversation.length > MOST_MESSAGES };
}
