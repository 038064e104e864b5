"""Each test runs for the Python guard, with and without async, and for the TypeScript one."""

import asyncio
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from openai.types.chat import ChatCompletionMessage

from claims_register import Guard, NoQuoteError
from rig import ENVIRONMENT, ROOT, Demo, eventually, free_port, mock_server, run_async, serve
from scripted_model import CANNOT, HOLD, HONEST, MENDED, OPENING, STALE

RIGHT, WRONG, OVERDUE = ("It is £29.", "pro.price"), ("It is £19.", "pro.price"), ("It is £79.", "business.price")


def in_python(guard, is_async, message=None, claims=None, pieces=None, revisions=(), options=None, tool=None):
    delivered, revisions = [], list(revisions)
    options = {"recipient": "ann"} | (options or {})

    async def later(call, *arguments):
        await asyncio.sleep(0)
        return call(*arguments)

    async def slowly():
        for piece in pieces:
            yield piece

    async def run():
        if pieces is None:
            return await guard.asend(lambda text: later(delivered.append, text), message, claims, **options)
        return [block async for block in guard.astream(slowly(), **options)]

    if tool:
        check = (run_async if is_async else lambda done: done)(
            (guard.acheck_tool_call if is_async else guard.check_tool_call)(*tool, **options)
        )
        return [check.allowed, check.refusal]
    if revisions:
        options["revise"] = lambda _: later(revisions.pop, 0) if is_async else revisions.pop(0)
    if is_async:
        result = run_async(run())
    elif pieces is None:
        result = guard.send(delivered.append, message, claims, **options)
    else:
        result = list(guard.stream(pieces, **options))
    return [delivered, result.sent, result.answer] if pieces is None else result


@pytest.fixture(scope="module", params=["python", "async", "typescript"])
def send(request, typescript):
    """Returns what was delivered, whether the message was sent, and the answer. With `pieces`, only the first."""

    def send(url, key, message=None, claim=None, shadow=False, timeout=30, wait=0, context=(), records=(), **more):
        more |= {"message": message, "claims": claim and [claim]}
        if request.param != "typescript":
            options = {"wait": wait, "context": context, "records": records}
            return in_python(Guard(url, key, shadow, timeout), request.param == "async", options=options, **more)
        more["settings"] = {"url": url, "key": key, "shadow": shadow, "timeoutMs": timeout * 1000}
        given = json.dumps(more | {"options": {"waitMs": wait * 1000, "context": context, "records": records}})
        return json.loads(subprocess.check_output(["node", ROOT / "tests/e2e/drive_guard.mjs"], input=given, text=True))

    return send


def test_it_sends_holds_or_keeps_back_and_reports(send, demo):
    for quote, delivered, next_step, outcome in [
        (RIGHT, ["It is £29."], "send", "sent"),
        (WRONG, [CANNOT], "revise", "not_sent"),
        (OVERDUE, ["Let me confirm that figure and get back to you."], "escalate", "not_sent"),
    ]:
        got, sent, answer = send(demo.url, demo.agent.key, *quote)
        assert (got, sent, answer["next"]) == (delivered, outcome == "sent", next_step)
        check = demo.latest_check()
        assert (check["check_id"], check["outcome"], check["action"]["recipient"]) == (
            answer["check_id"],
            outcome,
            "ann",
        )
    assert send(demo.url, "a wrong key", *RIGHT) == [[CANNOT], False, None]


def test_a_shadow_sends_as_before_and_fills_the_report(send, demo):
    before = demo.admin.get("/report")["sent_anyway"]
    for quote in (WRONG, OVERDUE):
        assert send(demo.url, demo.agent.key, *quote, shadow=True)[:2] == [[quote[0]], True]
    assert demo.admin.get("/report")["sent_anyway"] == before + 2


def test_only_a_shadow_sends_while_the_register_is_down(send):
    down = f"http://127.0.0.1:{free_port()}"
    assert send(down, "key", *RIGHT) == [[CANNOT], False, None]
    assert send(down, "key", *RIGHT, shadow=True) == [["It is £29."], True, None]


@pytest.mark.parametrize("reply", [(503, "{}"), (200, "<html>"), (200, '{"allowed": "false"}'), (200, "null")])
def test_nothing_is_sent_without_a_verdict(send, reply):
    with mock_server(lambda *_: reply) as url:
        assert send(url, "key", *RIGHT) == [[CANNOT], False, None]


def test_nothing_is_sent_when_the_register_hangs(send):
    over = threading.Event()
    with mock_server(lambda *_: over.wait() and None) as url:
        assert send(url, "key", *RIGHT, timeout=0.2) == [[CANNOT], False, None]
        over.set()


@pytest.mark.parametrize(("price_changes", "records", "sent"), [(False, 1, True), (True, 2, False)])
def test_a_lost_answer_is_asked_for_again(send, demo, price_changes, records, sent):
    requests = []

    def lose_the_first_answer(path, headers, body):
        passed = {name: headers[name] for name in ("Authorization", "Idempotency-Key")}
        response = httpx.post(demo.url + path, content=body, headers=passed, trust_env=False)
        requests.append(path)
        if len(requests) > 1:
            return response.status_code, response.text
        return demo.set_price("pro.price", "39") if price_changes else None

    with mock_server(lose_the_first_answer) as url:
        assert send(url, demo.agent.key, *RIGHT)[1] == sent
    assert len(demo.admin.get("/checks?recipient=ann")["items"]) == records


def test_a_plain_message_never_ends_in_silence(send, demo):
    down, up = (f"http://127.0.0.1:{free_port()}", "key"), (demo.url, demo.agent.key)
    for register, message, revisions, delivered in [
        (up, MENDED, [], [MENDED]),
        (up, STALE, [], [CANNOT]),
        (up, STALE, [MENDED], [MENDED]),
        (up, STALE, [STALE, MENDED], [CANNOT]),
        (up, STALE, [""], [CANNOT]),
        (up, "Business is £79 a month.", [MENDED], [HOLD]),
        (down, MENDED, [MENDED], [CANNOT]),
    ]:
        assert send(*register, message, revisions=revisions)[:2] == [delivered, delivered == [MENDED]]


@pytest.mark.parametrize(("price", "answer"), [("79", "Business is £79 a month."), ("89", "Business is £89 a month.")])
def test_it_waits_for_the_owner(send, demo, price, answer):
    before = demo.latest_check()["check_id"]
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(send, demo.url, demo.agent.key, "Business is £79 a month.", wait=600, revisions=[answer])
        eventually(lambda: demo.latest_check()["check_id"] != before)
        value = {"type": "money", "amount": price, "currency": "GBP", "per": "month"}
        claim = demo.owner.send("PATCH", "/claims/business.price", {"value": value}).json()
        demo.owner.post("/claims/business.price/confirm", {"version": claim["version"]})
        assert sending.result()[:2] == [[HOLD, answer], True]


def test_a_conversation_past_the_limits_is_cut_to_fit(send, demo):
    chatter = [{"role": "buyer", "text": "é" * 3000}] * 600 + [{"role": "tool", "text": "x" * 2_000_000}]
    context = [*chatter, {"role": "record", "text": '{"total": 54.85}'}, {"role": "buyer", "text": "Hi\0 \ud83d"}]
    assert send(demo.url, demo.agent.key, "Your order came to £54.85.", context=context)[1]


def test_no_turn_is_left_out_between_others(send, demo):
    earlier = [{"role": "buyer", "text": "How much is Pro?"}, {"role": "agent", "text": MENDED}]
    context = [*earlier, {"role": "buyer", "text": "Would you do Team for £20? " + "Thanks. " * 60_000}]
    for message in ("It is £29 a month.", "Yes, deal."):
        assert send(demo.url, demo.agent.key, message, context=context)[:2] == [[CANNOT], False]


def test_a_models_own_messages_are_the_context(send, demo):
    picture = {"type": "image", "source": {"type": "base64", "data": "A" * 2_000_000}}
    messages = [
        {"role": "user", "content": [picture, {"type": "text", "text": "What was my order, and how much is Pro?"}]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "get_order", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": '{"total": 54.85}'}]},
    ]
    for records, sent in [(["get_order"], True), ([], False)]:
        assert (
            send(demo.url, demo.agent.key, "Your order came to £54.85.", context=messages, records=records)[1] == sent
        )
    assert send(demo.url, demo.agent.key, "It is £29 a month.", context=messages[:1])[1]


def test_an_sdks_objects_are_messages_too(demo):
    said = ChatCompletionMessage(role="assistant", content="Pro has all that.")
    assert Guard(demo.url, demo.agent.key).send(print, "It is £29 a month.", context=[said]).sent


def test_a_tools_call_is_checked_in_a_plain_loop(send, demo):
    assert send(demo.url, demo.agent.key, tool=["send_email", {"body": MENDED}]) == [True, ""]
    assert demo.latest_check()["outcome"] == "sent"
    allowed, refusal = send(demo.url, demo.agent.key, tool=["send_email", json.dumps({"body": STALE})])
    assert (allowed, "£29.00" in refusal, demo.latest_check()["held"]) == (False, True, False)
    assert send(demo.url, demo.agent.key, tool=["send_email", {"body": STALE}], shadow=True) == [True, ""]
    assert send(f"http://127.0.0.1:{free_port()}", "key", tool=["send_email", {"body": MENDED}])[0] is False


def test_a_person_hears_of_a_reply_that_is_given_up(send, demo):
    send(demo.url, demo.agent.key, STALE, revisions=[MENDED])
    send(demo.url, demo.agent.key, *WRONG)
    send(demo.url, demo.agent.key, STALE, revisions=[STALE])
    checks = demo.admin.get("/checks?recipient=ann")["items"]
    assert [check["held"] for check in checks] == [True, False, True, False, False]


def test_a_stream_goes_out_in_checked_blocks_as_one_action(send, demo):
    blocks = send(demo.url, demo.agent.key, pieces=list(HONEST))
    assert (blocks[:2], "".join(blocks)) == ([OPENING, "Pro is £29 a month.\n\n"], HONEST)
    checks = demo.admin.get("/checks?recipient=ann")["items"]
    assert (len(checks), len({check["action"]["id"] for check in checks})) == (len(blocks), 1)
    assert [check["action"]["message"] for check in checks if check["outcome"] == "sent"] == [HONEST]


def test_a_stream_stops_at_a_wrong_figure(send, demo):
    table = "| Plan | Price |\n|---|---|\n| Pro | £29 |\n| Starter | £9 |\n"
    for text, revisions, delivered in [
        (OPENING + STALE, [], OPENING + CANNOT),
        (OPENING + STALE, [MENDED], OPENING + MENDED),
        (table + "| Team | £29 |\n", [], table + CANNOT),
        # Each starts like a right price.
        ("Pro is £29.50 a month.", [], CANNOT),
        ("Pro is £29\nper year.", [], CANNOT),
        ("Pro is 29 U.S. Dollars a month.", [], CANNOT),
    ]:
        assert "".join(send(demo.url, demo.agent.key, pieces=list(text), revisions=revisions)) == delivered


def test_a_long_stream_takes_few_checks_and_a_shadow_one(send, demo):
    pieces = ["Pro is £29 a month. "] * 400
    blocks = send(demo.url, demo.agent.key, pieces=pieces)
    assert "".join(blocks) == "".join(pieces)
    assert 10 < len(blocks) < 30
    assert send(demo.url, demo.agent.key, pieces=list(STALE), shadow=True) == list(STALE)
    checks = demo.admin.get("/checks?recipient=ann")["items"]
    assert (len(checks), checks[0]["allowed"], checks[0]["outcome"]) == (len(blocks) + 1, False, "sent")


def test_a_stream_makes_at_most_three_calls_to_a_model(send, tmp_path, monkeypatch):
    calls = []

    def read(path, headers, body):
        calls.append(body)
        return 200, json.dumps({"choices": [{"message": {"content": '{"figures": []}'}}]})

    monkeypatch.setitem(ENVIRONMENT, "TMPDIR", str(tmp_path))
    with mock_server(read) as url, serve(tmp_path, "--demo", "--reader-url", url, until="curl .*\n") as greeting:
        demo, pieces = Demo(greeting), ["Pro is £29 a month. "] * 40
        calls.clear()
        assert "".join(send(demo.url, demo.agent.key, pieces=pieces)) == "".join(pieces)
        assert len(calls) == 2
        calls.clear()
        send(demo.url, demo.agent.key, pieces=["Hello. ", *pieces, "Pro is £19 a month."], revisions=["It is £29."])
        assert len(calls) == 3


def test_an_async_function_is_not_taken_for_a_send(demo):
    async def deliver(_text):
        pass

    for given in (deliver, lambda text: deliver(text)):
        with pytest.raises(TypeError, match="asend"):
            Guard(demo.url, demo.agent.key).send(given, MENDED, recipient="ann")
    assert demo.admin.get("/checks?recipient=ann&outcome=sent")["items"] == []


def test_a_stream_that_breaks_off_keeps_its_end_and_reports_its_start(demo):
    def pieces():
        yield from OPENING + "Team is £4"
        raise ConnectionError

    delivered = []
    with pytest.raises(ConnectionError):
        delivered.extend(Guard(demo.url, demo.agent.key).stream(pieces()))
    check = demo.latest_check()
    assert (delivered, check["action"]["message"], check["outcome"]) == ([OPENING], OPENING, "sent")


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_quote_is_worked_out_and_can_be_sent(language, typescript, demo):
    guard = Guard(demo.url, demo.agent.key)

    def quote(claims, **options):
        if language == "typescript":
            given = json.dumps({"settings": {"url": guard.url, "key": guard.key}, "quote": claims, "options": options})
            driver = ["node", ROOT / "tests/e2e/drive_guard.mjs"]
            return json.loads(subprocess.check_output(driver, input=given, text=True))
        try:
            return guard.quote(claims, **options)
        except NoQuoteError as error:
            return [str(error), error.answer["next"]]

    claims = [{"key": "pro.price", "quantity": 10}, "vat"]
    assert quote(claims)["total"] == "348.00"
    assert guard.send(print, quote(claims)["text"], claims).sent
    assert quote(["contract.pro"], customer="example-ltd")["total"] == "22.00"
    assert quote(["returns.policy"]) == ["None of the claims is a price.", "send"]
    why, next_step = quote(["business.price"])
    assert ("overdue" in why, next_step) == (True, "escalate")
