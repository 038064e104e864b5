"""The guard around an agent, which also closes the ways that lead past its model."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest
from langchain_core.messages import ToolMessage

from ..adapting import Options, Settings
from ..guard import Guard
from ..reply import Reply
from ..results import Json
from .messages import context_of
from .model import GuardedChatModel


def create_guarded_agent(
    model: Any,
    tools: Sequence[Any] | None = None,
    *,
    guard: Guard,
    records: Collection[str] = (),
    unchecked_tools: Collection[str] = (),
    options: Options = None,
    price_list: bool | Json = False,
    middleware: Sequence[AgentMiddleware[Any, Any]] = (),
    **others: Any,
) -> Any:
    """LangChain's `create_agent`, with its text, tool calls and direct results checked."""
    settings = Settings(guard, records, unchecked_tools, options, price_list)
    # The first is the outermost. So a result is checked as others have left it, and whichever model they chose.
    return create_agent(
        model, tools, middleware=[_CheckResults(settings), *middleware, _GuardModel(settings)], **others
    )


class _GuardModel(AgentMiddleware[Any, Any]):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def _guarded(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        model = request.model
        if isinstance(model, GuardedChatModel):
            return request.override(model=model.model_copy(update={"checks_direct_results": True}))
        return request.override(model=GuardedChatModel(model, **vars(self._settings), checks_direct_results=True))

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        return handler(self._guarded(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        return await handler(self._guarded(request))


class _CheckResults(AgentMiddleware[Any, Any]):
    """Checks the result of a `return_direct` tool, which is the reply."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def _replies(self, request: ToolCallRequest, result: Any) -> list[tuple[ToolMessage, Reply]]:
        if not (request.tool and request.tool.return_direct):
            return []
        # A tool may give a command that has its message in it.
        update = getattr(result, "update", None)
        messages = update.get("messages", []) if isinstance(update, dict) else [result]

        def reply_for(message: ToolMessage) -> Reply:
            ours: Json = {"context": context_of([*request.state["messages"], message])}
            return Reply(self._settings.guard, **ours | self._settings.for_a_reply())

        return [(message, reply_for(message)) for message in messages if isinstance(message, ToolMessage)]

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        result = handler(request)
        for message, reply in self._replies(request, result):
            list(reply.finish(str(message.text)))
            _hold_unless_sent(message, reply)
        return result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        result = await handler(request)
        for message, reply in self._replies(request, result):
            async for _text in reply.afinish(str(message.text)):
                pass
            _hold_unless_sent(message, reply)
        return result


def _hold_unless_sent(message: ToolMessage, reply: Reply) -> None:
    if reply.result.text and not reply.result.sent:
        message.content, message.artifact = reply.result.text, None
