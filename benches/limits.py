"""How a figure is measured and held to its limit."""

import os
import statistics
import time
from collections.abc import Callable

DATABASES = os.environ.get("BENCH_DATABASES", "SQLite,PostgreSQL").split(",")
misses: list[str] = []


def hold(what: str, value: float, *, at_least: float = 0, at_most: float = float("inf")) -> None:
    met = at_least <= value <= at_most
    limit = f"at least {at_least}" if at_least else f"at most {at_most}"
    print(f"{'ok  ' if met else 'MISS'} {what}: {value:.2f} ({limit})", flush=True)
    if not met:
        misses.append(what)


def seconds(work: Callable[[], object], times: int = 1) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(times))
