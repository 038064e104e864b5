// Sends one message through the built TypeScript guard, and prints what came of it.
import { text } from "node:stream/consumers";
import { Guard } from "../../clients/typescript/dist/guard.js";

const {
  settings,
  message,
  claims,
  pieces,
  quote,
  tool,
  revisions = [],
  options = {},
} = JSON.parse(await text(process.stdin));
const [guard, delivered] = [new Guard(settings), []];
const deliver = async (each) => delivered.push(each);
const given = { recipient: "ann", ...options, ...(revisions.length && { revise: async () => revisions.shift() }) };
if (quote) {
  const outcome = await guard.quote(quote, options).catch((error) => [error.message, error.answer.next]);
  console.log(JSON.stringify(outcome));
} else if (tool) {
  const { allowed, refusal } = await guard.checkToolCall(...tool, given);
  console.log(JSON.stringify([allowed, refusal]));
} else if (pieces) {
  for await (const block of guard.stream(pieces, given)) delivered.push(block);
  console.log(JSON.stringify(delivered));
} else {
  const result = await guard.send(deliver, message, claims ? { ...given, claims } : given);
  console.log(JSON.stringify([delivered, result.sent, result.answer]));
}
