"""Each framework, streamed and not, against a real register and a scripted model.

A driver runs one turn of an agent. It returns the pieces that the buyer got, and all else that the framework gave out.
"""

import json
import subprocess
from functools import partial

import agents
import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from openai import AsyncOpenAI

from claims_register import Guard
from claims_register.langchain import GuardedChatModel
from claims_register.openai_agents import GuardedModel
from rig import ROOT, free_port, run_async
from scripted_model import CANNOT, HOLD, HONEST, MENDED, OPENING, ORDER, STALE

TOOLS, QUESTION = ("get_order", "search"), "How much is it?"
SETTINGS = {"records": ["get_order"], "options": lambda: {"recipient": "ann"}}


def order() -> str:
    """Looks the order up."""
    return json.dumps(ORDER)


def openai_agents(kind, guard, url, stream):
    async def run():
        async with AsyncOpenAI(base_url=url, api_key="none", max_retries=0) as client:
            tools = [agents.function_tool(order, name_override=name) for name in TOOLS]
            agent = agents.Agent("Sales", model=GuardedModel(kind("scripted", client), guard, **SETTINGS), tools=tools)
            if not stream:
                items = (await agents.Runner.run(agent, QUESTION)).new_items
                return [agents.ItemHelpers.text_message_outputs(items)], repr([item.raw_item for item in items])
            result = agents.Runner.run_streamed(agent, QUESTION)
            events = [event.data async for event in result.stream_events() if event.type == "raw_response_event"]
            pieces = [event.delta for event in events if event.type == "response.output_text.delta"]
            assert agents.ItemHelpers.text_message_outputs(result.new_items) == "".join(pieces)
            return pieces, repr([events, result.to_input_list()])

    return run_async(run())


def langgraph(guard, url, stream, responses=False, is_async=False):
    inner = ChatOpenAI(model="scripted", base_url=url, api_key="none", max_retries=0, use_responses_api=responses)
    tools = [StructuredTool.from_function(order, name=name) for name in TOOLS]
    agent = create_agent(GuardedChatModel(inner, guard, **SETTINGS), tools)
    given = {"messages": [QUESTION]}

    async def run():
        if not stream:
            return (await agent.ainvoke(given))["messages"], None
        events = [event async for event in agent.astream_events(given, version="v2")]
        return [event["data"]["chunk"] for event in events if event["event"] == "on_chat_model_stream"], events

    if is_async:
        messages, rest = run_async(run())
    elif stream:
        rest = list(agent.stream(given, stream_mode=["messages", "values"]))
        messages = [data[0] for mode, data in rest if mode == "messages"]
    else:
        messages, rest = agent.invoke(given)["messages"], None
    return [each.text for each in messages if isinstance(each, AIMessage) and each.text], repr([messages, rest])


def ai_sdk(guard, url, stream):
    given = {"settings": {"url": guard.url, "key": guard.key}, "modelUrl": url, "stream": stream, "order": ORDER}
    command = ["node", ROOT / "tests/e2e/drive_ai_sdk.mjs", json.dumps(given)]
    return json.loads(subprocess.check_output(command, cwd=ROOT / "clients/typescript"))


DRIVERS = {
    "agents-chat": partial(openai_agents, agents.OpenAIChatCompletionsModel),
    "agents-responses": partial(openai_agents, agents.OpenAIResponsesModel),
    "langgraph": langgraph,
    "langgraph-async-responses": partial(langgraph, responses=True, is_async=True),
    "ai-sdk": ai_sdk,
}


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("driver", DRIVERS.values(), ids=DRIVERS)
def test_only_checked_text_reaches_the_buyer(driver, stream, demo, model, typescript):
    def turn(*script, url=demo.url):
        model.will(*script)
        return driver(Guard(url, demo.agent.key), model.url, stream)

    pieces, _ = turn(HONEST)
    assert ("".join(pieces), len(pieces) > 2) == (HONEST, stream)
    assert demo.admin.get("/checks?recipient=ann&outcome=sent")["items"][0]["action"]["message"] == HONEST

    seen, balance = OPENING if stream else "", "Your order came to £54.85."
    for script, delivered in [
        ([OPENING + STALE, MENDED], seen + MENDED),
        ([OPENING + STALE, STALE], seen + CANNOT),
        ([OPENING + STALE], seen + CANNOT),
        ([OPENING + STALE, OPENING + MENDED], OPENING + MENDED),
        ([STALE, ("Let me look.", "search")], CANNOT),
        ([json.dumps({"reply": OPENING + STALE})], CANNOT),
        (["Business is £79 a month."], HOLD),
        ([("One moment.", "get_order"), balance], "One moment." + balance),
        ([("", "search"), balance, balance], CANNOT),
    ]:
        pieces, everything = turn(*script)
        assert "".join(pieces) == delivered
        assert "£25" not in everything
        assert "£79" not in everything

    turn(STALE, MENDED)
    assert "£29.00" in model.prompts[1]
    pieces, everything = turn(HONEST, url=f"http://127.0.0.1:{free_port()}")
    assert ("".join(pieces), "£" in everything) == (CANNOT, False)
