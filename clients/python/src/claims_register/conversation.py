"""Fits a conversation into one request. The register reads its form, whichever API it is from."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .results import Json

MOST_MESSAGES, MOST_BYTES, EXCERPT_CHARS = 500, 400_000, 16_000
# The register reads none of these, and they can be large.
UNREAD_TYPES = ("image", "audio", "file", "document", "reasoning", "thinking")
UNREAD_FIELDS = ("inlineData", "inline_data")


def encoded(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False, default=str).encode(errors="replace")


def plain(value: Any) -> Any:
    """An SDK's objects as JSON, with no NUL, which the register does not take."""
    if hasattr(value, "model_dump"):
        value = value.model_dump(exclude_none=True)
    if isinstance(value, Mapping):
        return {plain(name): plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value.replace("\0", "") if isinstance(value, str) else value


def _is_read(part: Any) -> bool:
    if not isinstance(part, dict):
        return True
    words = str(part.get("type")).split("_")
    is_unread = any(word in UNREAD_TYPES for word in words) and words[-1] not in ("call", "output")
    return not is_unread and not any(name in part for name in UNREAD_FIELDS)


def _without_unread_parts(message: Any) -> Any:
    if not isinstance(message, dict):
        return message
    lists = (name for name in ("content", "parts", "output") if isinstance(message.get(name), list))
    return message | {name: [_without_unread_parts(part) for part in message[name] if _is_read(part)] for name in lists}


def _is_a_result(message: Json) -> bool:
    parts = message.get("content") or message.get("parts")
    names = ("tool_use_id", "functionResponse", "function_response")
    has_only_results = isinstance(parts, list) and all(isinstance(p, dict) and p.keys() & names for p in parts)
    return message.get("role") in ("tool", "function", "record") or "output" in message or has_only_results


def _excerpt(message: Json) -> Json:
    """A cut could change a figure, so what is cut is no record."""
    content = next((message[name] for name in ("content", "text", "output", "parts") if message.get(name)), "")
    return {
        "role": "tool",
        "text": (content if isinstance(content, str) else encoded(content).decode())[:EXCERPT_CHARS],
    }


def within_limits(conversation: Iterable[Any], has_records: bool) -> tuple[list[Json], bool]:
    """The latest messages that fit, and whether any are left out.

    None is left out between them, since an older one would then set the wrong topic.
    """
    given = list(conversation)
    messages = [plain(message) for message in given[-MOST_MESSAGES:]]
    if not all(isinstance(message, dict) and message.keys() & ("role", "type") for message in messages):
        raise TypeError('`context` is a list of your model\'s messages, or of {"role": "buyer", "text": ...} turns.')
    kept: list[Json] = []
    room, is_cut = MOST_BYTES, len(given) > MOST_MESSAGES
    for message in reversed([_without_unread_parts(message) for message in messages if _is_read(message)]):
        size, is_a_result = len(encoded(message)), _is_a_result(message)
        may_be_a_record = message.get("role") == "record" or (has_records and is_a_result)
        if size > (room // 2 if may_be_a_record else EXCERPT_CHARS) and (
            is_a_result or message.get("role") in ("system", "developer")
        ):
            message = _excerpt(message)
        if (room := room - len(encoded(message))) < 0:
            return kept[::-1], True
        kept.append(message)
    return kept[::-1], is_cut
