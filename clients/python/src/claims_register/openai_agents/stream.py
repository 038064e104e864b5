"""Lets a stream's events go on only as far as its text has been allowed."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types import responses

from .output import BETWEEN_MESSAGES, is_a_call, message_with, text_of

TEXT_DELTAS = ("response.output_text.delta", "response.refusal.delta")


class HeldEvents:
    """An honest stream goes on as it came. Any other is ended with events of our own."""

    def __init__(self) -> None:
        self.fed = ""
        self.done_items: list[Any] = []
        # A text stands for what was put between two messages.
        self._waiting: deque[Any] = deque()
        self._last_delta: Any = None
        self._allowed, self._spare = "", 0
        self._open: Any = None  # The event that began the message which is going out.
        self._open_part, self._open_text = False, ""
        self._sequence = 0

    def add(self, event: Any) -> str:
        """Returns the text that the event adds to the reply."""
        text = event.delta if event.type in TEXT_DELTAS else ""
        if text:
            if self._last_delta and self._last_delta.output_index != event.output_index:
                self._waiting.append(BETWEEN_MESSAGES)
                text = BETWEEN_MESSAGES + text
            self._last_delta = event
        self.fed += text
        self._waiting.append(event)
        return text

    def release(self, allowed: str = "", with_calls: bool = False) -> Iterator[Any]:
        self._allowed, self._spare = self._allowed + allowed, self._spare + len(allowed)
        while self._waiting:
            event = self._waiting[0]
            if isinstance(event, str) or event.type in TEXT_DELTAS:
                text = event if isinstance(event, str) else event.delta
                if len(text) > self._spare:
                    yield from self._start_of(event)
                    return
                self._spare -= len(text)
            elif not with_calls and not self._may_go(event):
                return
            self._waiting.popleft()
            if not isinstance(event, str):
                yield self._noted(event)

    def _start_of(self, event: Any) -> Iterator[Any]:
        """The part of a delta that is allowed. Its logprobs would spell out the rest."""
        length, self._spare = self._spare, 0
        if isinstance(event, str):
            self._waiting[0] = event[length:]
        elif length:
            self._waiting[0] = event.model_copy(update={"delta": event.delta[length:]})
            yield self._noted(event.model_copy(update={"delta": event.delta[:length], "logprobs": []}))

    def _may_go(self, event: Any) -> bool:
        """Some events repeat a text whole, and a provider may send a text in no other way."""
        whole = getattr(getattr(event, "response", None), "output", None) or []
        items = [item for item in [*whole, getattr(event, "item", None)] if item is not None]
        if any(is_a_call(item) for item in items) or "call_arguments" in event.type or "call_input" in event.type:
            return False
        holders = [item for item in items if item.type == "message"]
        holders += [] if "reasoning" in event.type else [event, getattr(event, "part", None)]
        holders = [each for each in holders if "reasoning" not in str(getattr(each, "type", ""))]
        return all(text_of(holder) in self._allowed for holder in holders)

    def _noted(self, event: Any) -> Any:
        self._sequence = getattr(event, "sequence_number", None) or self._sequence
        if event.type == "response.output_item.added" and event.item.type == "message":
            self._open, self._open_part, self._open_text = event, False, ""
        elif event.type == "response.content_part.added":
            self._open_part = True
        elif event.type == "response.output_item.done":
            self.done_items.append(event.item)
            self._open = None if event.item.type == "message" else self._open
        elif event.type in TEXT_DELTAS:
            self._open_text += event.delta
        return event

    def _make(self, kind: Any, name: str, **fields: Any) -> Any:
        self._sequence += 1
        return self._noted(kind(type=f"response.{name}", sequence_number=self._sequence, **fields))

    def _place(self) -> dict[str, Any]:
        return {"item_id": self._open.item.id, "output_index": self._open.output_index, "content_index": 0}

    def other_text(self, text: str) -> Iterator[Any]:
        """Sends this in place of all that is waiting. Allowed text that was stuck behind a call comes first."""
        text, self._spare = self._allowed[len(self._allowed) - self._spare :] + text, 0
        if not text:
            return
        if not self._open:
            item = message_with("", FAKE_RESPONSES_ID).model_copy(update={"content": [], "status": "in_progress"})
            index = len(self.done_items)
            yield self._make(responses.ResponseOutputItemAddedEvent, "output_item.added", item=item, output_index=index)
        if not self._open_part:
            part = message_with("", "").content[0]
            yield self._make(responses.ResponseContentPartAddedEvent, "content_part.added", part=part, **self._place())
        yield self._make(
            responses.ResponseTextDeltaEvent, "output_text.delta", delta=text, logprobs=[], **self._place()
        )

    def other_ending(self, later_items: list[Any]) -> Iterator[Any]:
        """Ends the message that is going out, and adds these items. `done_items` is then the response's output."""
        yield from self.other_text("")
        if self._open and self._open_text:
            message, place = message_with(self._open_text, self._open.item.id), self._place()
            text, part, index = self._open_text, message.content[0], place["output_index"]
            yield self._make(responses.ResponseTextDoneEvent, "output_text.done", text=text, logprobs=[], **place)
            yield self._make(responses.ResponseContentPartDoneEvent, "content_part.done", part=part, **place)
            yield self._make(
                responses.ResponseOutputItemDoneEvent, "output_item.done", item=message, output_index=index
            )
        for item in later_items:
            place = {"item": item, "output_index": len(self.done_items)}
            yield self._make(responses.ResponseOutputItemAddedEvent, "output_item.added", **place)
            yield self._make(responses.ResponseOutputItemDoneEvent, "output_item.done", **place)
