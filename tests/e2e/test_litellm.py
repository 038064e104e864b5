"""The real proxy, with the settings that the manual gives."""

import json
import os
import re
import subprocess
from contextlib import ExitStack, suppress

import anthropic
import httpx
import openai
import pytest
from google import genai

from rig import ENVIRONMENT, ROOT, Demo, eventually, free_port, serve
from scripted_model import CANNOT, HOLD, HONEST, MENDED, OPENING, STALE

# It pins other versions of our libraries, so it has an environment of its own.
PROXY = os.environ.get("LITELLM", ROOT / "target/ci/litellm/bin/litellm")
GUARDRAIL, ALLOWED_ROUTES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/litellm.md").read_text(), re.DOTALL)
MASTER_KEY = "sk-only-for-this-test-0123456789abcdef"
QUESTION = [{"role": "user", "content": "How much is it?"}]


def is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health/liveliness", trust_env=False).is_success


@pytest.fixture
def start(tmp_path, model):
    """Starts a register and a proxy. Returns the proxy's address, the demo, and a way to stop the register."""
    with ExitStack() as proxy_lives, ExitStack() as register_lives:

        def start(guardrail):
            demo = Demo(register_lives.enter_context(serve(tmp_path, "--demo", until="curl .*\n")))
            models = f"{{model: openai/scripted, api_base: '{model.url}', api_key: none, max_retries: 0}}"
            providers = {"scripted": models, "claude": models.replace("openai/", "anthropic/")}
            listed = ", ".join(f"{{model_name: {name}, litellm_params: {own}}}" for name, own in providers.items())
            config = f"model_list: [{listed}]\n{guardrail}"
            (tmp_path / "config.yaml").write_text(config.replace("http://127.0.0.1:8080", demo.url))
            port = free_port()
            command = [
                PROXY,
                "--config",
                "config.yaml",
                "--host",
                "127.0.0.1",
                "--port",
                str(port),
                "--telemetry=False",
            ]
            variables = ENVIRONMENT | {"CLAIMS_AGENT_KEY": demo.agent.key, "LITELLM_MASTER_KEY": MASTER_KEY}
            # A pass-through route must lead to the scripted model too.
            variables |= {f"{name}_API_BASE": model.url for name in ("OPENAI", "ANTHROPIC")}
            variables |= {f"{name}_API_KEY": "none" for name in ("OPENAI", "ANTHROPIC")}
            proxy = proxy_lives.enter_context(subprocess.Popen(command, cwd=tmp_path, env=variables))
            proxy_lives.callback(proxy.kill)
            eventually(lambda: is_up(f"http://127.0.0.1:{port}"))
            return f"http://127.0.0.1:{port}", demo, register_lives.close

        yield start


def post(url, path, body, headers=None):
    """All that a client gets, with the text of a stream's chunks put together."""
    headers = {"Authorization": f"Bearer {MASTER_KEY}"} | (headers or {})
    answer = httpx.post(url + path, json=body, headers=headers, timeout=90, trust_env=False).text
    pieces = re.findall(r'"(?:content|delta|text|arguments|partial_json)": ?("(?:[^"\\]|\\.)*")', answer)
    return answer + "".join(map(json.loads, pieces))


def routes(stream):
    asked, gemini = (
        {"model": "scripted", "stream": stream},
        "streamGenerateContent?alt=sse" if stream else "generateContent",
    )
    return [
        ("/v1/chat/completions", asked | {"messages": QUESTION, "logprobs": True}),
        ("/v1/responses", asked | {"input": QUESTION}),
        ("/v1/messages", asked | {"messages": QUESTION, "max_tokens": 99}),
        (f"/v1beta/models/scripted:{gemini}", {"contents": [{"role": "user", "parts": [{"text": "How much is it?"}]}]}),
    ]


def chat(url, stream, messages=QUESTION):
    """The text that arrived, or else the error."""
    client, text = openai.OpenAI(base_url=f"{url}/v1", api_key=MASTER_KEY, max_retries=0), ""
    try:
        answer = client.chat.completions.create(model="scripted", messages=messages, stream=stream, user="ann")
        for chunk in answer if stream else []:
            text += "".join(choice.delta.content or "" for choice in chunk.choices)
    except openai.APIError as error:
        return text + error.body["message"]
    return text if stream else answer.choices[0].message.content


def no_route_lets_a_wrong_price_out(url, model):
    for path, body in routes(stream=False) + routes(stream=True):
        honest = [MENDED]
        wrong = [OPENING + "Pro is £24.75 a month."]
        if "v1beta" not in path:
            honest.append(("", "send_email", {"body": "Pro is 29 pounds a month."}))
            wrong.append(("", "send_email", {"body": "Pro is 24.75 pounds a month."}))
        for line in honest + wrong:
            model.will(line)
            answer = post(url, path, body, {"x-goog-api-client": "a test"})
            expected = (True, False) if line in honest else (False, True)
            assert (bool(re.search("is £?29", answer)), "at the moment" in answer) == expected, (path, body, answer)
            assert "24.75" not in answer


def what_is_never_shown_is_refused_beforehand(url, model):
    model.will(MENDED, STALE)
    custom = {"type": "custom", "custom": {"name": "send_email"}}
    completion = {"model": "scripted", "prompt": "How much is Pro?"}
    for path, body in [
        ("/v1/completions", completion | {"stream": True}),
        ("/v1/chat/completions", {"model": "scripted", "messages": QUESTION, "tools": [custom]}),
        ("/openai/v1/chat/completions", {"model": "scripted", "messages": QUESTION}),
        ("/anthropic/v1/messages", {"model": "scripted", "messages": QUESTION, "stream": True}),
    ]:
        assert "cannot be checked" in post(url, path, body)
    assert model.requests == []
    assert MENDED in post(url, "/v1/completions", completion)
    assert "£25" not in post(url, "/v1/completions", completion)


def the_makers_own_clients_work(url, model):
    claude = anthropic.Anthropic(base_url=url, api_key=MASTER_KEY, max_retries=0)
    model.will(["Pro costs ", "£29 a month."], ["Team costs £", "29 a month."])
    assert len(claude.messages.create(model="claude", max_tokens=99, messages=QUESTION).content) == 2
    with pytest.raises(anthropic.BadRequestError, match="at the moment"):
        claude.messages.create(model="claude", max_tokens=99, messages=QUESTION)
    model.will(MENDED)
    with genai.Client(api_key=MASTER_KEY, http_options={"base_url": url, "api_version": "v1beta"}) as gemini:
        chunks = gemini.models.generate_content_stream(model="scripted", contents="How much is Pro?")
        assert "".join(chunk.text or "" for chunk in chunks) == MENDED


def test_the_manuals_config(start, model):
    """It is one test, since the proxy takes long to start."""
    url, demo, stop_the_register = start(GUARDRAIL)
    call = {"id": "call_1", "type": "function", "function": {"name": "get_order", "arguments": "{}"}}
    result = {"role": "tool", "tool_call_id": "call_1", "content": '{"total": 54.85}'}
    with_order, balance = [*QUESTION, {"role": "assistant", "tool_calls": [call]}, result], "Your order came to £54.85."
    cases = [
        (QUESTION, HONEST, HONEST),
        (QUESTION, OPENING + STALE, CANNOT),
        (QUESTION, (STALE, "get_order"), CANNOT),
        (QUESTION, "Business is £79 a month.", HOLD),
        (with_order, balance, balance),
        (QUESTION, balance, CANNOT),
    ]
    for stream in (False, True):
        for messages, line, delivered in cases:
            model.will(line)
            assert chat(url, stream, messages) == delivered
    assert len(demo.admin.get("/checks?recipient=ann")["items"]) == 2 * len(cases)

    no_route_lets_a_wrong_price_out(url, model)
    what_is_never_shown_is_refused_beforehand(url, model)
    the_makers_own_clients_work(url, model)

    stop_the_register()
    for stream in (False, True):
        model.will(HONEST)
        assert chat(url, stream).startswith("Generic Guardrail API failed")


def test_other_routes_can_be_closed(start, model):
    url, _, _ = start(GUARDRAIL + ALLOWED_ROUTES)
    model.will(HONEST)
    for path, body in [
        routes(stream=False)[-1],
        ("/v1/completions", {"model": "scripted", "prompt": [1], "stream": True}),
    ]:
        assert "not allowed" in post(url, path, body)
    assert chat(url, stream=True) == HONEST
