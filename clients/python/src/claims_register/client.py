"""The register's API, with retries."""

import json
import logging
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from typing import TypeVar

from .conversation import encoded
from .results import Json, NoAnswerError, NoQuoteError
from .steps import on_a_thread

Body = TypeVar("Body")
log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 5
NO_PRICE_LIST = "Today's prices could not be fetched. Do not quote any from memory."


@dataclass(frozen=True, repr=False)
class Client:
    url: str
    key: str
    shadow: bool = False  # Send as before, and only record.
    timeout: float = 20  # It allows for a register that waits 15 seconds for a model.
    attempts: int = 3
    holding_line: str | None = None  # In place of the register's line and ours, such as in another language.
    revisions: int = 1  # How often a refused message is given to `revise`.

    def price_list(self, q: str | None = None, tag: str | None = None, customer: str | None = None) -> str:
        """Today's claims, for a prompt. If the register gives no answer, it is a line that says not to quote."""
        given = {"q": q, "tag": tag, "customer": customer}
        query = urllib.parse.urlencode({name: value for name, value in given.items() if value})
        try:
            return self._fetch(f"/claims.md?{query}", None, bytes.decode)
        except NoAnswerError as error:
            log.warning("the price list was not fetched: %s", error)
            return NO_PRICE_LIST

    async def aprice_list(self, q: str | None = None, tag: str | None = None, customer: str | None = None) -> str:
        return await on_a_thread(partial(self.price_list, q, tag, customer))

    def check(self, request: Json) -> Json:
        answer = self._call("/check_action", request)
        if not isinstance(answer.get("allowed"), bool):
            raise NoAnswerError("the answer is not a verdict")
        return answer

    def quote(self, claims: Sequence[str | Json], customer: str | None = None) -> Json:
        """Has the register do the sums. Send the `text` of the quote with the same `claims`."""
        action = {"description": "Work out a quote"} | ({"customer": customer} if customer else {})
        answer = self.check({"action": action, "claims": list(claims)})
        if not answer["allowed"] or not answer.get("quote"):
            raise NoQuoteError(answer)
        return dict(answer["quote"])

    def report(self, answer: Json, sent: bool, held: bool = False) -> None:
        """`held` says that the buyer is left with a holding line, so that a person is told."""
        outcome = {"outcome": "sent" if sent else "not_sent"} | ({"held": True} if held else {})
        try:
            self._call(f"/checks/{answer.get('check_id')}/outcome", outcome)
        except NoAnswerError as error:
            log.warning("the outcome of %s was not reported: %s", answer.get("check_id"), error)

    def escalation(self, escalation_id: str, wait: int) -> str:
        """Returns `resolved` or `dismissed`, or `open` after `wait` seconds."""
        return str(self._call(f"/escalations/{escalation_id}?wait={wait}", None, wait).get("status"))

    def _call(self, path: str, body: Json | None, extra_seconds: float = 0) -> Json:
        return self._fetch(path, body, lambda answer: dict(json.loads(answer)), extra_seconds)

    def _fetch(self, path: str, body: Json | None, parse: Callable[[bytes], Body], extra_seconds: float = 0) -> Body:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        data = None if body is None else encoded(body)
        idempotency_key, wait, cause = uuid.uuid4().hex, 0.0, ""
        # A shadow must not hold the application up with retries.
        for attempt in range(1 if self.shadow else self.attempts):
            time.sleep(min(wait, self.timeout, LONGEST_PAUSE_SECONDS))
            wait = 0.2 * 2**attempt
            request = urllib.request.Request(
                self.url.rstrip("/") + path, data, headers | {"Idempotency-Key": idempotency_key}
            )
            try:
                with urllib.request.urlopen(request, timeout=self.timeout + extra_seconds) as response:
                    return parse(response.read())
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
