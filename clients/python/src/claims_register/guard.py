"""A send guard for claims-register. Copy this file: it needs only the standard library.

guard = Guard("http://127.0.0.1:8080", agent_key)
result = guard.send(chat.post, "Pro is £29 a month.", ["pro.price"], recipient="buyer@example.org")
"""

import json
import logging
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

Json = dict[str, Any]
log = logging.getLogger(__name__)


class NoAnswerError(Exception):
    """The register could not be reached, or did not take the request."""


@dataclass(frozen=True)
class Result:
    sent: bool
    answer: Json | None  # None if the register gave none. Otherwise `next` and `refusals` say what to do.


@dataclass(frozen=True)
class Guard:
    url: str
    key: str
    shadow: bool = False  # Send as before, and only record.
    timeout: float = 5
    attempts: int = 3

    def send(
        self,
        deliver: Callable[[str], object],
        message: str,
        claims: Sequence[str | Json],
        other_figures: Sequence[Json] = (),
        **action: Any,
    ) -> Result:
        """Calls `deliver` with the message, with the holding line, or not at all. `action` is as in the API."""
        if self.shadow:
            deliver(message)
        request = {"description": "Send a message", **action, "message": message}
        try:
            answer = self.check({"action": request, "claims": list(claims), "other_figures": list(other_figures)})
        except NoAnswerError as error:
            log.warning("the message was not checked: %s", error)
            return Result(self.shadow, None)
        sent = self.shadow or answer["allowed"]
        if not self.shadow and (text := message if sent else answer["say"]):
            deliver(text)
        self.report(answer, sent)
        return Result(sent, answer)

    def check(self, request: Json) -> Json:
        answer = self._post("/check_action", request)
        if not isinstance(answer.get("allowed"), bool):
            raise NoAnswerError("the answer is not a verdict")
        return answer

    def report(self, answer: Json, sent: bool) -> None:
        try:
            self._post(f"/checks/{answer['check_id']}/outcome", {"outcome": "sent" if sent else "not_sent"})
        except NoAnswerError as error:
            log.warning("the outcome of %s was not reported: %s", answer["check_id"], error)

    def _post(self, path: str, body: Json) -> Json:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        idempotency_key, wait, cause = uuid.uuid4().hex, 0.0, ""
        # A shadow must not hold the application up with retries.
        for attempt in range(1 if self.shadow else self.attempts):
            time.sleep(min(wait, self.timeout))
            wait = 0.2 * 2**attempt
            request = urllib.request.Request(
                self.url + path, json.dumps(body).encode(), headers | {"Idempotency-Key": idempotency_key}
            )
            try:
                with urllib.request.urlopen(request, timeout=self.timeout) as response:
                    return dict(json.load(response))
            except urllib.error.HTTPError as error:
                cause = f"{error.code} {error.read().decode(errors='replace')}"
                if "check_outdated" in cause:
                    idempotency_key = uuid.uuid4().hex
                elif error.code < 500 and error.code != 429:
                    break
                if (asked := error.headers.get("Retry-After", "")).isdigit():
                    wait = float(asked)
            except (OSError, HTTPException, ValueError, TypeError) as error:
                cause = str(error)
        raise NoAnswerError(cause)
