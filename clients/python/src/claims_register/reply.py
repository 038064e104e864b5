"""One reply on its way to a buyer: its text, a block at a time, and the tools that it calls."""

import logging
import re
import time
import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from .client import Client
from .conversation import encoded, plain, within_limits
from .results import Json, NoAnswerError, Result, ToolCheck
from .steps import Steps, Work, run, run_async

log = logging.getLogger(__name__)

HOLDING_LINE = "I can't confirm that at the moment. Please ask me again shortly."
LONGEST_POLL_SECONDS = 30
# Where a block may end. The word after a full stop shows that it is not the one in `Rs. 500` or `excl. VAT`.
BLOCK_END = re.compile(
    r"""\n[ \t\r]*\n\s*(?=\S)                                    # a paragraph
      | \n(?=[ \t]*(?:[-*+•]\ |\d+[.)]\ |[|\#]))                 # a list item, a table row or a heading
      | (?<!\b[^\W\d])(?<!\n\d)[.!?]["')*_]*\s+(?=[A-Z][a-z'’ ]) # a sentence
      | [。！？](?=\S)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: object  # JSON, or the text of it.

    def text(self) -> str:
        arguments = plain(self.arguments)
        return arguments if isinstance(arguments, str) else encoded(arguments or {}).decode()


@dataclass(frozen=True)
class Draft:
    """What a model answered. `original` is that answer as its framework has it."""

    text: str
    calls: Sequence[ToolCall] = ()
    original: Any = None


Revise = Callable[[str], str | Awaitable[str]]
Redraft = Callable[[str], Draft | Awaitable[Draft]]


def names(tools: Collection[str]) -> list[str]:
    return [tools] if isinstance(tools, str) else list(tools)


class Reply:
    """One reply on its way to a buyer. Give it text with `feed`, end it with `finish`, and send what they yield.

    `context` is the conversation so far: your model's messages, or `{"role", "text"}` turns. `records` names the tools
    whose results are the buyer's records. `revise` takes an instruction for your model and returns its new text, and
    `redraft` does the same after a tool's call is refused. `wait` is how many seconds to wait for an owner.
    `action` is as in the API.
    """

    def __init__(
        self,
        guard: Client,
        *,
        context: Iterable[Any] = (),
        partial_context: bool = False,
        records: Collection[str] = (),
        unchecked_tools: Collection[str] = (),
        revise: Revise | None = None,
        redraft: Redraft | None = None,
        wait: float = 0,
        claims: Sequence[str | Json] | None = None,
        other_figures: Sequence[Json] = (),
        infer: bool = False,
        separator: str = "\n\n",
        **action: Any,
    ) -> None:
        self._guard, self._revise, self._wait, self._separator = guard, revise, wait, separator
        self._action = {"description": "Send a message", "id": uuid.uuid4().hex} | action
        self._redraft, self._unchecked_tools = redraft, names(records) + names(unchecked_tools)
        messages, is_cut = within_limits(context, bool(records))
        given = {
            "messages": messages,
            "partial_context": partial_context or is_cut,
            "records": names(records),
            "other_figures": list(other_figures),
            "infer": infer,
        }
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
        self._call_answers: list[Json] | None = None  # Of the draft's calls, once all are allowed.
        self.draft: Draft | None = None  # After `finish`, the one whose calls may be made.

    @property
    def result(self) -> Result:
        return Result(self._sent, self._answer, self._text)

    def feed(self, text: str) -> Generator[str, None, None]:
        return run(self._feed(text))

    def finish(self, text: str = "", draft: Draft | None = None) -> Generator[str, None, None]:
        """`text` is what has not been fed. The calls of `draft` are checked too."""
        return run(self._finish(text, draft))

    def afeed(self, text: str) -> AsyncGenerator[str, None]:
        return run_async(self._feed(text))

    def afinish(self, text: str = "", draft: Draft | None = None) -> AsyncGenerator[str, None]:
        return run_async(self._finish(text, draft))

    def check_call(self, call: ToolCall) -> ToolCheck:
        """For a call by itself, with no second try."""
        self.draft = Draft("", [call])
        list(run(self._check_alone()))
        allowed = self._call_answers is not None
        return ToolCheck(allowed, "" if allowed else self._call_refusal(call), self._answer)

    # `with` reports what went out of a stream that breaks off.
    def __enter__(self) -> "Reply":
        return self

    def __exit__(self, *_: object) -> None:
        list(run(self._close()))

    async def __aenter__(self) -> "Reply":
        return self

    async def __aexit__(self, *_: object) -> None:
        async for _nothing in run_async(self._close()):
            pass

    def _feed(self, text: str) -> Steps:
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

    def _finish(self, text: str, draft: Draft | None) -> Steps:
        self.draft = draft
        if self._guard.shadow:
            yield from self._feed(text)
            yield from self._first_refused_call()
            self._sent = True
        elif (self._held + text).strip() or draft:
            self._held += text
            yield from self._mend_until_allowed()
        yield from self._close()

    def _check_alone(self) -> Steps:
        yield from self._first_refused_call()
        yield from self._close()

    def _mend_until_allowed(self) -> Steps:
        revisions, deadline, has_waited = self._guard.revisions, time.monotonic() + self._wait, False
        while True:
            call = yield from self._first_refused_call()
            if not call and (yield from self._is_the_text_allowed()):
                self._sent = True
                yield from self._give(self._separator if has_waited and self._held else "")
                yield from self._release(len(self._held))
                return
            if self._next() == "revise" and revisions > 0:
                revisions -= 1
                if (yield from (self._redrafted(call) if call else self._revised())):
                    continue
            if self._next() != "escalate" or not has_waited:
                yield from self._hold()
            if self._next() != "escalate" or not (yield from self._is_confirmed(deadline)):
                self.draft = None if call else self.draft
                return (yield from self._give_up())
            has_waited = True
            # Their answers are as old as the wait.
            yield from self._report_calls(sent=False)

    def _is_the_text_allowed(self) -> Generator[str | Work, Any, bool]:
        if not self._held.strip():
            return True
        yield from self._check(self._held)
        return self._next() == "send"

    def _first_refused_call(self) -> Generator[str | Work, Any, ToolCall | None]:
        """One refusal stops them all, since they may belong together."""
        if self._call_answers is not None:
            return None
        self._call_answers = []
        for call in self.draft.calls if self.draft else ():
            if call.name in self._unchecked_tools or (arguments := call.text()).strip() in ("", "{}"):
                continue
            action = {"description": f"Call {call.name}", "tool": call.name, "message": arguments}
            yield from self._ask(action | {"id": f"{self._action['id']} {call.name}"})
            if self._next() != "send" and not self._guard.shadow:
                yield from self._report_calls(sent=False)
                return call
            self._call_answers += [self._answer] if self._answer else []
        return None

    def _report_calls(self, sent: bool) -> Steps:
        answers, self._call_answers = self._call_answers or [], [] if sent else None
        for answer in answers:
            yield Work(partial(self._guard.report, answer, sent))

    def _give_up(self) -> Steps:
        if self._answer and self._text and not (self.draft and self.draft.calls):
            yield Work(partial(self._guard.report, self._answer, False, held=True))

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

    def _check(self, block: str) -> Steps:
        yield from self._ask({"message": self._released + block})

    def _ask(self, action: Json) -> Steps:
        request = self._request | {"action": self._action | action}
        try:
            self._answer = yield Work(partial(self._guard.check, request))
        except NoAnswerError as error:
            log.warning("the message was not checked: %s", error)
            self._answer = None
        if self._answer and not self._answer["allowed"] and not self._guard.shadow:
            yield Work(partial(self._guard.report, self._answer, False))

    def _release(self, length: int) -> Steps:
        block, self._held = self._held[:length], self._held[length:]
        self._released += block
        self._unreported = self._answer if block.strip() or not self.draft else self._unreported
        yield from self._give(block)

    def _give(self, text: str) -> Steps:
        self._text += text
        if text:
            yield text

    def _hold(self) -> Steps:
        line = self._guard.holding_line or (self._answer or {}).get("say") or HOLDING_LINE
        yield from self._give(self._separator + line if self._text[-1:].strip() else line)

    def _reasons(self) -> str:
        reasons = [refusal["detail"] for refusal in self._refusals()] or ["The register gave no answer."]
        return "\n".join(f"- {reason}" for reason in reasons)

    def _call_refusal(self, call: ToolCall) -> str:
        return (
            f"Your call of {call.name} was checked against the register of prices, and was not made:\n{call.text()}\n\n"
            f"{self._reasons()}\n\nCall it again with this put right, or answer without it. Do not mention this."
        )

    def _second_try(self, ask: Revise | Redraft | None, instruction: str) -> Generator[str | Work, Any, Any]:
        read = f"The buyer has already read this start of your reply:\n{self._released}\n\n" if self._released else ""
        try:
            return (yield Work(partial(ask, read + instruction), blocks=False)) if ask else None
        except Exception:
            log.exception("the message was not revised")
            return None

    def _revised(self) -> Generator[str | Work, Any, bool]:
        text = yield from self._second_try(
            self._revise,
            f"This text of yours was checked against the register of prices, and was not sent:\n{self._held}\n\n"
            f"{self._reasons()}\n\n"
            "Write that text again with this put right. Give only the text. Call no tool, and do not mention this.",
        )
        if not isinstance(text, str) or not text.strip():
            return False
        # A model may write all of its reply again.
        self._held = text.removeprefix(self._released)
        return bool(self._held.strip())

    def _redrafted(self, call: ToolCall) -> Generator[str | Work, Any, bool]:
        others = " No other call of that turn was made either." if self.draft and len(self.draft.calls) > 1 else ""
        draft = yield from self._second_try(self._redraft, self._call_refusal(call) + others)
        if not draft or not (draft.calls or draft.text.strip()):
            return False
        self.draft, self._held = draft, draft.text.removeprefix(self._released)
        return True

    def _is_confirmed(self, deadline: float) -> Generator[str | Work, Any, bool]:
        escalations = [each["escalation_id"] for each in self._refusals() if each.get("escalation_id")]
        for escalation_id in escalations:
            status = "open"
            while status == "open" and (left := deadline - time.monotonic()) > 0:
                seconds = max(1, int(min(left, LONGEST_POLL_SECONDS)))
                try:
                    status = yield Work(partial(self._guard.escalation, escalation_id, seconds))
                except NoAnswerError as error:
                    log.warning("%s could not be asked about: %s", escalation_id, error)
                    yield Work(partial(time.sleep, 1))
            if status != "resolved":
                return False
        return bool(escalations)

    def _close(self) -> Steps:
        if self._guard.shadow and self._released.strip() and not self._holds_the_rest:
            self._holds_the_rest = True
            yield from self._check("")
            self._unreported = self._answer
        # The last allowed check holds all that went out, so a reply counts as one message.
        answer, self._unreported = self._unreported, None
        if answer:
            yield Work(partial(self._guard.report, answer, True))
        if self._call_answers:
            yield from self._report_calls(sent=True)
