"""The real proxy, with the settings that the manual gives."""

import os
import re
import subprocess
from contextlib import ExitStack, suppress

import httpx
import openai
import pytest

from rig import ENVIRONMENT, ROOT, Demo, eventually, free_port, serve
from scripted_model import CANNOT, HOLD, HONEST, OPENING, STALE

# It pins other versions of our libraries, so it has an environment of its own.
PROXY = os.environ.get("LITELLM", ROOT / "target/ci/litellm/bin/litellm")
[GUARDRAIL] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/litellm.md").read_text(), re.DOTALL)
MASTER_KEY = "sk-only-for-this-test-0123456789abcdef"
QUESTION = [{"role": "user", "content": "How much is it?"}]


def is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health/liveliness", trust_env=False).is_success


@pytest.fixture
def start(tmp_path, model):
    """Starts a register and a proxy. Returns a client of the proxy, the demo, and a way to stop the register."""
    with ExitStack() as proxy_lives, ExitStack() as register_lives:

        def start(guardrail):
            demo = Demo(register_lives.enter_context(serve(tmp_path, "--demo", until="curl .*\n")))
            models = f"{{model: openai/scripted, api_base: '{model.url}', api_key: none, max_retries: 0}}"
            config = f"model_list: [{{model_name: scripted, litellm_params: {models}}}]\n{guardrail}"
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
            proxy = proxy_lives.enter_context(subprocess.Popen(command, cwd=tmp_path, env=variables))
            proxy_lives.callback(proxy.kill)
            eventually(lambda: is_up(f"http://127.0.0.1:{port}"))
            client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key=MASTER_KEY, max_retries=0)
            return client, demo, register_lives.close

        yield start


def received(ask):
    """The text that arrived, and then the error if there was one."""
    text = ""
    try:
        for piece in ask():
            text += piece or ""
    except openai.APIError as error:
        return text, error.message
    return text, None


def chat(client, stream, messages=QUESTION):
    def ask():
        answer = client.chat.completions.create(model="scripted", messages=messages, stream=stream, user="ann")
        if not stream:
            return [answer.choices[0].message.content]
        return (choice.delta.content for chunk in answer for choice in chunk.choices)

    return received(ask)


def test_chat_completions(start, model):
    client, demo, stop_the_register = start(GUARDRAIL)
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
            assert chat(client, stream, messages) == (delivered, None)
    assert len(demo.admin.get("/checks?recipient=ann")["items"]) == 2 * len(cases)

    stop_the_register()
    for stream in (False, True):
        model.will(HONEST)
        text, error = chat(client, stream)
        assert (text, "Guardrail API failed" in error) == ("", True)


def test_with_block_the_responses_api_is_safe_to_stream(start, model):
    client, _, _ = start(GUARDRAIL.replace("block: false", "block: true"))

    def ask():
        events = client.responses.create(model="scripted", input="How much is it?", stream=True)
        return (event.delta for event in events if event.type == "response.output_text.delta")

    model.will(HONEST)
    assert received(ask) == (HONEST, None)
    model.will(OPENING + STALE)
    assert "£" not in received(ask)[0]
    model.will(OPENING + STALE)
    text, error = chat(client, stream=True)
    assert (text, CANNOT in error) == ("", True)
