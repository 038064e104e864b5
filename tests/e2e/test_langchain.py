"""The ways around a model's text in LangChain."""

import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from claims_register import Guard, HeldError
from claims_register.langchain import GuardedChatModel, create_guarded_agent
from rig import free_port, run_async
from scripted_model import CANNOT, MENDED, STALE, Refusal

QUESTION = {"messages": ["How much is Pro?"]}
RIGHT, WRONG = ({"product": "Pro", "price": price} for price in (29, 24.75))


class Offer(BaseModel):
    """An offer."""

    product: str
    price: float


@tool(return_direct=True)
def price_of(plan: str) -> str:
    """Gives a price from an old list."""
    return {"Pro": "It is £25 a month.", "Team": "It is £49 a month."}[plan]


@pytest.fixture
def guard(demo):
    return Guard(demo.url, demo.agent.key)


def chat(url, name="scripted", **fields):
    return ChatOpenAI(model=name, base_url=url, api_key="none", max_retries=0, **{"use_responses_api": False} | fields)


def test_a_tools_result_as_the_reply(guard, model):
    agent = create_guarded_agent(chat(model.url), [price_of], guard=guard)
    for plan, reply in [("Team", "It is £49 a month."), ("Pro", CANNOT)]:
        question = {"messages": [f"How much is {plan}?"]}
        model.will(*[("", "price_of", {"plan": plan})] * 3)
        assert agent.invoke(question)["messages"][-1].text == reply
        assert run_async(agent.ainvoke(question))["messages"][-1].text == reply
        assert "".join(message.text for message, _ in agent.stream(question, stream_mode="messages")) == reply
    with pytest.raises(TypeError, match="create_guarded_agent"):
        create_agent(GuardedChatModel(chat(model.url), guard), [price_of]).invoke(question)


def test_structured_output_is_asked_for_as_the_model_would_have_it(guard, model):
    guarded = GuardedChatModel(chat(model.url, "gpt-5", profile={}), guard)
    model.will(json.dumps(WRONG), json.dumps(RIGHT))
    state = create_agent(guarded, response_format=Offer).invoke(QUESTION)
    assert (state["structured_response"], "24.75" in repr(state)) == (Offer(**RIGHT), False)
    assert "response_format" in model.requests[0]


def test_structured_output_as_a_tools_arguments(guard, model):
    agent = create_guarded_agent(chat(model.url), guard=guard, response_format=ToolStrategy(Offer))
    parser = GuardedChatModel(chat(model.url), guard).with_structured_output(Offer)
    for ask in (
        lambda: agent.invoke(QUESTION)["structured_response"],
        lambda: list(agent.stream(QUESTION, stream_mode=["messages", "values"]))[-1][1]["structured_response"],
        lambda: parser.invoke(QUESTION["messages"]),
    ):
        model.will(("", "Offer", WRONG), ("", "Offer", RIGHT))
        assert ask() == Offer(**RIGHT)
        model.will(("", "Offer", WRONG), ("", "Offer", WRONG))
        with pytest.raises(HeldError, match=CANNOT):
            ask()


@pytest.mark.parametrize("responses", [False, True])
def test_a_refusal_is_text_too(guard, model, responses):
    guarded = GuardedChatModel(chat(model.url, use_responses_api=responses), guard)
    for ask in (guarded.invoke, lambda question: list(guarded.stream(question))):
        model.will(Refusal("I cannot go lower, and Pro is £25 a month."), MENDED)
        assert "£25" not in repr(ask("How much is Pro?"))


def test_the_inner_models_callbacks_see_only_what_is_allowed(guard, model):
    seen = []

    class Watcher(BaseCallbackHandler):
        def on_llm_new_token(self, token, **_):
            seen.append(token)

        def on_llm_end(self, response, **_):
            seen.append(response.generations[0][0].text)

    for inner, times in [
        (chat(model.url, callbacks=[Watcher()], streaming=True), 2),
        (chat(model.url).with_config(callbacks=[Watcher()]), 1),
        (chat(model.url, callbacks=[Watcher()]).with_fallbacks([chat(model.url)]), 1),
    ]:
        seen.clear()
        model.will(STALE, MENDED)
        assert GuardedChatModel(inner, guard).invoke("How much is Pro?").text == MENDED
        assert "".join(seen) == MENDED * times


def test_a_model_that_middleware_chooses_is_guarded(guard, model):
    down = chat(f"http://127.0.0.1:{free_port()}")
    agent = create_guarded_agent(down, guard=guard, middleware=[ModelFallbackMiddleware(chat(model.url))])
    model.will(STALE, MENDED)
    assert agent.invoke(QUESTION)["messages"][-1].text == MENDED


def test_a_stream_adds_up_to_the_second_try(guard, model):
    guarded = GuardedChatModel(chat(model.url, use_responses_api=True), guard)
    model.will(("", "Offer", WRONG), MENDED)
    first, *others = guarded.stream("How much is Pro?")
    message = first + others
    assert (message.text, message.tool_calls, message.response_metadata["id"]) == (MENDED, [], model.response_ids[-1])
