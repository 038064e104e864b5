// Sends one message through the compiled TypeScript guard, and prints what came of it.
import { pathToFileURL } from "node:url";

const [compiled, input] = process.argv.slice(2);
const { Guard } = await import(pathToFileURL(compiled).href);
const { settings, message, claims } = JSON.parse(input);
const delivered = [];
const result = await new Guard(settings).send((text) => delivered.push(text), message, claims, { recipient: "ann" });
console.log(JSON.stringify([delivered, result.sent, result.answer]));
