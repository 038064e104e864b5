"""The guard around a model. Its text and its tool calls reach the runner only once they are allowed."""

import dataclasses
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Collection
from typing import Any

from agents import HostedMCPTool, ItemHelpers, Model, ModelResponse, ModelSettings, MultiProvider, Tool, Usage
from agents.items import TResponseInputItem, TResponseStreamEvent
from agents.models.fake_id import FAKE_RESPONSES_ID

from ..adapting import Options, Settings
from ..guard import Guard
from ..reply import Draft, Reply, names
from ..results import Json
from .output import draft_of, is_a_call, message_with
from .stream import HeldEvents

log = logging.getLogger(__name__)

KEPT_CONVERSATIONS = 512
NOT_MADE = "This call was not made."


@dataclasses.dataclass(frozen=True)
class Conversation:
    items: list[Any]
    is_partial: bool = False


class GuardedModel(Model):
    """Wraps a model, or a model's name. `GuardedAgent` does this for you, and closes the ways around a model too."""

    def __init__(
        self,
        model: Model | str | None,
        guard: Guard,
        *,
        records: Collection[str] = (),
        unchecked_tools: Collection[str] = (),
        options: Options = None,
        price_list: bool | Json = False,
    ) -> None:
        self.inner = model if isinstance(model, Model) else MultiProvider().get_model(model)
        self.settings = Settings(guard, records, unchecked_tools, options, price_list)
        # By the ids of a response and of its calls. Where the provider keeps a conversation, no input repeats it.
        self._conversations: OrderedDict[str, Conversation] = OrderedDict()

    def conversation_up_to(self, *ids: str | None) -> Conversation:
        known = (self._conversations.get(each) for each in ids if each)
        return next(filter(None, known), Conversation([], is_partial=True))

    def keep(self, conversation: Conversation, ids: list[str]) -> None:
        for each in ids:
            self._conversations[each] = conversation
            self._conversations.move_to_end(each)
        while len(self._conversations) > KEPT_CONVERSATIONS:
            self._conversations.popitem(last=False)

    async def get_response(
        self, system_instructions: str | None, input: str | list[TResponseInputItem], *arguments: Any, **named: Any
    ) -> ModelResponse:
        turn = await _Turn.of(self, system_instructions, input, arguments, named)
        response = await self.inner.get_response(turn.instructions, input, **turn.named)
        draft = turn.noted(response.output, response.response_id)
        text = "".join([text async for text in turn.reply.afinish(draft.text, draft)])
        output = response.output
        if turn.reply.draft is not draft or text != draft.text:
            first = turn.reply.draft or draft
            others = [item for item in first.original[0] if not is_a_call(item)]
            message_id = next((item.id for item in others if item.type == "message"), FAKE_RESPONSES_ID)
            output = [item for item in others if item.type != "message"] if turn.reply.draft else []
            output += [message_with(text, message_id)] if text else []
            output += turn.allowed_calls()
        response.usage.add(turn.usage)
        return dataclasses.replace(response, output=output, response_id=await turn.end(output))

    async def stream_response(
        self, system_instructions: str | None, input: str | list[TResponseInputItem], *arguments: Any, **named: Any
    ) -> AsyncIterator[TResponseStreamEvent]:
        turn, held = await _Turn.of(self, system_instructions, input, arguments, named), HeldEvents()
        async with turn.reply as reply:
            async for event in self.inner.stream_response(turn.instructions, input, **turn.named):
                if event.type == "response.completed":
                    async for ending in turn.end_stream(held, event):
                        yield ending
                    continue
                allowed = "".join([text async for text in reply.afeed(held.add(event))])
                for released in held.release(allowed, with_calls=self.settings.guard.shadow):
                    yield released

    def get_default_model_settings(self) -> ModelSettings | None:
        return self.inner.get_default_model_settings()

    def get_retry_advice(self, request: Any) -> Any:
        return self.inner.get_retry_advice(request)

    def _get_request_settings(self, settings: ModelSettings, **named: Any) -> ModelSettings:
        return self.inner._get_request_settings(settings, **named)

    async def _cleanup_on_run_end(self, owner: object) -> None:
        await self.inner._cleanup_on_run_end(owner)

    async def close(self) -> None:
        await self.inner.close()


class _Turn:
    """One call of the model, with its second tries."""

    def __init__(self, model: GuardedModel, instructions: str | None, given: list[Any], named: Json, options: Json):
        self.model, self.instructions, self.items, self.named = model, instructions, given, named
        self.usage = Usage()  # Of the second tries.
        self._last = Draft("")
        is_kept = bool(named.get("conversation_id") or named.get("previous_response_id"))
        call_ids = (item.get("call_id") for item in given if isinstance(item, dict))
        before = Conversation([{"role": "system", "content": instructions or ""}])
        before = model.conversation_up_to(named.get("previous_response_id"), *call_ids) if is_kept else before
        self._conversation = Conversation([*before.items, *given], before.is_partial)
        ours: Json = {"context": self._conversation.items, "partial_context": before.is_partial}
        ours |= {"revise": self._revise, "redraft": self._ask}
        self.reply = Reply(model.settings.guard, **ours | options)

    @classmethod
    async def of(
        cls, model: GuardedModel, instructions: str | None, given: Any, arguments: tuple[Any, ...], named: Json
    ) -> "_Turn":
        named = (
            dict(zip(("model_settings", "tools", "output_schema", "handoffs", "tracing"), arguments, strict=False))
            | named
        )
        tools: list[Tool] = named.get("tools") or []
        for tool in tools:
            if isinstance(tool, HostedMCPTool):
                model.settings.refuse_hosted_server(tool.tool_config["server_label"])
        options = model.settings.for_a_reply()
        # What a handoff is given goes only to another agent.
        handoffs = [handoff.tool_name for handoff in named.get("handoffs") or []]
        options["unchecked_tools"] = [*names(options["unchecked_tools"]), *handoffs]
        turn = cls(model, instructions, ItemHelpers.input_to_new_input_list(given), named, options)
        if (query := model.settings.price_list_query(options)) is not None:
            turn.instructions = "\n\n".join(
                filter(None, [instructions, await model.settings.guard.aprice_list(**query)])
            )
        return turn

    def noted(self, output: list[Any], response_id: str | None) -> Draft:
        self._last = draft_of(output, response_id)
        return self._last

    def allowed_calls(self) -> list[Any]:
        return [item for item in self.reply.draft.original[0] if is_a_call(item)] if self.reply.draft else []

    def _unmade_calls(self) -> list[Any]:
        """A provider that keeps the conversation takes no more until each call in it has a result."""
        calls = [item for item in self._last.original[0] if is_a_call(item)]
        return [{"type": f"{call.type}_output", "call_id": call.call_id, "output": NOT_MADE} for call in calls]

    async def _send(self, items: list[Any], **changes: Any) -> Draft:
        response = await self.model.inner.get_response(self.instructions, items, **self.named | changes)
        self.usage.add(response.usage)
        return self.noted(response.output, response.response_id)

    async def _ask(self, instruction: str) -> Draft:
        # A provider's conversation has the question already.
        before = self._unmade_calls() if self.named.get("conversation_id") else self.items
        return await self._send([*before, {"role": "user", "content": instruction}])

    async def _revise(self, instruction: str) -> str:
        if self.named.get("conversation_id") and self.allowed_calls():
            # That conversation takes nothing more until those calls have run, so this is asked outside it.
            asked = [*self._conversation.items, {"role": "user", "content": instruction}]
            draft = await self._send(asked, conversation_id=None)
        else:
            draft = await self._ask(instruction)
        # What comes with a tool call is no answer.
        return "" if draft.calls else draft.text

    async def _last_response_id(self) -> str | None:
        """The response that the provider is to go on from."""
        if self.reply.draft and self.reply.draft.calls:
            self._last = self.reply.draft
        elif self._last.calls and self._last.original[1] not in (None, FAKE_RESPONSES_ID):
            changes = {"model_settings": self.named["model_settings"].resolve(ModelSettings(tool_choice="none"))}
            changes |= {} if self.named.get("conversation_id") else {"previous_response_id": self._last.original[1]}
            try:
                await self._send(self._unmade_calls(), **changes)
            except Exception as error:
                log.warning("the provider was not told that its calls were not made: %s", error)
                return None
        response_id: str | None = self._last.original[1]
        return response_id

    async def end(self, output: list[Any]) -> str | None:
        response_id = await self._last_response_id()
        ids = [response_id, *(item.call_id for item in output if is_a_call(item))]
        conversation = Conversation([*self._conversation.items, *output], self._conversation.is_partial)
        self.model.keep(conversation, [each for each in ids if each and each != FAKE_RESPONSES_ID])
        return response_id

    async def end_stream(self, held: HeldEvents, completed: Any) -> AsyncIterator[Any]:
        response, reply = completed.response, self.reply
        draft = self.noted(response.output, response.id)
        is_as_fed = draft.text.startswith(held.fed)
        rest = draft.text.removeprefix(reply.result.text) if is_as_fed else None
        first_text = None
        async for text in reply.afinish(draft.text.removeprefix(held.fed) if is_as_fed else "", draft):
            if text == rest and reply.draft is draft and reply.result.text == draft.text:
                first_text = text
            else:
                for event in held.other_text(text):
                    yield event
        if reply.draft is draft and reply.result.text == draft.text and (first_text or not rest) and is_as_fed:
            for event in held.release(first_text or "", with_calls=True):
                yield event
            await self.end(response.output)
            yield completed
            return
        # The reasoning that led to a call goes with it, since a provider may take neither alone.
        own = reply.draft.original[0] if reply.draft and reply.draft.calls else []
        for event in held.other_ending(
            [item for item in own if item.type != "message" and item not in held.done_items]
        ):
            yield event
        # A client may hold a stream to the id that it began with, so that changes only where the calls have.
        self._last = draft if reply.draft is draft and not self._last.calls else self._last
        changes = {"output": held.done_items, "id": await self.end(held.done_items)}
        yield completed.model_copy(update={"response": response.model_copy(update=changes)})
