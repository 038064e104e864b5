"""Reads a response's items as a draft, and makes the items that go on in its place."""

from collections.abc import Sequence
from typing import Any

from openai.types.responses import ResponseOutputMessage, ResponseOutputText

from ..reply import Draft, ToolCall

BETWEEN_MESSAGES = "\n\n"


def is_a_call(item: Any) -> bool:
    """Whether the runner is still to make it. What the provider has run itself has no `call_id`."""
    return getattr(item, "call_id", None) is not None and item.type.endswith("_call")


def text_of(holder: Any) -> str:
    """Of a message or of one of its parts. A refusal is shown to the buyer too."""
    if getattr(holder, "type", None) == "message":
        return "".join(text_of(part) for part in holder.content or [])
    return str(getattr(holder, "text", None) or getattr(holder, "refusal", None) or "")


def draft_of(output: Sequence[Any], response_id: str | None) -> Draft:
    def call_of(item: Any) -> ToolCall:
        given = (getattr(item, name, None) for name in ("arguments", "input", "action", "actions", "operation"))
        return ToolCall(getattr(item, "name", None) or item.type, next(filter(None, given), ""))

    texts = [text_of(item) for item in output if item.type == "message"]
    calls = [call_of(item) for item in output if is_a_call(item)]
    return Draft(BETWEEN_MESSAGES.join(filter(None, texts)), calls, (output, response_id))


def message_with(text: str, message_id: str) -> ResponseOutputMessage:
    """It has no annotations and no logprobs, which can hold a refused text."""
    part = ResponseOutputText(type="output_text", text=text, annotations=[], logprobs=[])
    return ResponseOutputMessage(id=message_id, type="message", role="assistant", status="completed", content=[part])
