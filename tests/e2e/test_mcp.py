import copy

import anthropic
import httpx
import httpx2
import pytest
from agents.strict_schema import ensure_strict_json_schema
from google.genai import _mcp_utils as google
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from rig import run_async


async def use_every_tool(demo, mode, revision):
    grant = demo.app.post("/grants", {"holder": "shopper", "permissions": ["deliver", "observe"]})["id"]
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {demo.agent.key}"}, trust_env=False)
    async with http, Client(streamable_http_client(f"{demo.url}/mcp", http_client=http), mode=mode) as client:
        assert client.protocol_version == revision
        unused = {tool.name for tool in (await client.list_tools()).tools}

        async def call(tool, **arguments):
            # The client holds each result to the tool's output schema.
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            unused.remove(tool)
            return result.structured_content

        assert (await call("search_claims", q="pro plan"))["items"][0]["key"] == "pro.price"
        assert (await call("get_claim", key="business.price"))["value"] is None
        assert (await call("get_quote", claims=[{"key": "pro.price", "quantity": 2}]))["quote"]["total"] == "58.00"
        answer = await call("check_action", action="Quote over MCP", claims=["business.price"], idempotency_key="a")
        assert (await call("get_escalation", id=answer["refusals"][0]["escalation_id"], wait=0))["status"] == "open"
        await call("report_outcome", check_id=answer["check_id"], outcome="not_sent")
        assert (await call("create_watch", grant=grant, key="pro.price", below="20"))["status"] == "watching"
        assert (await call("create_revisit", grant=grant, query="shoes", every="weekly"))["every"] == "P7D"
        assert not unused


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_calls_every_tool(demo, mode, revision):
    run_async(use_every_tool(demo, mode, revision))
    check = demo.latest_check()
    assert (check["action"]["description"], check["outcome"]) == ("Quote over MCP", "not_sent")


def test_no_key_gives_401(demo):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert httpx.post(f"{demo.url}/mcp", json=request, trust_env=False).status_code == 401


def filled(schema, given):
    """The arguments of a model in OpenAI's strict mode, which must give every field."""
    if schema["type"] == "object":
        return {name: filled(field, (given or {}).get(name)) for name, field in schema["properties"].items()}
    empty = {"string": schema.get("enum", [""])[0], "integer": 1.0, "boolean": False, "array": []}
    return empty[schema["type"]] if given is None else given


async def call_strictly(demo):
    grant = demo.app.post("/grants", {"holder": "shopper", "permissions": ["deliver", "observe"]})["id"]
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {demo.agent.key}"}, trust_env=False)
    async with http, Client(streamable_http_client(f"{demo.url}/mcp", http_client=http)) as client:
        strict = {}
        for tool in (await client.list_tools()).tools:
            fields = tool.input_schema["properties"].keys()
            assert google.mcp_to_gemini_tool(tool).function_declarations[0].parameters.properties.keys() == fields
            assert anthropic.transform_schema(tool.input_schema)["properties"].keys() == fields
            strict[tool.name] = ensure_strict_json_schema(copy.deepcopy(tool.input_schema))

        async def call(tool, **given):
            result = await client.call_tool(tool, filled(strict[tool], given))
            assert not result.is_error, result.content
            return result.structured_content

        assert (await call("search_claims", q="pro plan"))["items"][0]["key"] == "pro.price"
        assert (await call("check_action", action={"message": "Pro is £29 a month."}, infer=True))["allowed"]
        assert (await call("create_watch", grant=grant, key="pro.price", below="20"))["status"] == "watching"


def test_the_tools_pass_the_converters_of_google_openai_and_anthropic(demo):
    run_async(call_strictly(demo))
