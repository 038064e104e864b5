"""Reads LangChain's messages for the register, and makes the ones that go on in a draft's place."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ChatMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGenerationChunk

from ..reply import Draft, Reply, ToolCall
from ..results import Json

Message = TypeVar("Message", bound=BaseMessage)
REASONING = ("reasoning", "thinking", "redacted_thinking", "reasoning_content")


def context_of(messages: Sequence[BaseMessage]) -> list[Json]:
    def as_openai_has_it(message: BaseMessage) -> Json:
        if isinstance(message, ToolMessage):
            is_error = message.status == "error"
            return {"role": "tool", "tool_call_id": message.tool_call_id, "name": message.name, "is_error": is_error}
        if isinstance(message, AIMessage):
            return {"role": "assistant", "tool_calls": message.tool_calls}
        if isinstance(message, ChatMessage) and message.role in ("user", "assistant"):
            return {"role": message.role}
        return {"role": "user" if isinstance(message, HumanMessage) else "system"}

    return [as_openai_has_it(message) | {"content": str(message.text)} for message in messages]


def _text_in(block: str | Json) -> str | None:
    """None for a block that is no text. A refusal is shown to the buyer too."""
    if isinstance(block, str):
        return block
    block = block.get("value", {}) if block.get("type") == "non_standard" else block
    return block.get(block["type"]) or "" if block.get("type") in ("text", "refusal") else None


def text_of(message: BaseMessage) -> str:
    if message.additional_kwargs.get("audio"):
        raise TypeError("A model's audio cannot be checked. Have it write text, and speak what the guard lets through.")
    blocks = [message.content] if isinstance(message.content, str) else message.content
    return "".join(_text_in(block) or "" for block in blocks) + (message.additional_kwargs.get("refusal") or "")


def draft_of(message: BaseMessage) -> Draft:
    calls = [*message.tool_calls, *message.invalid_tool_calls] if isinstance(message, AIMessage) else []
    checked = [ToolCall(call["name"] or "", call["args"]) for call in calls]
    if old_style := message.additional_kwargs.get("function_call"):
        checked.append(ToolCall(old_style["name"], old_style["arguments"]))
    return Draft(text_of(message), checked, message)


def with_text(message: Message, text: str) -> Message:
    """The message with its tool calls, usage and other blocks, and only this text."""
    content: Any = text
    if isinstance(message.content, list):
        content = [block for block in message.content if _text_in(block) is None]
        first = next(
            (place for place, block in enumerate(message.content) if _text_in(block) is not None), len(content)
        )
        own = next((block for block in message.content[first : first + 1] if isinstance(block, dict)), {})
        block = {"type": "text", "text": text} | {name: own[name] for name in ("id", "index") if name in own}
        content[first:first] = [block] if text else []
    # These spell the text out too.
    metadata = {name: value for name, value in message.response_metadata.items() if name != "logprobs"}
    extras = {name: value for name, value in message.additional_kwargs.items() if name not in ("parsed", "refusal")}
    return message.model_copy(update={"content": content, "response_metadata": metadata, "additional_kwargs": extras})


def allowed_message(reply: Reply, first: Draft) -> BaseMessage:
    """What goes on, once the reply is finished."""
    if reply.draft is None:
        return AIMessage(reply.result.text, id=first.original.id, usage_metadata=first.original.usage_metadata)
    message: BaseMessage = reply.draft.original
    return message if reply.result.text == reply.draft.text else with_text(message, reply.result.text)


def as_chunk(message: BaseMessage) -> AIMessageChunk:
    """A model that cannot stream gives one whole message."""
    return message if isinstance(message, AIMessageChunk) else AIMessageChunk(**message.model_dump(exclude={"type"}))


class HeldChunks:
    """Takes the text and the tool calls out of a stream, and makes chunks of the same shape for what is allowed."""

    def __init__(self) -> None:
        self._all: list[AIMessageChunk] = []
        self._waiting: list[AIMessageChunk] = []
        self._block: Json | None = None

    def add(self, given: BaseMessage) -> Iterator[ChatGenerationChunk]:
        """Yields the chunk without its text, unless a call has begun."""
        chunk = as_chunk(given)
        self._all.append(chunk)
        blocks = [block for block in chunk.content if isinstance(block, dict)]
        if isinstance(chunk.content, list):
            # A text that is no block would be lost when the chunks are added up.
            self._block = self._block or {"type": "text", "index": "lc_guard"}
        for block in (block for block in blocks if _text_in(block) is not None):
            self._block = {"type": "text"} | {name: block[name] for name in ("index",) if name in block}
        has_a_call = chunk.tool_call_chunks or chunk.tool_calls or chunk.additional_kwargs.get("function_call")
        is_known = all(_text_in(block) is not None or block.get("type") in REASONING for block in blocks)
        bare = with_text(chunk, "").model_copy(update={"chunk_position": None})
        bare.response_metadata.pop("id", None)
        if self._waiting or has_a_call or not is_known:
            self._waiting.append(bare)
        else:
            yield ChatGenerationChunk(message=bare)

    def draft(self) -> Draft:
        return draft_of(self._all[0] + self._all[1:] if self._all else AIMessageChunk(content=""))

    def of(self, text: str) -> ChatGenerationChunk:
        content: Any = [self._block | {"text": text}] if self._block else text
        return ChatGenerationChunk(message=AIMessageChunk(content=content, id=self._all[0].id))

    def rest(self, reply: Reply, first: Draft) -> Iterator[ChatGenerationChunk]:
        """The calls that may be made, and the id of the response that a provider is to go on from."""
        if reply.draft is first:
            yield from (ChatGenerationChunk(message=chunk) for chunk in self._waiting)
        elif reply.draft:
            calls = reply.draft.original.tool_calls
            yield ChatGenerationChunk(message=AIMessageChunk(content="", tool_calls=calls, id=self._all[0].id))
        if reply.draft and (response_id := reply.draft.original.response_metadata.get("id")):
            ending = AIMessageChunk(content="", response_metadata={"id": response_id}, id=self._all[0].id)
            yield ChatGenerationChunk(message=ending)
