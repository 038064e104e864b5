// A send guard for claims-register. It needs only `fetch`.
//
//   const guard = new Guard({ url: "http://127.0.0.1:8080", key: agentKey });
//   const result = await guard.send(post, "Pro is £29 a month.", { recipient: "buyer@example.org" });

import { Client } from "./client.js";
import { Reply } from "./reply.js";
import type { Options, Result, ToolCheck } from "./types.js";

export * from "./types.js";
export { Reply };

type Deliver = (text: string) => unknown;

export class Guard extends Client {
  /** Calls `deliver` with the message or with a holding line. */
  async send(deliver: Deliver, message: string, options: Options = {}): Promise<Result> {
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
}
