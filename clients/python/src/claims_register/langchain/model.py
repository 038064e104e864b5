"""The guard around a chat model. Its text and tool calls reach callers, callbacks and a graph only once allowed."""

from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, cast

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.runnables.config import var_child_runnable_config
from pydantic import BaseModel, Field, InstanceOf

from ..adapting import Options, Settings
from ..guard import Guard
from ..reply import Draft, Reply
from ..results import HeldError, Json
from .messages import HeldChunks, allowed_message, context_of, draft_of, text_of


@contextmanager
def _unseen() -> Iterator[None]:
    """Keeps the caller's callbacks from the inner model. They would stream its text out unchecked."""
    token = var_child_runnable_config.set(None)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _without_callbacks(value: Any, taken: list[Any]) -> Any:
    """A copy of a model, or of what wraps one, with its own callbacks moved to `taken`."""
    if isinstance(value, list):
        return [_without_callbacks(each, taken) for each in value]
    if not isinstance(value, Runnable) or not isinstance(value, BaseModel):
        return value
    fields, count = vars(value), len(taken)
    changes = {name: _without_callbacks(each, taken) for name, each in fields.items() if name != "callbacks"}
    config = fields["config"] if isinstance(fields.get("config"), dict) else {}
    for callbacks in (fields.get("callbacks"), config.get("callbacks")):
        taken += callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks or []
    changes |= {"callbacks": None} if fields.get("callbacks") else {}
    changes |= {"config": config | {"callbacks": None}} if config.get("callbacks") else {}
    return value.model_copy(update=changes) if len(taken) > count else value


class GuardedChatModel(BaseChatModel):
    """Wraps a chat model. `create_guarded_agent` does this for you, and checks a tool's result as the reply too."""

    inner: InstanceOf[Runnable[Any, Any]] = Field(exclude=True)
    settings: InstanceOf[Settings] = Field(exclude=True)
    # LangChain chooses how to ask for structured output by this.
    model_name: str | None = None
    checks_direct_results: bool = False
    must_call_a_tool: bool = False

    def __init__(
        self,
        model: Runnable[Any, Any],
        guard: Guard,
        *,
        records: Collection[str] = (),
        unchecked_tools: Collection[str] = (),
        options: Options = None,
        price_list: bool | Json = False,
        **fields: Any,
    ) -> None:
        callbacks: list[Any] = []
        names = (getattr(model, name, None) for name in ("model_name", "model", "model_id"))
        ours: Json = {
            "inner": _without_callbacks(model, callbacks),
            "settings": Settings(guard, records, unchecked_tools, options, price_list),
            "model_name": next((name for name in names if isinstance(name, str)), None),
            "profile": getattr(model, "profile", None),
            # A cached answer would go out with no check.
            "cache": False,
        }
        if callbacks:
            given = fields.get("callbacks") or []
            fields["callbacks"] = [*callbacks, *(given.handlers if isinstance(given, BaseCallbackManager) else given)]
        super().__init__(**ours, **fields)

    @property
    def _llm_type(self) -> str:
        return "claims-register"

    def _should_stream(self, *, async_api: bool, run_manager: Any = None, **named: Any) -> bool:
        """The callbacks of an inner model with `streaming=True` still get their tokens."""
        wants_tokens = getattr(self.inner, "streaming", None) is True
        return super()._should_stream(async_api=async_api, run_manager=run_manager, **named) or wants_tokens

    def bind_tools(self, tools: Sequence[Any], **named: Any) -> "GuardedChatModel":
        for tool in tools:
            if isinstance(tool, dict) and tool.get("type") in ("mcp", "mcp_toolset"):
                self.settings.refuse_hosted_server(tool.get("server_label") or tool.get("mcp_server_name", ""))
            if getattr(tool, "return_direct", False) and not (self.checks_direct_results or self.settings.guard.shadow):
                raise TypeError(
                    f"The result of {tool.name} goes straight to the buyer, where a guarded model cannot check it. "
                    "Make the agent with `create_guarded_agent`, or leave out `return_direct`."
                )
        inner = cast(BaseChatModel, self.inner).bind_tools(tools, **named)
        must_call_a_tool = named.get("tool_choice") not in (None, False, "auto", "none")
        return self.model_copy(update={"inner": inner, "must_call_a_tool": must_call_a_tool})

    def _prepare(self, messages: list[BaseMessage], named: Json) -> tuple[list[BaseMessage], Reply]:
        def redraft(instruction: str) -> Draft:
            with _unseen():
                return draft_of(self.inner.invoke([*prompt, HumanMessage(instruction)], **named))

        options = self.settings.for_a_reply()
        query = self.settings.price_list_query(options)
        prompt = messages if query is None else _with_system(messages, self.settings.guard.price_list(**query))
        ours = {"revise": lambda instruction: _answer_in(redraft(instruction)), "redraft": redraft}
        return prompt, self._reply(messages, named, ours | options)

    async def _aprepare(self, messages: list[BaseMessage], named: Json) -> tuple[list[BaseMessage], Reply]:
        async def redraft(instruction: str) -> Draft:
            with _unseen():
                return draft_of(await self.inner.ainvoke([*prompt, HumanMessage(instruction)], **named))

        async def revise(instruction: str) -> str:
            return _answer_in(await redraft(instruction))

        options = self.settings.for_a_reply()
        query = self.settings.price_list_query(options)
        prompt = messages if query is None else _with_system(messages, await self.settings.guard.aprice_list(**query))
        return prompt, self._reply(messages, named, {"revise": revise, "redraft": redraft} | options)

    def _reply(self, messages: list[BaseMessage], named: Json, options: Json) -> Reply:
        ours: Json = {"context": context_of(messages), "partial_context": bool(named.get("previous_response_id"))}
        return Reply(self.settings.guard, **ours | options)

    def _end(self, reply: Reply) -> None:
        """A graph that waits for a call would ask again for ever, and a parser would give None."""
        if self.must_call_a_tool and not reply.result.sent and reply.draft is None:
            raise HeldError(reply.result.text)

    def _result(self, reply: Reply, draft: Draft) -> ChatResult:
        self._end(reply)
        return ChatResult(generations=[ChatGeneration(message=allowed_message(reply, draft))])

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> ChatResult:
        prompt, reply = self._prepare(messages, named)
        with _unseen():
            draft = draft_of(self.inner.invoke(prompt, stop=stop, **named))
        list(reply.finish(draft.text, draft))
        return self._result(reply, draft)

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> ChatResult:
        prompt, reply = await self._aprepare(messages, named)
        with _unseen():
            draft = draft_of(await self.inner.ainvoke(prompt, stop=stop, **named))
        async for _text in reply.afinish(draft.text, draft):
            pass
        return self._result(reply, draft)

    def _stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> Iterator[ChatGenerationChunk]:
        named.pop("stream", None)
        (prompt, reply), held = self._prepare(messages, named), HeldChunks()
        with reply:
            chunks = self.inner.stream(prompt, stop=stop, **named)
            while True:
                with _unseen():
                    if (chunk := next(chunks, None)) is None:
                        break
                yield from held.add(chunk)
                yield from map(held.of, reply.feed(text_of(chunk)))
            draft = held.draft()
            yield from map(held.of, reply.finish(draft=draft))
        self._end(reply)
        yield from held.rest(reply, draft)

    async def _astream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **named: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        named.pop("stream", None)
        (prompt, reply), held = await self._aprepare(messages, named), HeldChunks()
        async with reply:
            chunks = self.inner.astream(prompt, stop=stop, **named)
            while True:
                with _unseen():
                    if (chunk := await anext(chunks, None)) is None:
                        break
                for bare in held.add(chunk):
                    yield bare
                async for text in reply.afeed(text_of(chunk)):
                    yield held.of(text)
            draft = held.draft()
            async for text in reply.afinish(draft=draft):
                yield held.of(text)
        self._end(reply)
        for call in held.rest(reply, draft):
            yield call


def _with_system(messages: list[BaseMessage], text: str) -> list[BaseMessage]:
    """Some providers take system messages only at the start."""
    leading = list(takewhile(lambda message: isinstance(message, SystemMessage), messages))
    return [*leading, SystemMessage(text), *messages[len(leading) :]]


def _answer_in(draft: Draft) -> str:
    """What comes with a tool call is no answer."""
    return "" if draft.calls else draft.text
