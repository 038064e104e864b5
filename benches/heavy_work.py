"""Ordinary work at our own limits. None of it may hold up another agent's checks, or take much memory."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import rig
from limits import DATABASES, hold, seconds
from rig import Server


def each_register(claims: int) -> Iterator[tuple[str, Server]]:
    for name in DATABASES:
        with rig.register(name, claims) as server:
            yield name, server


def measure(what: str, server: Server, work: Callable[[], object], mib: float = float("inf")) -> None:
    """Another agent checks a plain message and asks `/readyz` meanwhile. Any answer but 200 is an error."""
    agent = replace(server, key=server.call("/keys", {"name": f"other{next(rig.SEEDS)}", "role": "agent"})["key"])
    check = partial(agent.call, "/check_action", {"action": {"message": "Item number 1 is £1.99."}})
    assert check()["allowed"]
    with ThreadPoolExecutor() as pool:
        working, waits = pool.submit(seconds, work), []
        while not working.done():
            waits.append(seconds(check))
            agent.download("/readyz")
            time.sleep(0.02)
    hold(f"{what}, {working.result():.1f} s: slowest check in s", max(waits, default=0), at_most=0.5)
    hold(f"{what}: peak MiB", server.peak_mib(), at_most=mib)


def together(*calls: Callable[[], object]) -> list[object]:
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


def wait_for(is_so: Callable[[], object]) -> None:
    while not is_so():
        time.sleep(0.05)


def catalogue(prefix: str, rows: int) -> bytes:
    lines = (f"{prefix}{n},{prefix.title()} product {n},£{n % 900 + 1}.50\n" for n in range(rows))
    return ("sku,name,price\n" + "".join(lines)).encode()


def imports() -> None:
    file = rig.price_list(200_000).replace("item", "part").replace("Item", "Part").encode()
    for name, server in each_register(1000):
        measure(f"{name}, importing 200,000 rows", server, partial(server.call, "/claims/import", file), 512)
        # A server of its own, so that the peak is the exports'. It too holds the index of names.
        with rig.replica_of(server) as fresh:
            exports = partial(together, *[partial(fresh.download, "/ledger")] * 4)
            measure(f"{name}, four exports of that ledger", fresh, exports, 256)


def sources() -> None:
    for name, server in each_register(1000):
        with ExitStack() as stack:
            for shop in ("red", "green", "blue"):
                url = stack.enter_context(rig.serving(catalogue(shop, 200_000)))
                server.call(
                    "/sources", {"name": shop, "kind": "file", "url": url, "trust": "authority", "owner": rig.OWNER}
                )
            reads = [partial(server.call, f"/sources/{shop}/read", b"") for shop in ("red", "green", "blue")]
            for how in ("new", "unchanged"):
                measure(f"{name}, three sources of 200,000 rows, {how}", server, partial(together, *reads), 512)
            assert server.call("/sources/blue")["last_read"]["confirmed"] == 200_000


def edits() -> None:
    for name, server in each_register(1000):
        with rig.serving(catalogue("red", 200_000)) as url:
            source = {"name": "red", "kind": "file", "url": url, "trust": "authority", "owner": rig.OWNER}
            server.call("/sources", source)
            server.call("/sources/red/read", b"")
        edit = partial(server.call, "/sources/red", {"review_interval": "3d"}, "PATCH")
        measure(f"{name}, a new interval for a source of 200,000 claims", server, edit, 512)


def pushes() -> None:
    def push(server: Server) -> None:
        for batch in range(3):
            value = {"type": "money", "amount": "5", "currency": "GBP"}
            readings = [{"key": f"p{batch}-{n}", "outcome": "result", "value": value} for n in range(10_000)]
            server.call("/sources/feed/readings", {"readings": readings})

    for name, server in each_register(1000):
        server.call("/sources", {"name": "feed", "kind": "push", "trust": "authority", "owner": rig.OWNER})
        measure(f"{name}, three pushes of 10,000 readings", server, partial(push, server), 256)


def erasures() -> None:
    for name, server in each_register(1000):
        bodies = [{"action": {"message": "Item number 1 is £1.99.", "recipient": "guest"}}] * 50_000
        with ThreadPoolExecutor(16) as pool:
            assert all(answer["allowed"] for answer in pool.map(partial(server.call, "/check_action"), bodies))
        erase = partial(server.call, "/erasures", {"recipient": "guest"})
        measure(f"{name}, erasing 50,000 checks", server, erase, 256)


def exports() -> None:
    large = {"action": {"message": "word " * 20_000}, "claims": [f"item{n}.price" for n in range(1, 201)]}
    for name, server in each_register(1000):
        for _ in range(120):
            server.call("/check_action", large)
        measure(f"{name}, a CSV of 120 of the largest checks", server, partial(server.download, "/checks.csv"), 256)


def searches() -> None:
    def search(server: Server, times: int, number: int) -> None:
        for _ in range(times):
            server.download(f"/subjects?q=red+product+{number}")

    for name, server in each_register(1000):
        server.call(f"/claims/import?owner={rig.OWNER}&review_interval=90d", catalogue("red", 100_000))
        print(f"     {name}: the first search builds the index, in {seconds(partial(search, server, 1, 7)):.2f} s")
        hold(f"{name}: ms for a lone search", 1000 * seconds(partial(search, server, 1, 4242), 21), at_most=20)
        agents = partial(together, *[partial(search, server, 10, number) for number in range(64)])
        measure(f"{name}, 64 agents searching 100,000 claims", server, agents)


def crossing() -> None:
    def drop_the_price(server: Server, last_watch: str) -> None:
        value = {"type": "money", "amount": "0.50", "currency": "GBP"}
        server.call(
            "/claims/item2.price", {"value": value, "last_checked_at": time.strftime("%FT%TZ", time.gmtime())}, "PATCH"
        )
        wait_for(lambda: server.call(f"/watches/{last_watch}")["alerts"] == 1)

    for name, server in each_register(1000):
        grant = server.call("/grants", {"holder": "shopper", "permissions": ["deliver", "observe"]})["id"]
        bodies = [{"grant": grant, "key": "item2.price", "below": 1}] * 100_000
        with ThreadPoolExecutor(16) as pool:
            last_watch = max(watch["id"] for watch in pool.map(partial(server.call, "/watches"), bodies))
        measure(
            f"{name}, a price that crosses 100,000 watches", server, partial(drop_the_price, server, last_watch), 300
        )


def invented_keys() -> None:
    def invent(server: Server) -> None:
        for number in range(50):
            server.call("/check_action", {"action": "Quote", "claims": [f"made-up-{number}-{n}" for n in range(200)]})

    for name, server in each_register(1000):
        with rig.webhook(200) as (url, calls):
            server.call("/webhooks", {"url": url, "types": ["escalation.opened"]})
            measure(f"{name}, 10,000 invented keys", server, partial(invent, server))
            asked_at = time.perf_counter()
            server.call("/check_action", {"action": "Quote", "claims": [f"item{rig.OVERDUE_EVERY}.price"]})
            time.sleep(3)
            alerts = [at - asked_at for at, event in calls if event["data"]["state"] == "overdue"]
            hold(f"{name}: seconds until the real alert", min(alerts, default=3), at_most=1)
            hold(f"{name}: messages about the invented keys", len(calls) - len(alerts), at_most=3)


def rate_limited() -> None:
    for name, server in each_register(1000):
        with rig.webhook(429, retry_after=3) as (url, calls):
            server.call("/webhooks", {"url": url, "types": ["claim.changed"]})
            for number in range(1, 13):
                server.call(f"/claims/item{number}.price", {"tags": ["changed"]}, "PATCH")
            wait_for(lambda: len(calls) > 1)
            hold(f"{name}: seconds of rest after `Retry-After: 3`", calls[1][0] - calls[0][0], at_least=3)


ALL = (imports, sources, edits, pushes, erasures, exports, searches, crossing, invented_keys, rate_limited)
