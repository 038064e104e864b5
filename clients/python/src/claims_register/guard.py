"""A send guard for claims-register. This file needs only the standard library, so it can also be copied alone.

guard = Guard("http://127.0.0.1:8080", agent_key)
result = guard.send(chat.post, "Pro is £29 a month.", recipient="buyer@example.org")
"""

import asyncio
import inspect
import json
import logging
import re
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from typing import Any

Json = dict[str, Any]
Revise = Callable[[str], str | Awaitable[str]]
log = logging.getLogger(__name__)

HOLDING_LINE = "I can't confirm that at the moment. Please ask me again shortly."
# These keep a long conversation within the register's limits.
CONTEXT_TURNS, CONTEXT_BYTES, TOOL_CHARS = 500, 400_000, 16_000
LONGEST_POLL_SECONDS, LONGEST_PAUSE_SECONDS = 30, 5
# Where a block may end. The word after a full stop shows that it is not the one in `Rs. 500` or `excl. VAT`.
BLOCK_END = re.compile(
    r"""\n[ \t\r]*\n\s*(?=\S)                                    # a paragraph
      | \n(?=[ \t]*(?:[-*+•]\ |\d+[.)]\ |[|\#]))                 # a list item, a table row or a heading
      | (?<!\b[^\W\d])(?<!\n\d)[.!?]["')*_]*\s+(?=[A-Z][a-z'’ ]) # a sentence
      | [。！？](?=\S)""",
    re.VERBOSE,
)


class NoAnswerError(Exception):
    """The register could not be reached, or did not take the request."""


class NoQuoteError(Exception):
    """A claim is not usable, or the claims have no total. `answer` has the refusals, and the line to say."""

    def __init__(self, answer: Json) -> None:
        reasons = answer.get("refusals") or [
            gap for gap in answer.get("not_evaluated", []) if gap["code"] == "arithmetic"
        ]
        super().__init__(" ".join(reason["detail"] for reason in reasons) or "None of the claims is a price.")
        self.answer = answer


@dataclass(frozen=True)
class Result:
    sent: bool  # The message went out, perhaps revised.
    answer: Json | None  # The last one, or None if the register gave none. `next` and `refusals` say what to do.
    text: str = ""  # All that the buyer was given, holding lines included.


@dataclass(frozen=True, repr=False)
class Guard:
    url: str
    key: str
    shadow: bool = False  # Send as before, and only record.
    timeout: float = 20  # It allows for a register that waits 15 seconds for a model.
    attempts: int = 3
    holding_line: str | None = None  # In place of the register's line and ours, such as in another language.
    revisions: int = 1  # How often a refused message is given to `revise`.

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
            _not_awaitable(deliver(text), advice)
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
            await _awaited(deliver(text))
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

    def check(self, request: Json) -> Json:
        answer = self._call("/check_action", request)
        if not isinstance(answer.get("allowed"), bool):
            raise NoAnswerError("the answer is not a verdict")
        return answer

    def quote(self, claims: Sequence[str | Json], customer: str | None = None) -> Json:
        """Has the register do the sums. Send the `text` of the quote with the same `claims`."""
        action = {"description": "Work out a quote"} | ({"customer": customer} if customer else {})
        answer = self.check({"action": action, "claims": list(claims)})
        if not answer["allowed"] or not answer.get("quote"):
            raise NoQuoteError(answer)
        return dict(answer["quote"])

    def report(self, answer: Json, sent: bool) -> None:
        try:
            self._call(f"/checks/{answer.get('check_id')}/outcome", {"outcome": "sent" if sent else "not_sent"})
        except NoAnswerError as error:
            log.warning("the outcome of %s was not reported: %s", answer.get("check_id"), error)

    def escalation(self, escalation_id: str, wait: int) -> str:
        """Returns `resolved` or `dismissed`, or `open` after `wait` seconds."""
        return str(self._call(f"/escalations/{escalation_id}?wait={wait}", None, wait).get("status"))

    def _call(self, path: str, body: Json | None, extra_seconds: float = 0) -> Json:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        data = None if body is None else _encoded(body)
        idempotency_key, wait, cause = uuid.uuid4().hex, 0.0, ""
        # A shadow must not hold the application up with retries.
        for attempt in range(1 if self.shadow else self.attempts):
            time.sleep(min(wait, self.timeout, LONGEST_PAUSE_SECONDS))
            wait = 0.2 * 2**attempt
            request = urllib.request.Request(
                self.url.rstrip("/") + path, data, headers | {"Idempotency-Key": idempotency_key}
            )
            try:
                with urllib.request.urlopen(request, timeout=self.timeout + extra_seconds) as response:
                    return dict(json.load(response))
            except urllib.error.HTTPError as error:
                cause = f"{error.code} {error.read().decode(errors='replace')}"
                if "check_outdated" in cause:
                    idempotency_key = uuid.uuid4().hex
                elif error.code < 500 and error.code != 429:
                    break
                if (asked := error.headers.get("Retry-After", "")).isdigit():
                    wait = float(asked)
            except (OSError, HTTPException, ValueError, TypeError) as error:
                cause = str(error)
        raise NoAnswerError(cause)


@dataclass(frozen=True)
class _Work:
    """A call that a reply needs made. Its logic yields these, and so is written once for sync and async callers."""

    call: Callable[[], Any]
    blocks: bool = True


_Steps = Generator[str | _Work, Any, None]


class Reply:
    """One reply on its way to a buyer. Give it text with `feed`, end it with `finish`, and send what they yield.

    `context` is the conversation so far, as `{"role", "text"}` turns. `revise` takes an instruction for your model and
    returns its new text. `wait` is how many seconds to wait for an owner. `action` is as in the API.
    """

    def __init__(
        self,
        guard: Guard,
        *,
        context: Iterable[Mapping[str, str]] = (),
        revise: Revise | None = None,
        wait: float = 0,
        claims: Sequence[str | Json] | None = None,
        other_figures: Sequence[Json] = (),
        infer: bool = False,
        separator: str = "\n\n",
        **action: Any,
    ) -> None:
        self._guard, self._revise, self._wait, self._separator = guard, revise, wait, separator
        self._action = {"description": "Send a message"} | ({"id": uuid.uuid4().hex} if claims is None else {}) | action
        given = {"context": _within_limits(context), "other_figures": list(other_figures), "infer": infer}
        self._request: Json = {name: value for name, value in given.items() if value}
        if claims is not None:
            self._request["claims"] = list(claims)
        self._released = ""  # The model's text that has gone out.
        self._held = ""
        self._text = ""
        self._sent = False
        self._holds_the_rest = False
        self._answer: Json | None = None
        self._unreported: Json | None = None

    @property
    def result(self) -> Result:
        return Result(self._sent, self._answer, self._text)

    def feed(self, text: str) -> Generator[str, None, None]:
        return _run(self._feed(text))

    def finish(self, text: str = "") -> Generator[str, None, None]:
        return _run(self._finish(text))

    def afeed(self, text: str) -> AsyncGenerator[str, None]:
        return _run_async(self._feed(text))

    def afinish(self, text: str = "") -> AsyncGenerator[str, None]:
        return _run_async(self._finish(text))

    # `with` reports what went out of a stream that breaks off.
    def __enter__(self) -> "Reply":
        return self

    def __exit__(self, *_: object) -> None:
        list(_run(self._close()))

    async def __aenter__(self) -> "Reply":
        return self

    async def __aexit__(self, *_: object) -> None:
        async for _nothing in _run_async(self._close()):
            pass

    def _feed(self, text: str) -> _Steps:
        if self._guard.shadow:
            self._released += text
            yield from self._give(text)
            return
        # Each check holds all the text so far, so blocks grow with it. That keeps the total in line with its length.
        start = max(len(self._released) // 4, len(self._held) - 200, 0)
        self._held += text
        ends = [] if self._holds_the_rest else [found.end() for found in BLOCK_END.finditer(self._held, start)]
        # JSON is of no use in part, and a model that is held to a schema cannot write only the rest of it.
        is_json = not self._released and self._held.lstrip().startswith(("{", "["))
        if not ends or is_json or not self._held[: ends[-1]].strip():
            return
        yield from self._check(self._held[: ends[-1]])
        if self._next() == "send":
            yield from self._release(ends[-1])
            self._holds_the_rest = self._cost_a_call()
        else:
            # What follows may still name the product, so the whole reply gets a check of its own.
            self._holds_the_rest = True

    def _finish(self, text: str) -> _Steps:
        if self._guard.shadow:
            yield from self._feed(text)
            self._sent = True
        elif (self._held + text).strip() or "claims" in self._request:
            self._held += text
            yield from self._mend_until_allowed()
        yield from self._close()

    def _mend_until_allowed(self) -> _Steps:
        revisions, deadline, has_waited = self._guard.revisions, time.monotonic() + self._wait, False
        while True:
            yield from self._check(self._held)
            if self._next() == "send":
                self._sent = True
                yield from self._give(self._separator if has_waited else "")
                yield from self._release(len(self._held))
                return
            if self._next() == "revise" and self._revise and revisions > 0:
                revisions -= 1
                if (yield from self._revised(self._revise)):
                    continue
            if self._next() != "escalate" or not has_waited:
                yield from self._hold()
            if self._next() != "escalate" or time.monotonic() >= deadline:
                return
            has_waited = True
            if not (yield from self._is_confirmed(deadline)):
                return

    def _next(self) -> str | None:
        if self._answer is None:
            return None
        return "send" if self._answer["allowed"] else self._answer.get("next", "").removeprefix("send")

    def _cost_a_call(self) -> bool:
        """Where the register asks a model, a stream gets one check for its start and one for the rest."""
        answer = self._answer or {}
        has_failed = any(gap["code"] == "reader_failed" for gap in answer.get("not_evaluated", []))
        return bool(answer.get("reader_model")) or has_failed

    def _refusals(self) -> list[Json]:
        return list((self._answer or {}).get("refusals", []))

    def _check(self, block: str) -> _Steps:
        request = self._request | {"action": self._action | {"message": self._released + block}}
        try:
            self._answer = yield _Work(partial(self._guard.check, request))
        except NoAnswerError as error:
            log.warning("the message was not checked: %s", error)
            self._answer = None
        if self._answer and not self._answer["allowed"] and not self._guard.shadow:
            yield _Work(partial(self._guard.report, self._answer, False))

    def _release(self, length: int) -> _Steps:
        block, self._held = self._held[:length], self._held[length:]
        self._released += block
        self._unreported = self._answer
        yield from self._give(block)

    def _give(self, text: str) -> _Steps:
        self._text += text
        if text:
            yield text

    def _hold(self) -> _Steps:
        # A caller who cites and gives no `revise` makes the next attempt, and may not want a line before it.
        ours = "" if "claims" in self._request and not (self._revise or self._text) else HOLDING_LINE
        line = self._guard.holding_line or (self._answer or {}).get("say") or ours
        yield from self._give(self._separator + line if self._text[-1:].strip() else line)

    def _revised(self, revise: Revise) -> Generator[str | _Work, Any, bool]:
        parts = [f"The buyer has already read this start of your reply:\n{self._released}"] if self._released else []
        parts += [
            f"This text of yours was checked against the register of prices, and was not sent:\n{self._held}",
            "\n".join(f"- {refusal['detail']}" for refusal in self._refusals()),
            "Write that text again with this put right. Give only the text. Call no tool, and do not mention this.",
        ]
        try:
            text = yield _Work(partial(revise, "\n\n".join(parts)), blocks=False)
        except Exception:
            log.exception("the message was not revised")
            return False
        if not isinstance(text, str) or not text.strip():
            return False
        # A model may write all of its reply again.
        self._held = text.removeprefix(self._released)
        return bool(self._held.strip())

    def _is_confirmed(self, deadline: float) -> Generator[str | _Work, Any, bool]:
        escalations = [each["escalation_id"] for each in self._refusals() if each.get("escalation_id")]
        for escalation_id in escalations:
            status = "open"
            while status == "open" and (left := deadline - time.monotonic()) > 0:
                seconds = max(1, int(min(left, LONGEST_POLL_SECONDS)))
                try:
                    status = yield _Work(partial(self._guard.escalation, escalation_id, seconds))
                except NoAnswerError as error:
                    log.warning("%s could not be asked about: %s", escalation_id, error)
                    yield _Work(partial(time.sleep, 1))
            if status != "resolved":
                return False
        return bool(escalations)

    def _close(self) -> _Steps:
        if self._guard.shadow and (self._released.strip() or "claims" in self._request) and not self._holds_the_rest:
            self._holds_the_rest = True
            yield from self._check("")
            self._unreported = self._answer
        # The last allowed check holds all that went out, so a reply counts as one message.
        answer, self._unreported = self._unreported, None
        if answer:
            yield _Work(partial(self._guard.report, answer, True))


def _run(steps: _Steps) -> Generator[str, None, None]:
    resume: Callable[[], str | _Work] = partial(steps.send, None)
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
            resume = partial(steps.send, _not_awaitable(value, "`revise` is async. Use `asend` or `astream`."))


async def _run_async(steps: _Steps) -> AsyncGenerator[str, None]:
    resume: Callable[[], str | _Work] = partial(steps.send, None)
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
            resume = partial(steps.send, await _awaited(_on_a_thread(step.call) if step.blocks else step.call()))
        except Exception as error:
            resume = partial(steps.throw, error)


def _on_a_thread(call: Callable[[], Any]) -> Awaitable[Any]:
    # Not the loop's own pool, which a few waits for owners would fill.
    thread = ThreadPoolExecutor(1)
    future = asyncio.wrap_future(thread.submit(call))
    thread.shutdown(wait=False)
    return future


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def _not_awaitable(value: Any, advice: str) -> Any:
    """A task or a future runs by itself. Any other awaitable has done nothing yet."""
    if inspect.isawaitable(value) and not asyncio.isfuture(value):
        getattr(value, "close", lambda: None)()
        raise TypeError(advice)
    return value


def _encoded(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def _within_limits(context: Iterable[Mapping[str, str]]) -> list[Json]:
    """The latest turns that fit. A record is kept whole or not at all, since a cut could change a figure."""
    kept: list[Json] = []
    room = CONTEXT_BYTES
    for turn in reversed(list(context)):
        if "text" not in turn:
            raise TypeError('A turn of `context` is {"role": "buyer", "agent", "record" or "tool", "text": ...}.')
        text = turn["text"][: TOOL_CHARS if turn["role"] == "tool" else None].replace("\0", "")
        if text and len(kept) < CONTEXT_TURNS and (size := len(_encoded(text))) <= room:
            kept.append({"role": turn["role"], "text": text})
            room -= size
    return kept[::-1]
