#!/usr/bin/env python3
"""Measures the release binary over HTTP, and exits with 1 if a figure misses its limit. Linux only.

benches/run.py [speed] [plain] [customers] [shares] [stalls] [growth] [many_claims] [writer] [replicas] [watches]
    [rereads] [sign_ins] [imports] [sources] [edits] [pushes] [erasures] [exports] [searches] [crossing]
    [invented_keys] [rate_limited]

With none named, it runs `speed`.
"""

import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import heavy_work
import rig
from limits import DATABASES, hold, misses, seconds
from rig import Load, Server
from shares import shares

SECONDS = int(os.environ.get("BENCH_SECONDS", "5"))
ROUNDS = 5


def median(loads: list[Load]) -> Load:
    middle = sorted(loads, key=lambda load: load.rate)[len(loads) // 2]
    return replace(middle, p99_ms=statistics.median(load.p99_ms for load in loads))


def speed() -> None:
    servers = {name: rig.register(name, 1000) for name in DATABASES}
    servers |= {"OPA with its log": rig.opa(1000, decision_log=True), "OPA, no log": rig.opa(1000, decision_log=False)}
    results: dict[str, tuple[Load, Load, float]] = {}
    with ExitStack() as stack:
        running = {name: stack.enter_context(starting) for name, starting in servers.items()}
        for name, server in running.items():
            server.load(64, 1)
            # A new PostgreSQL stalls on making each log segment, until it has enough of them to reuse.
            while name == "PostgreSQL" and server.entries() < 400_000:
                server.load(64, SECONDS)
        # In turns, so that a machine whose speed drifts treats all of them alike.
        rounds = [{name: server.load(64, SECONDS) for name, server in running.items()} for _ in range(ROUNDS)]
        for name, server in running.items():
            print(
                f"     {name}:", ", ".join(f"{each[name].rate:,.0f}/s ({each[name].p99_ms:.0f} ms)" for each in rounds)
            )
            if server.database:
                hold(f"{name}: bytes for each check", rig.stored_bytes(server) / server.entries(), at_most=3500)
            results[name] = server.load(1, SECONDS), median([each[name] for each in rounds]), server.peak_mib()
    print("| | checks/s, 1 | p99 ms, 1 | checks/s, 64 | p99 ms, 64 | peak MiB |\n|---|--:|--:|--:|--:|--:|")
    for name, (one, many, peak) in results.items():
        print(f"| {name} | {one.rate:,.0f} | {one.p99_ms:.1f} | {many.rate:,.0f} | {many.p99_ms:.1f} | {peak:.0f} |")
    _, theirs, _ = results["OPA with its log"]
    for name in DATABASES:
        one, many, peak = results[name]
        hold(f"{name}: 64 connections against 1", many.rate / one.rate, at_least=4)
        hold(f"{name}: checks a second against OPA", many.rate / theirs.rate, at_least=2)
        hold(f"{name}: p99 against OPA", many.p99_ms / theirs.p99_ms, at_most=0.5)
        hold(f"{name}: peak MiB", peak, at_most=64)


def rates_in_turns(*servers: Server) -> list[float]:
    for server in servers:
        server.load(64, 2 * SECONDS)  # Until its claims are cached.
    rounds = [[server.load(64, SECONDS) for server in servers] for _ in range(ROUNDS)]
    return [median(list(loads)).rate for loads in zip(*rounds, strict=True)]


def page_costs(*servers: Server) -> dict[str, list[float]]:
    def queries(server: Server) -> dict[str, str]:
        latest = server.call("/checks?claim=item7.price&limit=1")["items"][0]
        recipient, today = latest["action"]["recipient"], latest["checked_at"][:10]
        return {"claim": "claim=item7.price", "recipient": f"recipient={recipient}", "date": f"from={today}"}

    costs, asked = {}, [(server, queries(server)) for server in servers]
    for by in asked[0][1]:
        rounds = [
            [seconds(partial(server.download, f"/checks?{query[by]}")) for server, query in asked] for _ in range(101)
        ]
        costs[by] = [statistics.median(times) for times in zip(*rounds, strict=True)]
    return costs


def long_read_costs(*servers: Server) -> dict[str, list[float]]:
    """For each entry. In turns, since the speed of the machine drifts."""

    def verify(server: Server) -> None:
        subprocess.check_output([rig.BINARY, "verify", "--database", server.database])

    long_reads: dict[str, tuple[Callable[[Server], object], int]] = {
        "report": (lambda server: server.download("/report"), 3),
        "export": (lambda server: server.download("/ledger"), 3),
        "verify": (verify, 1),
    }
    costs = {}
    for name, (read, times) in long_reads.items():
        rounds = [[seconds(partial(read, server)) / server.entries() for server in servers] for _ in range(times)]
        print(f"     {name}, µs an entry:", "; ".join(", ".join(f"{cost * 1e6:.1f}" for cost in one) for one in rounds))
        costs[name] = [statistics.median(each) for each in zip(*rounds, strict=True)]
    return costs


def growth() -> None:
    for name in DATABASES:
        with rig.register(name, 1000) as small, rig.register(name, 1000) as large, ThreadPoolExecutor() as pool:
            for server, checks in ((large, 1_000_000), (small, 100_000)):
                while (missing := checks - server.entries()) > 0:
                    server.load(64, max(1, missing // 20_000))
            print(f"     {name}: {rig.stored_bytes(large) / large.entries():,.0f} bytes for each check")
            for by, (before, after) in page_costs(small, large).items():
                hold(f"first page by {by}, {before * 1000:.1f} then {after * 1000:.1f} ms", after / before, at_most=2)
            for what, (before, after) in long_read_costs(small, large).items():
                hold(f"{what}, {after * 1e6:.1f} µs an entry at a million", after / before, at_most=1.5)
            before, after = rates_in_turns(small, large)
            hold(f"checks a second, {before:,.0f} then {after:,.0f}", after / before, at_least=0.7)
            reading = [pool.submit(large.download, path) for path in ("/report", "/ledger?after=800000")]
            print(f"     {large.load(64, 2).rate:,.0f} checks/s during a report and an export")
            for work in reading:
                work.result()


def many_claims() -> None:
    for name in DATABASES:
        with rig.register(name, 1000) as few, rig.register(name, 100_000) as many:
            before, after = rates_in_turns(few, many)
            print(f"     {before:,.0f} checks/s, then {after:,.0f} at a peak of {many.peak_mib():.0f} MiB")
            hold(f"{name}: checks a second at 100,000 claims against 1,000", after / before, at_least=0.7)


def plain() -> None:
    with rig.opa(1000, decision_log=True) as opa:
        for name in DATABASES:
            with rig.register(name, 1000) as few, rig.register(name, 100_000) as many:
                few.kind = many.kind = "plain"
                theirs, before, after = rates_in_turns(opa, few, many)
                hold(f"{name}: {before:,.0f} plain checks/s against OPA's {theirs:,.0f}", before / theirs, at_least=1)
                hold(f"{name}: {after:,.0f} at 100,000 claims against 1,000", after / before, at_least=0.5)
                hold(f"{name}: peak MiB at 100,000 claims", many.peak_mib(), at_most=150)


def customers() -> None:
    """Each plain message is for one of the customers, and names a price of their own."""
    for name in DATABASES:
        with rig.register(name, 100_000) as few, rig.register(name, 100_000) as many:
            for server, count in ((few, 10), (many, 1000)):
                server.kind, server.customers = "plain", count
                server.call("/claims/import", rig.own_prices(count).encode())
            before, after = rates_in_turns(few, many)
            hold(
                f"{name}: {after:,.0f} checks/s with 1,000 customers, {before:,.0f} with 10",
                after / before,
                at_least=0.8,
            )
            before, after = few.peak_mib(), many.peak_mib()
            hold(f"{name}: a peak of {after:.0f} MiB with 1,000, {before:.0f} with 10", after / before, at_most=1.25)


def largest_checks(share: int) -> dict[str, dict[str, object]]:
    """Each at every limit, or at that share of the limits on text."""

    def filled(piece: Callable[[int], str], length: int) -> str:
        return "".join(piece(1 + number % 990) for number in range(length // 2))[: length // share]

    def priced(number: int) -> str:
        return f"Item number {number} is £{number}.99, so 3 units come to about £{number + 7}, with 5% off. "

    lines = filled(lambda number: f'{{"name": "Item number {number}", "price": {number}.25}}, ', 1600)
    roles = ["buyer", "agent", "record", "tool"] * 125
    context = [{"role": role, "text": lines if role == "record" else filled(priced, 1600)} for role in roles]
    cited = [f"text{number}" for number in range(4)] + [f"item{number}.price" for number in range(1, 197)]
    rest = {"claims": cited, "other_figures": [{"text": f"£{n}.5", "whose": "buyer"} for n in range(200)]}
    dense = {"message": filled(lambda number: f"£{1 + number % 9}", 100_000)}
    return {
        "dense and cited": {"action": dense, **rest},
        "dense and plain": {"action": dense, "context": context},
        "sums": {"action": {"message": filled(priced, 100_000)}, "context": context, "infer": True, **rest},
    }


def stalls() -> None:
    """The slowest check of another agent, while the largest checks are made."""
    wording = {"type": "text", "text": " ".join(f"£{number}" for number in range(5000, 6660))}
    for name in DATABASES:
        with rig.register(name, 1000) as server, ThreadPoolExecutor() as pool:
            for number in range(4):
                kept = {
                    "owner": rig.OWNER,
                    "review_interval": "1y",
                    "last_checked_at": time.strftime("%F", time.gmtime()),
                }
                server.call("/claims", {"key": f"text{number}", "statement": "Terms", "value": wording, **kept})
            for (kind, whole), half in zip(largest_checks(1).items(), largest_checks(2).values(), strict=True):
                large, waits = pool.submit(seconds, partial(server.call, "/check_action", whole), 5), []
                while not large.done():
                    waits.append(seconds(partial(server.call, "/check_action", {"action": "Item number 1 is £1.99"})))
                    time.sleep(0.005)
                hold(f"{name}, {kind}: ms that another check waits", 1000 * max(waits), at_most=250)
                ratio = large.result() / seconds(partial(server.call, "/check_action", half), 5)
                hold(f"{name}, {kind}: {1000 * large.result():.0f} ms against half the text", ratio, at_most=3)


def writer() -> None:
    """What running ahead of the lock gains."""
    for name in DATABASES:
        with rig.register(name, 1000) as whole, rig.register(name, 1000, "--no-pipeline") as without:
            on, off = rates_in_turns(whole, without)
            hold(f"{name}: {on:,.0f} checks/s, and {off:,.0f} with --no-pipeline", on / off, at_least=1)


def replicas() -> None:
    """Reported, and held to no limit: they take turns on one lock."""
    with rig.register("PostgreSQL", 1000) as one, rig.replica_of(one) as other, ThreadPoolExecutor() as pool:
        halves = [replace(server, database="") for server in (one, other)]
        alone, together = [], []
        for _ in range(ROUNDS):
            alone.append(one.load(64, SECONDS).rate)
            together.append(sum(load.rate for load in pool.map(lambda half: half.load(32, SECONDS), halves)))
        single, shared = statistics.median(alone), statistics.median(together)
        print(f"     one replica {single:,.0f} checks/s, two {shared:,.0f}: {shared / single:.2f}")


def watches() -> None:
    for name in DATABASES:
        with rig.register(name, 1000) as server, ThreadPoolExecutor(16) as pool:
            amounts = iter(range(1, 10**6))

            def change(server: Server = server, amounts: Iterator[int] = amounts) -> None:
                value = {"type": "money", "amount": next(amounts), "currency": "GBP"}
                server.call("/claims/item1.price", {"value": value}, "PATCH")

            before = seconds(change, 201)
            grant = server.call("/grants", {"holder": "shopper", "permissions": ["deliver", "observe"]})["id"]
            bodies = ({"grant": grant, "key": f"item{2 + number % 97}.price", "below": 1} for number in range(100_000))
            made = sum(1 for _ in pool.map(partial(server.call, "/watches"), bodies))
            after = seconds(change, 201)
            print(
                f"     a price change takes {before * 1000:.2f} ms, and {after * 1000:.2f} ms beside {made:,} watches"
            )
            hold(f"{name}: a price change with the watches against without", after / before, at_most=1.5)


def rereads() -> None:
    catalogue = "sku,name,price\n" + "".join(f"sku{n},Product number {n},£{n}.50\n" for n in range(10_000))
    for name in DATABASES:
        with rig.register(name, 0) as server, rig.serving(catalogue.encode()) as url:
            server.call(
                "/sources", {"name": "shop", "kind": "file", "url": url, "trust": "authority", "owner": rig.OWNER}
            )
            read = partial(server.call, "/sources/shop/read", b"")
            read()
            before, took = rig.stored_bytes(server), seconds(read, 100)
            print(f"     a read confirms {read()['confirmed']:,} claims in {took * 1000:.0f} ms")
            hold(f"{name}: KiB stored by 100 unchanged reads", (rig.stored_bytes(server) - before) / 1024, at_most=1024)


def sign_in_until(over: threading.Event, server: Server) -> int:
    count = 0
    while not over.is_set():
        server.call("/login", {"email": rig.OWNER, "password": rig.PASSWORD})
        count += 1
    return count


def sign_ins() -> None:
    for name in DATABASES:
        with rig.register(name, 1000) as server, ThreadPoolExecutor(8) as pool:
            alone, beside = [], []
            for _ in range(ROUNDS):
                alone.append(server.load(64, SECONDS))
                over = threading.Event()
                burst = [pool.submit(sign_in_until, over, server) for _ in range(8)]
                beside.append(server.load(64, SECONDS))
                over.set()
                count = sum(each.result() for each in burst)
                print(f"     {alone[-1].rate:,.0f} checks/s, and {beside[-1].rate:,.0f} beside {count} sign-ins")
            hold(f"{name}: checks a second during sign-ins", median(beside).rate / median(alone).rate, at_least=0.8)


if __name__ == "__main__":
    ours = (speed, plain, customers, shares, stalls, growth, many_claims, writer, replicas, watches, rereads, sign_ins)
    benchmarks = {benchmark.__name__: benchmark for benchmark in (*ours, *heavy_work.ALL)}
    if set(sys.argv[1:]) - set(benchmarks):
        sys.exit(__doc__)
    if "BENCH_BINARY" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=rig.ROOT, check=True)
    for chosen in sys.argv[1:] or ["speed"]:
        benchmarks[chosen]()
    sys.exit(1 if misses else 0)
