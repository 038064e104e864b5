"""The guard around an agent, which also closes the ways that lead past its model."""

import inspect
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from agents import Agent, FunctionToolResult, Handoff, RunConfig, RunContextWrapper, Tool, ToolsToFinalOutputResult
from agents.exceptions import UserError

from ..adapting import Options
from ..conversation import encoded, plain
from ..guard import Guard
from ..reply import Reply, names
from ..results import HeldError, Json
from ..steps import awaited
from .model import GuardedModel

Context = TypeVar("Context")


@dataclass(kw_only=True)
class GuardedAgent(Agent[Context]):
    """An `Agent` whose text, tool calls and final output are checked. The other fields are those of `GuardedModel`."""

    guard: Guard
    records: Collection[str] = ()
    unchecked_tools: Collection[str] = ()
    options: Options = None
    price_list: bool | Json = False

    def __post_init__(self) -> None:
        # A clone is given what this has wrapped already.
        self.model = self._guarded = GuardedModel(
            self.model.inner if isinstance(self.model, GuardedModel) else self.model,
            self.guard,
            records=self.records,
            unchecked_tools=self.unchecked_tools,
            options=self.options,
            price_list=self.price_list,
        )
        behavior = self.tool_use_behavior
        behavior = behavior.inner if isinstance(behavior, _CheckedFinalOutput) else behavior
        if behavior != "run_llm_again":
            self.tool_use_behavior = _CheckedFinalOutput(behavior, self._guarded, self.output_type in (None, str))
        super().__post_init__()  # type: ignore[no-untyped-call]
        self._refuse_ways_around(None)

    async def get_all_tools(self, run_context: RunContextWrapper[Context]) -> list[Tool]:
        """The runner calls this before each call of a model."""
        self._refuse_ways_around(_run_config())
        return await super().get_all_tools(run_context)

    def _refuse_ways_around(self, config: RunConfig | None) -> None:
        if config and config.model is not None:
            if not isinstance(config.model, GuardedModel):
                raise UserError(
                    f"`RunConfig(model=...)` would take the place of the guarded model of {self.name}. "
                    "Use `agent.clone(model=...)`, or give the run a `GuardedModel`."
                )
        elif self.model is not self._guarded:
            raise UserError(f"The model of {self.name} was replaced, guard and all. Use `agent.clone(model=...)`.")
        if self.tool_use_behavior != "run_llm_again" and not isinstance(self.tool_use_behavior, _CheckedFinalOutput):
            raise UserError("A `tool_use_behavior` that is set later is not checked. Use `agent.clone(...)`.")
        for tool in self.tools:
            inner = getattr(tool, "_agent_instance", None)
            can_act = isinstance(inner, Agent) and (inner.tools or inner.mcp_servers or inner.handoffs)
            if can_act and not isinstance(inner, GuardedAgent) and tool.name not in names(self.unchecked_tools):
                raise UserError(
                    f"The agent behind {tool.name} has tools of its own. Make it a `GuardedAgent` too, "
                    "or name that tool in `unchecked_tools` if none of them reaches a buyer."
                )
        for handoff in self.handoffs:
            target = handoff._agent_ref() if isinstance(handoff, Handoff) and handoff._agent_ref else handoff
            if isinstance(target, Agent) and not isinstance(target, GuardedAgent):
                raise UserError(f"{self.name} hands buyers over to {target.name}, so make that a `GuardedAgent` too.")


def _run_config() -> RunConfig | None:
    """The SDK shows a run's config to no agent, hook or model, so it is taken from the runner that is calling."""
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("run_config"), RunConfig):
        frame = frame.f_back
    return frame.f_locals["run_config"] if frame else None


@dataclass(frozen=True)
class _CheckedFinalOutput:
    """A `tool_use_behavior` that checks a tool's result where it becomes the reply."""

    inner: Any
    model: GuardedModel
    is_text: bool

    async def __call__(
        self, context: RunContextWrapper[Any], results: list[FunctionToolResult]
    ) -> ToolsToFinalOutputResult:
        chosen = await self._choice(context, results)
        if not chosen.is_final_output:
            return chosen
        outputs = [plain(result.run_item.raw_item) for result in results if result.run_item]
        before = self.model.conversation_up_to(*(output.get("call_id") for output in outputs))
        ours: Json = {"context": [*before.items, *outputs], "partial_context": before.is_partial}
        reply = Reply(self.model.settings.guard, **ours | self.model.settings.for_a_reply())
        output = plain(chosen.final_output)
        # An object's fields are read as JSON, whatever `str` then makes of them.
        draft = encoded(output).decode() if isinstance(output, dict | list) else str(output)
        text = "".join([text async for text in reply.afinish(draft)])
        if reply.result.sent or not draft.strip():
            return chosen
        if not self.is_text:
            raise HeldError(text)
        return ToolsToFinalOutputResult(is_final_output=True, final_output=text)

    async def _choice(
        self, context: RunContextWrapper[Any], results: list[FunctionToolResult]
    ) -> ToolsToFinalOutputResult:
        if callable(self.inner):
            choice: ToolsToFinalOutputResult = await awaited(self.inner(context, results))
            return choice
        if self.inner != "stop_on_first_tool":
            names = set(self.inner.get("stop_at_tool_names", []))
            results = [result for result in results if names & {result.tool.name, result.tool.qualified_name}]
        return ToolsToFinalOutputResult(bool(results), results[0].output if results else None)
