"""Starts the chat page on this machine."""

import argparse
import logging
import os

from openai import OpenAI
from werkzeug.serving import make_server

from claims_register import Guard

from .assistant import Assistant
from .model import Model
from .register import FailedError, Register
from .web import chat_app


def main() -> None:
    parser = argparse.ArgumentParser(prog="concierge", description="A shop assistant on a claims register.")
    parser.add_argument("--agent-key", required=True, help="`serve --demo` prints one")
    parser.add_argument("--app-key", required=True, help="`serve --demo` prints one")
    parser.add_argument("--model", required=True, help="a model that can call tools; its key is OPENAI_API_KEY")
    parser.add_argument("--model-url", help="an OpenAI-compatible endpoint, such as http://127.0.0.1:11434/v1")
    parser.add_argument("--register", default="http://127.0.0.1:8080", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8090, help="default: %(default)s")
    settings = parser.parse_args()
    logging.basicConfig(level=logging.WARNING)

    # A local server wants no key, but the client insists on one.
    client = OpenAI(base_url=settings.model_url, api_key=os.environ.get("OPENAI_API_KEY", "none"), timeout=180)
    url = settings.register.rstrip("/")
    assistant = Assistant(
        Model(client, settings.model),
        Guard(url, settings.agent_key),
        agent=Register(url, settings.agent_key),
        shop=Register(url, settings.app_key),
    )
    try:
        assistant.agent.call("GET", "/claims", limit=1)
        assistant.listen_for_follow_ups()
    except FailedError as error:
        parser.exit(1, f"The register at {url} cannot be used: {error}\n")
    server = make_server("127.0.0.1", settings.port, chat_app(assistant), threaded=True)
    print(f"Chat at http://127.0.0.1:{server.port}", flush=True)
    server.serve_forever()


main()
