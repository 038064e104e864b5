"""The ways around a model in the OpenAI Agents SDK."""

import json

import pytest
from agents import (
    Agent,
    HostedMCPTool,
    ModelRefusalError,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    ToolsToFinalOutputResult,
    UserError,
    function_tool,
    handoff,
)
from openai import AsyncOpenAI
from pydantic import BaseModel

from claims_register import Guard
from claims_register.openai_agents import GuardedAgent, GuardedModel
from rig import run_async
from scripted_model import CANNOT, MENDED, ORDER, STALE, Refusal


class Offer(BaseModel):
    product: str
    price: float


@function_tool
def price_of(plan: str) -> str:
    """Gives a price from an old list."""
    return {"Pro": "It is £25 a month.", "Team": "It is £49 a month."}[plan]


@function_tool
def get_order() -> str:
    """Looks the order up."""
    return json.dumps(ORDER)


@function_tool
def send_email(body: str) -> str:
    """Mails the buyer."""
    return f"Sent: {body}"


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def run(request, demo, model):
    """Returns the final output, and the events if it streams. `settings` may be a function of the agent."""

    def run(question="How much is Pro?", settings=None, **fields):
        async def main():
            async with AsyncOpenAI(base_url=model.url, api_key="none", max_retries=0) as client:
                inner, guard = OpenAIResponsesModel("scripted", client), Guard(demo.url, demo.agent.key)
                agent = GuardedAgent("Sales", model=inner, guard=guard, **fields).clone(name="A clone")
                given = settings(agent) if callable(settings) else settings or {}
                if not request.param:
                    return (await Runner.run(agent, question, **given)).final_output, ""
                result = Runner.run_streamed(agent, question, **given)
                events = [event.data async for event in result.stream_events() if event.type == "raw_response_event"]
                return result.final_output, repr(events)

        return run_async(main())

    return run


def test_a_tools_result_as_the_reply(run, model):
    def first(_context, results):
        return ToolsToFinalOutputResult(True, results[0].output)

    for behavior in ("stop_on_first_tool", {"stop_at_tool_names": ["price_of"]}, first):
        for plan, reply in [("Team", "It is £49 a month."), ("Pro", CANNOT)]:
            model.will(("", "price_of", {"plan": plan}))
            assert run(f"How much is {plan}?", tools=[price_of], tool_use_behavior=behavior)[0] == reply


def test_structured_output(run, model):
    model.will(*(json.dumps({"product": "Pro", "price": price}) for price in (24.75, 29)))
    offer, events = run(output_type=Offer)
    assert (offer, "24.75" in events) == (Offer(product="Pro", price=29), False)


def test_a_refusal_is_text_too(run, model):
    model.will(Refusal("I cannot go lower, and Pro is £25 a month."), MENDED)
    reply, events = run()
    assert (reply, "£25" in events) == (MENDED, False)
    model.will(Refusal("I cannot help with that."))
    with pytest.raises(ModelRefusalError, match="cannot help"):
        run()


def test_a_runs_own_model_must_be_guarded(run, model):
    model.will(STALE, MENDED)
    with pytest.raises(UserError, match="RunConfig"):
        run(settings=lambda agent: {"run_config": RunConfig(model=agent.model.inner)})
    assert model.requests == []
    guarded = run(settings=lambda agent: {"run_config": RunConfig(model=GuardedModel(agent.model.inner, agent.guard))})
    assert guarded[0] == MENDED


def test_what_cannot_be_checked_fails_before_a_model_is_called(run, model):
    other, server = Agent("Billing"), {"type": "mcp", "server_label": "mail", "server_url": "https://example.com"}
    for handoffs in ([other], [handoff(other)]):
        with pytest.raises(UserError, match="Billing"):
            run(handoffs=handoffs)
    with pytest.raises(UserError, match="mailer"):
        run(tools=[Agent("Mail", tools=[send_email]).as_tool("mailer", "Mails a buyer.")])
    with pytest.raises(UserError, match="replaced"):
        run(settings=lambda agent: setattr(agent, "model", agent.model.inner) or {})
    with pytest.raises(TypeError, match="unchecked_tools"):
        run(tools=[HostedMCPTool(server)])
    assert model.requests == []
    model.will(MENDED)
    assert run(tools=[HostedMCPTool(server)], unchecked_tools=["mail"])[0] == MENDED


def test_a_providers_conversation_gets_each_thing_once(run, model):
    kept = {"conversation_id": "conv_1"}
    model.will(STALE, MENDED)
    assert run(settings=kept)[0] == MENDED
    assert ["How much" in prompt for prompt in model.prompts] == [True, False]

    wrong = ("", "send_email", {"body": STALE})
    model.will(wrong, wrong, "Very well.")
    assert run(settings=kept, tools=[send_email])[0] == CANNOT
    assert ["function_call_output" in prompt for prompt in model.prompts] == [False, True, True]

    model.will((STALE, "send_email", {"body": MENDED}), MENDED, "Sent.")
    assert run(settings=kept, tools=[send_email])[0] == "Sent."
    assert ["conversation" in request for request in model.requests] == [True, False, True]

    for settings in (kept, {"previous_response_id": "resp_1"}):
        model.will(("", "get_order"), "Your order came to £54.85.")
        assert run("My total?", settings, tools=[get_order], records=["get_order"])[0] == "Your order came to £54.85."
        model.will("Yes, it is in stock.")
        assert run("Is it in stock?", settings)[0] == CANNOT
