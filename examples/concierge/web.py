"""The chat page, and its stream of server-sent events."""

import json
import secrets
from collections.abc import Iterator

from flask import Flask, Response, abort, request
from pydantic import BaseModel, Field, ValidationError

from .assistant import Assistant
from .register import FailedError
from .shopper import Shopper

COOKIE = "concierge_shopper"
HEARTBEAT_SECONDS = 15
CART_NEEDS_MESSAGES = "Switch on “Message me later” first, so that I can tell you when I change your cart."
NOT_SAVED = "That could not be saved. Please try again."


class Said(BaseModel):
    text: str = Field(min_length=1, max_length=2000)


class Allowed(BaseModel):
    permissions: set[str]


def stream(shopper: Shopper, seen: int) -> Iterator[str]:
    while True:
        # A comment, so that a closed page is noticed.
        yield ":\n\n"
        for event, data in shopper.events_after(seen, HEARTBEAT_SECONDS):
            seen += 1
            yield f"id: {seen}\nevent: {event}\ndata: {json.dumps(data)}\n\n"


def chat_app(assistant: Assistant) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 16 * 1024

    def shopper() -> Shopper:
        return assistant.shoppers.get(request.cookies.get(COOKIE, "")) or abort(401, "Reload the page.")

    @app.get("/")
    def page() -> Response:
        response = app.send_static_file("index.html")
        response.headers["Content-Security-Policy"] = "default-src 'self'"
        if request.cookies.get(COOKIE) not in assistant.shoppers:
            token = secrets.token_urlsafe()
            assistant.shoppers[token] = Shopper()
            response.set_cookie(COOKIE, token, httponly=True, samesite="Strict")
        return response

    @app.get("/events")
    def events() -> Response:
        return Response(stream(shopper(), request.headers.get("Last-Event-ID", 0, int)), mimetype="text/event-stream")

    @app.post("/say")
    def hear() -> Response:
        assistant.hear(shopper(), Said.model_validate(request.json).text)
        return Response(status=202)

    @app.post("/permissions")
    def allow() -> Response:
        who, problem = shopper(), ""
        wanted = Allowed.model_validate(request.json).permissions
        try:
            who.allow(wanted, assistant.shop)
        except FailedError:
            problem = CART_NEEDS_MESSAGES if "mutate" in wanted and "deliver" not in wanted else NOT_SAVED
        who.show("permissions", {"permissions": who.permissions(), "problem": problem})
        return Response(status=202)

    app.register_error_handler(ValidationError, lambda error: (str(error), 422, {"Content-Type": "text/plain"}))
    return app
