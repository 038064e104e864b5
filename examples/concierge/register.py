"""The register's public API, under one key."""

from typing import Any

import httpx

from claims_register import Json


class FailedError(Exception):
    """The register refused the request or could not be reached. This is never "nothing there"."""


class Register:
    def __init__(self, url: str, key: str) -> None:
        # Longer than a long poll.
        self._http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=40, trust_env=False)

    def call(self, method: str, path: str, body: Json | None = None, **query: Any) -> Json:
        try:
            response = self._http.request(method, path, json=body, params=query)
            answer: Json = response.json() if response.content else {}
        except (httpx.HTTPError, ValueError) as error:
            raise FailedError("The register cannot be reached.") from error
        if not response.is_success:
            raise FailedError(answer.get("detail", response.reason_phrase))
        return answer

    def claims_of(self, product_id: str) -> list[Json]:
        claims: list[Json] = self.call("GET", "/claims", subject=product_id)["items"]
        return claims


def product(card: Json) -> Json:
    """A card as the model and the page get it. A fact that may not be quoted has no value."""
    facts = [
        {"fact": claim["key"].rpartition(".")[2], "value": claim["display"], "checked": claim["age"]}
        for claim in card["claims"]
    ]
    return {"id": card["subject"], "title": card["title"], "facts": facts}
