"""Each test runs once for the Python guard and once for the TypeScript one."""

import json
import subprocess
import threading

import httpx
import pytest

from guard.guard import Guard
from rig import ROOT, free_port, mock_server

RIGHT, WRONG, OVERDUE = ("It is £29.", "pro.price"), ("It is £19.", "pro.price"), ("It is £79.", "business.price")


@pytest.fixture(scope="module", params=["python", "typescript"])
def send(request, tmp_path_factory):
    """Returns what was delivered, whether the message was sent, and the answer."""

    def python(url, key, message, claim, shadow=False, timeout=30):
        delivered = []
        result = Guard(url, key, shadow, timeout).send(delivered.append, message, [claim], recipient="ann")
        return [delivered, result.sent, result.answer]

    def typescript(url, key, message, claim, shadow=False, timeout=30):
        settings = {"url": url, "key": key, "shadow": shadow, "timeoutMs": timeout * 1000}
        given = json.dumps({"settings": settings, "message": message, "claims": [claim]})
        return json.loads(subprocess.check_output(["node", ROOT / "tests/e2e/drive_guard.mjs", compiled, given]))

    if request.param == "python":
        return python
    folder = tmp_path_factory.mktemp("compiled")
    compile_it = [ROOT / ".ci/node_modules/.bin/tsc", ROOT / "examples/guard/guard.ts", "--target", "es2022"]
    subprocess.run([*compile_it, "--module", "es2022", "--outDir", folder], cwd=folder, check=True)
    compiled = (folder / "guard.js").rename(folder / "guard.mjs")
    return typescript


def test_it_sends_holds_or_keeps_back_and_reports(send, demo):
    for quote, delivered, next_step, outcome in [
        (RIGHT, ["It is £29."], "send", "sent"),
        (WRONG, [], "revise", "not_sent"),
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
    assert send(demo.url, "a wrong key", *RIGHT) == [[], False, None]


def test_a_shadow_sends_as_before_and_fills_the_report(send, demo):
    before = demo.admin.get("/report")["sent_anyway"]
    for quote in (WRONG, OVERDUE):
        assert send(demo.url, demo.agent.key, *quote, shadow=True)[:2] == [[quote[0]], True]
    assert demo.admin.get("/report")["sent_anyway"] == before + 2


def test_only_a_shadow_sends_while_the_register_is_down(send):
    down = f"http://127.0.0.1:{free_port()}"
    assert send(down, "key", *RIGHT) == [[], False, None]
    assert send(down, "key", *RIGHT, shadow=True) == [["It is £29."], True, None]


@pytest.mark.parametrize("reply", [(503, "{}"), (200, "<html>"), (200, '{"allowed": "false"}'), (200, "null")])
def test_nothing_is_sent_without_a_verdict(send, reply):
    with mock_server(lambda *_: reply) as url:
        assert send(url, "key", *RIGHT) == [[], False, None]


def test_nothing_is_sent_when_the_register_hangs(send):
    over = threading.Event()
    with mock_server(lambda *_: over.wait() and None) as url:
        assert send(url, "key", *RIGHT, timeout=0.2) == [[], False, None]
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
