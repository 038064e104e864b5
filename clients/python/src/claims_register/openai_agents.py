"""The guard as a model for the OpenAI Agents SDK, whose own output guardrails run only after a stream has gone out."""

import json
import uuid
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from typing import Any

from agents import ItemHelpers, Model, ModelResponse, ModelSettings, MultiProvider, TResponseInputItem
from agents.items import TResponseStreamEvent
from openai.types.responses import ResponseTextDeltaEvent

from .guard import Guard, Json, Reply

ROLES = {"user": "buyer", "assistant": "agent"}


def context_of(instructions: str | None, items: list[Any], records: Collection[str] = ()) -> list[Json]:
    """The turns of a model's input. Results of the tools in `records` are the buyer's records."""
    turns, tools = [{"role": "tool", "text": instructions or ""}], {}
    for item in (each if isinstance(each, Mapping) else each.model_dump() for each in items):
        if item.get("type") == "function_call":
            tools[item["call_id"]] = item["name"]
        elif "output" in item:
            is_record = tools.get(item.get("call_id"), item.get("name")) in records
            turns.append({"role": "record" if is_record else "tool", "text": _text_of(item["output"])})
        elif "role" in item:
            turns.append({"role": ROLES.get(item["role"], "tool"), "text": _text_of(item.get("content"))})
    return turns


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part, Mapping) and "text" in part)
    return content if isinstance(content, str) else json.dumps(content or "", default=str).strip('"')


def _text_parts(holder: Any) -> list[Any]:
    """Whatever holds a whole text, in a response or in an event of its stream."""
    if getattr(holder, "type", None) in ("output_text", "response.output_text.done"):
        return [holder]
    inside = [getattr(holder, name, None) for name in ("response", "item", "part")]
    for name in ("output", "content"):
        inside += found if isinstance(found := getattr(holder, name, None), list) else []
    return [part for each in inside if each is not None for part in _text_parts(each)]


def _replace(part: Any, text: str) -> None:
    if part.text != text:
        # These describe the refused text, and can hold it.
        vars(part).update({name: [] for name in ("logprobs", "annotations") if name in vars(part)}, text=text)


class GuardedModel(Model):
    """Wraps a model, or a model's name. Its text reaches the runner only through the guard.

    `options` are those of `Reply`, or a function that returns them for each reply.
    """

    def __init__(
        self,
        model: Model | str,
        guard: Guard,
        *,
        records: Collection[str] = (),
        options: Json | Callable[[], Json] | None = None,
    ) -> None:
        self.inner = MultiProvider().get_model(model) if isinstance(model, str) else model
        self.guard, self.options = guard, options or {}
        self.records = [records] if isinstance(records, str) else records

    def _replies(
        self, instructions: str | None, given: str | list[TResponseInputItem], *arguments: Any, **named: Any
    ) -> Callable[[], Reply]:
        """One response can hold several texts. Each gets a `Reply`, and together they are one action."""
        items = ItemHelpers.input_to_new_input_list(given)

        async def revise(instruction: str) -> str:
            asked: list[TResponseInputItem] = [*items, {"role": "user", "content": instruction}]
            response = await self.inner.get_response(instructions, asked, *arguments, **named)
            # What comes with a tool call is no answer.
            calls_a_tool = any(item.type == "function_call" for item in response.output)
            return "" if calls_a_tool else "".join(part.text for part in _text_parts(response))

        ours: Json = {
            "id": uuid.uuid4().hex,
            "context": context_of(instructions, items, self.records),
            "revise": revise,
        }
        options = ours | (self.options() if callable(self.options) else self.options)
        return lambda: Reply(self.guard, **options)

    async def get_response(
        self, system_instructions: str | None, input: str | list[TResponseInputItem], *arguments: Any, **named: Any
    ) -> ModelResponse:
        new_reply = self._replies(system_instructions, input, *arguments, **named)
        response = await self.inner.get_response(system_instructions, input, *arguments, **named)
        for part in _text_parts(response):
            _replace(part, "".join([text async for text in new_reply().afinish(part.text)]))
        return response

    async def stream_response(
        self, system_instructions: str | None, input: str | list[TResponseInputItem], *arguments: Any, **named: Any
    ) -> AsyncIterator[TResponseStreamEvent]:
        new_reply = self._replies(system_instructions, input, *arguments, **named)
        reply, draft, delta = new_reply(), "", None
        # Later events repeat a text whole. This has what went out in place of each.
        released: dict[str, str] = {}
        try:
            async for event in self.inner.stream_response(system_instructions, input, *arguments, **named):
                if isinstance(event, ResponseTextDeltaEvent):
                    draft, delta = draft + event.delta, event
                    async for text in reply.afeed(event.delta):
                        yield delta.model_copy(update={"delta": text, "logprobs": []})
                    continue
                event = event.model_copy(deep=True) if _text_parts(event) else event
                for part in _text_parts(event):
                    if not event.type.endswith((".done", ".completed")):
                        _replace(part, released.get(part.text, ""))
                        continue
                    if part.text and (part.text == draft or part.text not in released):
                        async for text in reply.afinish(part.text.removeprefix(draft)):
                            if delta:
                                yield delta.model_copy(update={"delta": text, "logprobs": []})
                        released[part.text] = reply.result.text
                        reply, draft, delta = new_reply(), "", None
                    _replace(part, released.get(part.text, ""))
                yield event
        finally:
            await reply.__aexit__()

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
