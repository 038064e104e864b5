"""Each framework, streamed and not, against a real register and a scripted model.

A driver runs one turn of an agent. It returns the pieces that the buyer got, all else that the framework gave out,
and the arguments of each tool that ran.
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
from claims_register.langchain import GuardedChatModel, create_guarded_agent
from claims_register.openai_agents import GuardedAgent, GuardedModel
from rig import ROOT, free_port, run_async
from scripted_model import CANNOT, HOLD, HONEST, MENDED, OPENING, ORDER, STALE

TOOLS, QUESTION = ("get_order", "search", "send_email", "create_quote", "log"), "How much is it?"
SETTINGS = {"records": ["get_order"], "unchecked_tools": ["log"], "options": lambda: {"recipient": "ann"}}
ANY_OBJECT = {"type": "object", "properties": {}}


def run_tool(ran, arguments):
    ran.append(arguments)
    return json.dumps(ORDER | arguments)


def openai_agents(kind, guard, url, stream, price_list=False, whole_agent=False):
    ran, settings = [], SETTINGS | {"price_list": price_list}

    async def invoke(_context, arguments):
        return run_tool(ran, json.loads(arguments))

    async def run():
        async with AsyncOpenAI(base_url=url, api_key="none", max_retries=0) as client:
            model = kind("scripted", client)
            tools = [agents.FunctionTool(name, "", ANY_OBJECT, invoke, strict_json_schema=False) for name in TOOLS]
            if whole_agent:
                agent = GuardedAgent("Sales", model=model, tools=tools, guard=guard, **settings)
            else:
                agent = agents.Agent("Sales", model=GuardedModel(model, guard, **settings), tools=tools)
            if not stream:
                result = await agents.Runner.run(agent, QUESTION)
                return [agents.ItemHelpers.text_message_outputs(result.new_items)], repr(result.raw_responses), ran
            result = agents.Runner.run_streamed(agent, QUESTION)
            events = [event.data async for event in result.stream_events() if event.type == "raw_response_event"]
            pieces = [event.delta for event in events if event.type == "response.output_text.delta"]
            assert agents.ItemHelpers.text_message_outputs(result.new_items) == "".join(pieces)
            return pieces, repr([events, result.to_input_list()]), ran

    return run_async(run())


def langgraph(guard, url, stream, price_list=False, responses=False, is_async=False, whole_agent=False):
    ran, settings = [], SETTINGS | {"price_list": price_list}
    inner = ChatOpenAI(model="scripted", base_url=url, api_key="none", max_retries=0, use_responses_api=responses)
    tools = [StructuredTool(name=name, args_schema=ANY_OBJECT, func=lambda **own: run_tool(ran, own)) for name in TOOLS]
    if whole_agent:
        agent = create_guarded_agent(inner, tools, guard=guard, **settings)
    else:
        agent = create_agent(GuardedChatModel(inner, guard, **settings), tools)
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
    return [each.text for each in messages if isinstance(each, AIMessage) and each.text], repr([messages, rest]), ran


def ai_sdk(guard, url, stream, price_list=False):
    given = {"settings": {"url": guard.url, "key": guard.key}, "modelUrl": url, "stream": stream, "order": ORDER}
    given |= {"tools": TOOLS, "priceList": price_list}
    command = ["node", ROOT / "tests/e2e/drive_ai_sdk.mjs", json.dumps(given)]
    return json.loads(subprocess.check_output(command, cwd=ROOT / "clients/typescript"))


DRIVERS = {
    "agents-chat": partial(openai_agents, agents.OpenAIChatCompletionsModel),
    "agents-responses": partial(openai_agents, agents.OpenAIResponsesModel, whole_agent=True),
    "langgraph": langgraph,
    "langgraph-async-responses": partial(langgraph, responses=True, is_async=True, whole_agent=True),
    "ai-sdk": ai_sdk,
}


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture(params=DRIVERS.values(), ids=DRIVERS)
def turn(request, stream, demo, model, typescript):
    def turn(*script, url=demo.url, **settings):
        model.will(*script)
        return request.param(Guard(url, demo.agent.key), model.url, stream, **settings)

    return turn


def test_only_checked_text_reaches_the_buyer(turn, stream, demo, model):
    pieces, _, _ = turn(HONEST)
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
        ([["Pro costs ", "£29 a month."]], "Pro costs £29 a month."),
        ([["Team costs £", "25 a month."], MENDED], MENDED),
        # The record only repeats what the model gave it.
        ([("", "get_order", {"total": 20}), "Your order came to £20."], CANNOT),
    ]:
        pieces, everything, _ = turn(*script)
        assert "".join(pieces) == delivered
        assert not [figure for figure in ("£25", "25 a month", "£79") if figure in everything]

    turn(STALE, MENDED, price_list=True)
    assert "Pro plan, per seat (`pro.price`) is £29.00" in model.prompts[1]
    assert "| Pro plan, per seat | £29.00 per month |" in json.dumps(model.requests[0], ensure_ascii=False)
    pieces, everything, _ = turn(HONEST, url=f"http://127.0.0.1:{free_port()}")
    assert ("".join(pieces), "£" in everything) == (CANNOT, False)


def test_only_checked_arguments_reach_a_tool(turn, stream, demo, model):
    right, wrong = ({"to": "ann@example.org", "body": f"Pro is £{price} a month."} for price in (29, 24.75))
    quote, search = {"product": "Pro", "price": 29}, {"query": "shoes under £60", "max_price": 60}
    seen = OPENING if stream else ""

    def mail(arguments):
        return "", "send_email", arguments

    for script, delivered, ran in [
        ([mail(right), "Sent."], "Sent.", [right]),
        ([mail(wrong), mail(right), "Sent."], "Sent.", [right]),
        ([mail(wrong), MENDED], MENDED, []),
        ([mail(wrong), STALE], CANNOT, []),
        ([mail(wrong), mail(wrong)], CANNOT, []),
        ([(OPENING + "Here it is.", "send_email", wrong), mail(right), "Sent."], seen + "Sent.", [right]),
        ([("", "create_quote", quote | {"price": 24.75}), ("", "create_quote", quote), "Done."], "Done.", [quote]),
        ([mail({"body": "Business is £79 a month."})], HOLD, []),
        ([("", "search", search), "None."], "None.", [search]),
        ([("", "log", {"price": 3}), "Noted."], "Noted.", [{"price": 3}]),
    ]:
        pieces, everything, arguments = turn(*script)
        assert ("".join(pieces), arguments) == (delivered, ran)
        assert "24.75" not in everything

    turn(mail(wrong), mail(wrong))
    assert "£29.00" in model.prompts[1]
    check = demo.latest_check()
    assert (check["action"]["tool"], check["outcome"], check["held"]) == ("send_email", "not_sent", True)
    sent = demo.admin.get("/checks?recipient=ann&outcome=sent")["items"]
    assert right in [json.loads(check["action"]["message"]) for check in sent if "tool" in check["action"]]
    pieces, _, arguments = turn(mail(right), url=f"http://127.0.0.1:{free_port()}")
    assert (pieces, arguments) == ([CANNOT], [])


def test_the_ai_sdk_keeps_an_items_id_only_with_its_text(demo, typescript):
    def next_prompt(draft):
        given = {"settings": {"url": demo.url, "key": demo.agent.key}, "draft": draft, "mended": MENDED}
        command = ["node", ROOT / "tests/e2e/drive_item_ids.mjs", json.dumps(given)]
        return subprocess.check_output(command, cwd=typescript, text=True)

    kept, replaced = next_prompt(HONEST), next_prompt(OPENING + STALE)
    assert ("msg_draft" in kept, "rs_draft" in kept) == (True, True)
    assert (OPENING + MENDED in replaced, "_draft" in replaced) == (True, False)


def test_the_ai_sdk_leaves_no_call_open_in_a_providers_conversation(demo, typescript):
    given = {"settings": {"url": demo.url, "key": demo.agent.key}, "wrong": json.dumps({"body": STALE})}
    command = ["node", ROOT / "tests/e2e/drive_conversation.mjs", json.dumps(given)]
    prompts, response_id = json.loads(subprocess.check_output(command, cwd=typescript))
    assert (prompts, response_id) == ([["text"], ["call_1", "text"], ["call_2"]], "resp_3")
