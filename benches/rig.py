"""Starts the servers that the benchmarks measure, on this machine only, and loads them with wrk."""

import itertools
import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("BENCH_BINARY", str(ROOT / "target/release/claims-register"))
OVERDUE_EVERY = 100
DAY = 86_400
OWNER = "dana@example.com"
PASSWORD = "benchmarks"
SECRET = "a secret for benchmarks, and nothing else"
SEEDS = itertools.count(1)


@dataclass
class Load:
    answers: int
    seconds: float
    p99_ms: float
    wrong: int

    @property
    def rate(self) -> float:
        return self.answers / self.seconds


@dataclass
class Server:
    url: str
    check_path: str
    key: str
    pid: int
    claims: int
    database: str = ""
    kind: str = "cited"
    customers: int = 0

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode()
        request = urllib.request.Request(self.url + path, data, {"Authorization": f"Bearer {self.key}"}, method=method)
        with urllib.request.urlopen(request, timeout=600) as answer:
            return json.load(answer)

    def download(self, path: str) -> int:
        request = urllib.request.Request(self.url + path, headers={"Authorization": f"Bearer {self.key}"})
        with urllib.request.urlopen(request, timeout=600) as answer:
            return sum(len(chunk) for chunk in iter(lambda: answer.read(1 << 20), b""))

    def entries(self) -> int:
        """Adds one: a check is answered only after every write that was waiting before it."""
        return int(self.call("/check_action", {"action": "Count", "claims": []})["ledger"]["seq"])

    def load(self, connections: int, seconds: int) -> Load:
        """Fails on any wrong answer, and unless the ledger has gained one entry for each."""
        # What another server left unsynced would otherwise reach the disk in this one's turn.
        os.sync()
        before = self.entries() if self.database else 0
        command = [
            "wrk",
            "-t1",
            f"-c{connections}",
            f"-d{seconds}s",
            "--timeout",
            "60s",
            "-s",
            str(ROOT / "benches/load.lua"),
        ]
        arguments = [self.url + self.check_path, "--", self.key, str(self.claims), str(next(SEEDS)), self.kind]
        arguments.append(str(self.customers))
        load = Load(**json.loads(subprocess.check_output(command + arguments).splitlines()[-1]))
        if load.wrong or not load.answers:
            raise SystemExit(f"{load.wrong} of {load.answers} answers were wrong")
        # wrk stops with one request still under way on each connection.
        time.sleep(0.3)
        if self.database and not 0 <= (added := self.entries() - 1 - before) - load.answers <= connections:
            raise SystemExit(f"{load.answers} answers, but {added} new entries")
        return load

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def process(command: list[str], log: Path, ready_url: str) -> Iterator[int]:
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as running:
        try:
            for _ in range(200):
                try:
                    urllib.request.urlopen(ready_url, timeout=1).close()
                    break
                except OSError:
                    time.sleep(0.05)
            yield running.pid
        finally:
            running.terminate()


def age_in_days(number: int) -> int:
    return 120 if number % OVERDUE_EVERY == 0 else 1


def price_list(claims: int) -> str:
    def row(number: int) -> str:
        checked = time.strftime("%Y-%m-%d", time.gmtime(time.time() - age_in_days(number) * DAY))
        return f"item{number}.price,Item number {number},{number}.99,GBP,{OWNER},{checked},90 days\n"

    return "key,statement,value,currency,owner,last_checked,review_interval\n" + "".join(map(row, range(1, claims + 1)))


def own_prices(customers: int) -> str:
    """Five for each customer. All call theirs by the same names, so a check that saw another's would be refused."""
    checked = time.strftime("%Y-%m-%d", time.gmtime(time.time() - DAY))
    rows = (
        f"own{number}.{thing},Contract {thing},{number}.50,GBP,{OWNER},{checked},90 days,customer{number}\n"
        for number in range(1, customers + 1)
        for thing in ("desk", "chair", "lamp", "shelf", "screen")
    )
    return "key,statement,value,currency,owner,last_checked,review_interval,customer\n" + "".join(rows)


@contextmanager
def register(kind: str, claims: int, *flags: str) -> Iterator[Server]:
    """The release binary. Like OPA here, it logs no line for each request."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = f"sqlite://{folder}/claims.db"
        if kind == "PostgreSQL":
            script = str(ROOT / "scripts/postgres")
            database = subprocess.check_output([script, "start", str(folder)], text=True).strip()
            stack.callback(subprocess.run, [script, "stop", str(folder)], check=True)
        ours = [
            BINARY,
            "--log",
            "warn",
            "--allow-private-urls",
            "--database",
            database,
            "--secret",
            SECRET,
        ]
        subprocess.check_output(
            [*ours, "user", "add", OWNER, "--role", "owner", "--password-stdin"], input=PASSWORD.encode()
        )
        if claims:
            (folder / "prices.csv").write_text(price_list(claims))
            subprocess.check_output([*ours, "import", str(folder / "prices.csv")])
        key = subprocess.check_output([*ours, "key", "add", "bench", "--role", "admin"], text=True).strip()
        address = free_address()
        pid = stack.enter_context(
            process([*ours, "serve", "--listen", address, *flags], folder / "serve.log", f"http://{address}/readyz")
        )
        yield Server(f"http://{address}", "/check_action", key, pid, claims, database)


@contextmanager
def replica_of(server: Server) -> Iterator[Server]:
    address = free_address()
    command = [BINARY, "--log", "warn", "--database", server.database, "--secret", SECRET, "serve", "--listen", address]
    with (
        tempfile.TemporaryDirectory() as folder,
        process(command, Path(folder, "log"), f"http://{address}/readyz") as pid,
    ):
        yield replace(server, url=f"http://{address}", pid=pid)


@contextmanager
def webhook(status: int, retry_after: int = 0) -> Iterator[tuple[str, list[tuple[float, Any]]]]:
    """Yields its address, and the time and the body of each call so far."""
    calls: list[tuple[float, Any]] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            calls.append((time.perf_counter(), json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(status)
            self.send_header("Retry-After", str(retry_after))
            self.end_headers()

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", calls
        server.shutdown()


@contextmanager
def opa(claims: int, decision_log: bool) -> Iterator[Server]:
    def claim(number: int) -> dict[str, object]:
        checked = int(time.time() - age_in_days(number) * DAY)
        return {
            "owner": OWNER,
            "disputed": False,
            "last_checked_ns": checked * 10**9,
            "review_interval_ns": 90 * DAY * 10**9,
        }

    with tempfile.TemporaryDirectory() as name:
        folder, address = Path(name), free_address()
        data = {
            "people": {OWNER: {"active": True}},
            "claims": {f"item{n}.price": claim(n) for n in range(1, claims + 1)},
        }
        (folder / "data.json").write_text(json.dumps(data))
        command = ["opa", "run", "--server", "--addr", address, "--log-level", "error", "--skip-version-check"]
        command += ["--set", "decision_logs.console=true"] if decision_log else []
        command += [str(ROOT / "benches/policy.rego"), str(folder / "data.json")]
        with process(command, folder / "decisions.log", f"http://{address}/health") as pid:
            yield Server(f"http://{address}", "/v1/data/register/decision", "opa", pid, claims)
        if decision_log and b"decision_id" not in (folder / "decisions.log").open("rb").read(1 << 16):
            raise SystemExit("OPA wrote no decision log")


@contextmanager
def serving(file: bytes) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder, address = Path(name), free_address()
        (folder / "file").write_bytes(file)
        host, port = address.split(":")
        command = [sys.executable, "-m", "http.server", "--bind", host, "--directory", name, port]
        with process(command, folder / "log", f"http://{address}/file"):
            yield f"http://{address}/file"


def stored_bytes(server: Server) -> int:
    if server.database.startswith("sqlite://"):
        with closing(sqlite3.connect(server.database.removeprefix("sqlite://"))) as database:
            return int(
                database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
            )
    return int(
        subprocess.check_output(["psql", server.database, "-Atc", "SELECT pg_database_size(current_database())"])
    )
