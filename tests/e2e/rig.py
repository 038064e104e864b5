"""The real binary, and the other servers that a test starts beside it. All of them are on loopback."""

import asyncio
import os
import re
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/claims-register"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("CLAIMS_")}
# No library under test may report anywhere, or fetch anything.
QUIET = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "DO_NOT_TRACK": "1",
}
os.environ |= QUIET
ENVIRONMENT |= QUIET | {"PYTHONPATH": str(ROOT / "clients/python/src")}
PASSWORD = "correct horse battery"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run_async(coroutine):
    """On a thread of its own, since Playwright keeps an event loop on this one."""
    with ThreadPoolExecutor() as thread:
        return thread.submit(asyncio.run, coroutine).result()


def eventually(look):
    """Returns the first thing that `look` finds. The limit only keeps a failure from hanging."""
    for _ in range(1200):
        if found := look():
            return found
        time.sleep(0.05)
    raise AssertionError("gave up waiting")


@contextmanager
def running(command, until, **options):
    """Yields what the command has printed, once that matches `until`."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT, **options) as process:
        try:
            printed = ""
            while not re.search(until, printed):
                line = process.stdout.readline()
                assert line, f"it stopped after: {printed}"
                printed += line
            yield printed
        finally:
            process.kill()


class Caller:
    def __init__(self, url, key):
        self.key, self.http = key, httpx.Client(base_url=url, timeout=90, trust_env=False)

    def send(self, method, path, body=None):
        response = self.http.request(method, path, json=body, headers={"Authorization": f"Bearer {self.key}"})
        assert response.is_success, response.text
        return response

    def get(self, path):
        return self.send("GET", path).json()

    def post(self, path, body):
        return self.send("POST", path, body).json()

    def check(self, message, claims, **action):
        return self.post(
            "/check_action", {"action": {"description": "Reply", "message": message} | action, "claims": claims}
        )


class Demo:
    """`serve --demo`, with a caller for each credential that it prints."""

    def __init__(self, greeting):
        def printed(label):
            return re.search(rf"{label}\s+(\S+)", greeting)[1]

        self.greeting, self.url, self.password = greeting, printed("Listening on"), printed("Password:")
        self.agent, self.app = Caller(self.url, printed("Agent key:")), Caller(self.url, printed("App key:"))
        self.admin, self.owner = self.sign_in("admin@example.com"), self.sign_in("dana@example.com")

    def sign_in(self, email):
        token = Caller(self.url, "none").post("/login", {"email": email, "password": self.password})["token"]
        return Caller(self.url, token)

    def set_price(self, key, amount):
        self.owner.send("PATCH", f"/claims/{key}", {"value": {"type": "money", "amount": amount, "currency": "GBP"}})

    def latest_check(self):
        return self.admin.get("/checks?limit=1")["items"][0]


def serve(folder, *flags, until):
    return running([BINARY, "serve", "--listen", "127.0.0.1:0", "--log", "warn", *flags], until, cwd=folder)


@contextmanager
def mock_server(answer):
    """`answer(path, headers, body)` gives a status and JSON or events, or None to hang up. Yields the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := answer(self.path, self.headers, body):
                self.send_response(reply[0])
                is_stream = reply[1].startswith(("data:", "event:"))
                self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
                self.end_headers()
                self.wfile.write(reply[1].encode())

        def do_GET(self):
            self.do_POST()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
