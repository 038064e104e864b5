"""The guard as a chat model for LangChain and LangGraph, which stream a model's text before any middleware sees it."""

from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.runnables.config import var_child_runnable_config
from pydantic import Field, InstanceOf

from .guard import Guard, Json, Reply, Revise

Message = TypeVar("Message", bound=BaseMessage)


@contextmanager
def _unseen() -> Iterator[None]:
    """Keeps the caller's callbacks from the inner model. They would stream its text out unchecked."""
    token = var_child_runnable_config.set(None)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def context_of(messages: Sequence[BaseMessage], records: Collection[str] = ()) -> list[Json]:
    """The turns of a model's input. Results of the tools in `records` are the buyer's records."""
    tools = {call["id"]: call["name"] for each in messages if isinstance(each, AIMessage) for call in each.tool_calls}

    def role(message: BaseMessage) -> str:
        if isinstance(message, ToolMessage):
            is_record = tools.get(message.tool_call_id, message.name) in records and message.status != "error"
            return "record" if is_record else "tool"
        return "buyer" if isinstance(message, HumanMessage) else "agent" if isinstance(message, AIMessage) else "tool"

    return [{"role": role(message), "text": str(message.text)} for message in messages]


def _is_text(block: str | Json) -> bool:
    return isinstance(block, str) or block.get("type") == "text"


def _with_text(message: Message, text: str) -> Message:
    """The message with its tool calls, usage and other blocks, and only this text."""
    texts = iter([text])

    def rewritten(block: str | Json) -> str | Json:
        return next(texts, "") if isinstance(block, str) else block | {"text": next(texts, "")}

    content = message.content
    blocks = text if isinstance(content, str) else [rewritten(each) if _is_text(each) else each for each in content]
    # These spell the text out too.
    metadata = {name: value for name, value in message.response_metadata.items() if name != "logprobs"}
    extras = {name: value for name, value in message.additional_kwargs.items() if name != "parsed"}
    return message.model_copy(update={"content": blocks, "response_metadata": metadata, "additional_kwargs": extras})


class _Chunks:
    """Takes the text out of a stream's chunks, and makes chunks of the same shape for what the guard releases."""

    def __init__(self) -> None:
        self._block: Json | None = None
        self._id: str | None = None

    def without_text(self, chunk: BaseMessage) -> ChatGenerationChunk:
        if not isinstance(chunk, AIMessageChunk):
            # A model that cannot stream gives one whole message.
            chunk = AIMessageChunk(**chunk.model_dump(exclude={"type"}))
        self._id = chunk.id
        for block in chunk.content if isinstance(chunk.content, list) else []:
            if isinstance(block, dict) and _is_text(block):
                self._block = {name: block[name] for name in ("type", "index") if name in block}
        return ChatGenerationChunk(message=_with_text(chunk, "").model_copy(update={"chunk_position": None}))

    def of(self, text: str) -> ChatGenerationChunk:
        content: Any = [self._block | {"text": text}] if self._block else text
        return ChatGenerationChunk(message=AIMessageChunk(content=content, id=self._id))


class GuardedChatModel(BaseChatModel):
    """Wraps a chat model. Its text reaches callers, callbacks and a graph's state only through the guard.

    `options` are those of `Reply`, or a function that returns them for each reply.
    """

    inner: InstanceOf[Runnable[Any, Any]] = Field(exclude=True)
    guard: InstanceOf[Guard] = Field(exclude=True)
    records: list[str] = []
    options: Json | Callable[[], Json] = Field(default={}, exclude=True)

    def __init__(self, model: Runnable[Any, Any], guard: Guard, **fields: Any) -> None:
        # A cached answer would go out with no check.
        ours: Json = {"inner": model, "guard": guard, "profile": getattr(model, "profile", None), "cache": False}
        super().__init__(**ours, **fields)

    @property
    def _llm_type(self) -> str:
        return "claims-register"

    def bind_tools(self, tools: Sequence[Any], **named: Any) -> "GuardedChatModel":
        return self.model_copy(update={"inner": cast(BaseChatModel, self.inner).bind_tools(tools, **named)})

    def with_structured_output(self, *_arguments: Any, **_named: Any) -> NoReturn:
        raise NotImplementedError(
            "Structured output comes as a tool's arguments, which would go unchecked. "
            "Call this on the inner model, and give the buyer's text to `guard.send`."
        )

    def _reply(self, messages: list[BaseMessage], revise: Revise) -> Reply:
        ours: Json = {"context": context_of(messages, self.records), "revise": revise}
        return Reply(self.guard, **ours | (self.options() if callable(self.options) else self.options))

    def _sync_reply(self, messages: list[BaseMessage], named: Json) -> Reply:
        def revise(instruction: str) -> str:
            with _unseen():
                return _answer_in(self.inner.invoke([*messages, HumanMessage(instruction)], **named))

        return self._reply(messages, revise)

    def _async_reply(self, messages: list[BaseMessage], named: Json) -> Reply:
        async def revise(instruction: str) -> str:
            with _unseen():
                return _answer_in(await self.inner.ainvoke([*messages, HumanMessage(instruction)], **named))

        return self._reply(messages, revise)

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> ChatResult:
        with _unseen():
            draft = self.inner.invoke(messages, stop=stop, **named)
        return _result(draft, "".join(self._sync_reply(messages, named).finish(str(draft.text))))

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> ChatResult:
        with _unseen():
            draft = await self.inner.ainvoke(messages, stop=stop, **named)
        reply = self._async_reply(messages, named)
        return _result(draft, "".join([text async for text in reply.afinish(str(draft.text))]))

    def _stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> Iterator[ChatGenerationChunk]:
        chunks = _Chunks()
        named.pop("stream", None)
        with self._sync_reply(messages, named) as reply:
            drafts = self.inner.stream(messages, stop=stop, **named)
            while True:
                with _unseen():
                    if (chunk := next(drafts, None)) is None:
                        break
                yield chunks.without_text(chunk)
                yield from map(chunks.of, reply.feed(str(chunk.text)))
            yield from map(chunks.of, reply.finish())

    async def _astream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        chunks = _Chunks()
        named.pop("stream", None)
        async with self._async_reply(messages, named) as reply:
            drafts = self.inner.astream(messages, stop=stop, **named)
            while True:
                with _unseen():
                    if (chunk := await anext(drafts, None)) is None:
                        break
                yield chunks.without_text(chunk)
                async for text in reply.afeed(str(chunk.text)):
                    yield chunks.of(text)
            async for text in reply.afinish():
                yield chunks.of(text)


def _answer_in(message: AIMessage) -> str:
    """What comes with a tool call is no answer."""
    return "" if message.tool_calls else str(message.text)


def _result(draft: BaseMessage, text: str) -> ChatResult:
    return ChatResult(generations=[ChatGeneration(message=draft if text == draft.text else _with_text(draft, text))])
