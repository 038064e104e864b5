"""A send guard for claims-register. It needs only the standard library.

guard = Guard("http://127.0.0.1:8080", agent_key)
result = guard.send(chat.post, "Pro is £29 a month.", recipient="buyer@example.org")
"""

import inspect
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Sequence
from functools import partial
from typing import Any

from .client import Client
from .reply import Reply, ToolCall
from .results import Json, Result, ToolCheck
from .steps import awaited, not_awaitable, on_a_thread


class Guard(Client):
    def send(
        self,
        deliver: Callable[[str], object],
        message: str,
        claims: Sequence[str | Json] | None = None,
        other_figures: Sequence[Json] = (),
        **options: Any,
    ) -> Result:
        """Calls `deliver` with the message or with a holding line. `options` are those of `Reply`."""
        advice = "`deliver` is async, so nothing was sent. Use `await guard.asend(...)`."
        if inspect.iscoroutinefunction(deliver):
            raise TypeError(advice)
        reply = Reply(self, claims=claims, other_figures=other_figures, separator="", **options)
        for text in reply.finish(message):
            not_awaitable(deliver(text), advice)
        return reply.result

    async def asend(
        self,
        deliver: Callable[[str], object],
        message: str,
        claims: Sequence[str | Json] | None = None,
        other_figures: Sequence[Json] = (),
        **options: Any,
    ) -> Result:
        """As `send`. `deliver` and `revise` may be async or not."""
        reply = Reply(self, claims=claims, other_figures=other_figures, separator="", **options)
        async for text in reply.afinish(message):
            await awaited(deliver(text))
        return reply.result

    def stream(self, pieces: Iterable[str | None], **options: Any) -> Generator[str, None, None]:
        """Yields the text a block at a time, each after its check. `options` are those of `Reply`."""
        with Reply(self, **options) as reply:
            for piece in pieces:
                yield from reply.feed(piece or "")
            yield from reply.finish()

    async def astream(self, pieces: AsyncIterable[str | None], **options: Any) -> AsyncGenerator[str, None]:
        async with Reply(self, **options) as reply:
            async for piece in pieces:
                async for text in reply.afeed(piece or ""):
                    yield text
            async for text in reply.afinish():
                yield text

    def check_tool_call(self, name: str, arguments: object, **options: Any) -> ToolCheck:
        """Run the tool only if this is `allowed`. `arguments` are JSON or its text, and `options` those of `Reply`."""
        return Reply(self, **options).check_call(ToolCall(name, arguments))

    async def acheck_tool_call(self, name: str, arguments: object, **options: Any) -> ToolCheck:
        return await on_a_thread(partial(self.check_tool_call, name, arguments, **options))
