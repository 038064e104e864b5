"""Runs a reply's logic for a caller that is async, and for one that is not."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Work:
    """A call that a reply needs made. Its logic yields these, and so is written once for sync and async callers."""

    call: Callable[[], Any]
    blocks: bool = True


Steps = Generator[str | Work, Any, None]


def run(steps: Steps) -> Generator[str, None, None]:
    resume: Callable[[], str | Work] = partial(steps.send, None)
    while True:
        try:
            step = resume()
        except StopIteration:
            return
        resume = partial(steps.send, None)
        if isinstance(step, str):
            yield step
            continue
        try:
            value = step.call()
        except Exception as error:
            resume = partial(steps.throw, error)
        else:
            resume = partial(steps.send, not_awaitable(value, "`revise` is async. Use `asend` or `astream`."))


async def run_async(steps: Steps) -> AsyncGenerator[str, None]:
    resume: Callable[[], str | Work] = partial(steps.send, None)
    while True:
        try:
            step = resume()
        except StopIteration:
            return
        resume = partial(steps.send, None)
        if isinstance(step, str):
            yield step
            continue
        try:
            resume = partial(steps.send, await awaited(on_a_thread(step.call) if step.blocks else step.call()))
        except Exception as error:
            resume = partial(steps.throw, error)


def on_a_thread(call: Callable[[], Value]) -> Awaitable[Value]:
    # Not the loop's own pool, which a few waits for owners would fill.
    thread = ThreadPoolExecutor(1)
    future = asyncio.wrap_future(thread.submit(call))
    thread.shutdown(wait=False)
    return future


async def awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def not_awaitable(value: Any, advice: str) -> Any:
    """A task or a future runs by itself. Any other awaitable has done nothing yet."""
    if inspect.isawaitable(value) and not asyncio.isfuture(value):
        getattr(value, "close", lambda: None)()
        raise TypeError(advice)
    return value
