"""Whatever one key sends, it must not hold up another key's checks."""

import json
import socket
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import rig
from limits import DATABASES, hold
from rig import Server

FLOOD_SECONDS = 3
FLOOD_CONNECTIONS = 64
GATEWAY = "/gateways/litellm/beta/litellm_basic_guardrail_api"
COLOURS = ["red", "green", "blue", "black", "white", "grey", "pink", "brown", "navy", "beige"]


def post(server: Server, path: str, body: bytes) -> int:
    headers = {
        "Authorization": f"Bearer {server.key}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    try:
        with urllib.request.urlopen(urllib.request.Request(server.url + path, body, headers), timeout=600) as answer:
            return 422 if b'"isError":true' in answer.read() else int(answer.status)
    except urllib.error.HTTPError as error:
        return error.code


def with_a_new_key(server: Server) -> Server:
    return replace(server, key=server.call("/keys", {"name": f"agent{next(rig.SEEDS)}", "role": "agent"})["key"])


def variants() -> bytes:
    """One name with 2,000 variants, which makes a short text about it costly to read."""
    rows = (f"jacket{n},Trail jacket {COLOURS[n % 10]} size {n // 10},£{n % 90 + 10}.50\n" for n in range(2000))
    return ("sku,name,price\n" + "".join(rows)).encode()


def heavy_checks() -> dict[str, tuple[str, list[str]]]:
    """Each is a message, and the turns before it, which the buyer and the agent take in turn."""

    def priced(count: int) -> str:
        return "".join(f"Item number {n} is £{n}.99, so 3 units come to about £{n + 7}. " for n in range(1, count + 1))

    jackets = "".join(f"The {colour} trail jacket is £12. " for colour in COLOURS)
    return {
        "long messages": (priced(490) + "Thank you. " * 6000, []),
        "long conversations": (priced(3), [priced(10)] * 499),
        "short, costly texts": (jackets * 10, ["A trail jacket?", jackets] * 8),
        "short texts full of figures": ("£1 " * 999, []),
    }


def requests(message: str, turns: list[str]) -> dict[str, tuple[str, object]]:
    context = [{"role": ["buyer", "agent"][place % 2], "text": text} for place, text in enumerate(turns)]
    chat = [{"role": ["user", "assistant"][place % 2], "content": text} for place, text in enumerate(turns)]
    check = {"action": {"message": message}, "context": context}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "check_action", "arguments": check}}
    reply = {"input_type": "response", "texts": [message], "structured_messages": chat}
    return {"the API": ("/check_action", check), "MCP": ("/mcp", call), "LiteLLM": (GATEWAY, reply)}


def beside(what: str, server: Server, is_over: Callable[[], bool], padding: int = 0) -> None:
    """Another key checks a right price and a wrong one in turn, since only the second gets a second look."""
    other, waits, failures = with_a_new_key(server), [], 0
    while not is_over():
        for price in ("1.99", "2.49"):
            body = json.dumps({"action": {"message": f"Item number 1 is £{price}." + " " * padding}}).encode()
            started = time.perf_counter()
            failures += post(other, "/check_action", body) != 200
            waits.append(time.perf_counter() - started)
            time.sleep(0.02)
    hold(f"{what}: another key's slowest check in s", max(waits), at_most=0.5)
    if failures:
        hold(f"{what}: its checks that failed, of {len(waits)}", failures, at_most=0)


def flood(what: str, server: Server, path: str, request: object) -> None:
    send = partial(post, with_a_new_key(server), path, json.dumps(request, ensure_ascii=False).encode())
    end = time.perf_counter() + FLOOD_SECONDS

    def keep_sending() -> list[int]:
        statuses = []
        while time.perf_counter() < end:
            statuses.append(send())
            time.sleep(1 if statuses[-1] == 503 else 0)
        return statuses

    with ThreadPoolExecutor(FLOOD_CONNECTIONS) as pool:
        senders = [pool.submit(keep_sending) for _ in range(FLOOD_CONNECTIONS)]
        beside(what, server, lambda: all(sender.done() for sender in senders))
    statuses = [status for sender in senders for status in sender.result()]
    if 200 not in statuses or set(statuses) - {200, 503}:
        raise SystemExit(f"{what}: the heavy checks were answered with {set(statuses)}")
    print(f"     {statuses.count(200)} heavy checks in {time.perf_counter() - end + FLOOD_SECONDS:.1f} s")


@contextmanager
def stalled_uploads(server: Server, count: int) -> Iterator[None]:
    """They fill whatever room there is for bodies: the large ones most of it, and the small ones the rest."""
    address = urlsplit(server.url)
    head = f"POST /check_action HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {server.key}\r\nContent-Length: 1048576"
    with ExitStack() as stack:
        for number in range(count):
            upload = stack.enter_context(socket.create_connection((address.hostname, address.port)))
            upload.sendall(f"{head}\r\n\r\n".encode() + b" " * (1_040_000 if number < 16 else 10_000))
            time.sleep(0.02)
        yield


def after(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def shares() -> None:
    for name in DATABASES:
        with rig.register(name, 1000) as server:
            server.call(f"/claims/import?owner={rig.OWNER}&review_interval=90d", variants())
            for kind, (message, turns) in heavy_checks().items():
                for entry_point, (path, request) in requests(message, turns).items():
                    flood(f"{name}, {kind} over {entry_point}", server, path, request)
            cited = {"action": "Quote", "claims": [f"item{number}.price" for number in range(1, 201)]}
            flood(f"{name}, 200 citations", server, "/check_action", cited)
            with stalled_uploads(with_a_new_key(server), 35):
                beside(f"{name}, 35 stalled uploads", server, after(FLOOD_SECONDS), padding=20_000)
