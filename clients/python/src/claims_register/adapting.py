"""What the adapters for frameworks have in common."""

import uuid
from collections.abc import Callable, Collection
from dataclasses import dataclass

from .guard import Guard
from .reply import names
from .results import Json

Options = Json | Callable[[], Json] | None


@dataclass(frozen=True)
class Settings:
    guard: Guard
    records: Collection[str] = ()
    unchecked_tools: Collection[str] = ()
    options: Options = None
    price_list: bool | Json = False

    def for_a_reply(self) -> Json:
        """The options of `Reply`. A function that gives them is called once for each reply."""
        ours = {"id": uuid.uuid4().hex, "records": self.records, "unchecked_tools": self.unchecked_tools}
        return ours | (self.options() if callable(self.options) else self.options or {})

    def price_list_query(self, options: Json) -> Json | None:
        """A shadow changes nothing, and so adds no list."""
        if self.price_list is False or self.guard.shadow:
            return None
        return {"customer": options.get("customer")} | ({} if self.price_list is True else self.price_list)

    def refuse_hosted_server(self, label: str) -> None:
        if label not in names(self.unchecked_tools) and not self.guard.shadow:
            raise TypeError(
                f"The model's provider calls the tools of the MCP server {label} itself, before they can be checked. "
                "Connect to that server from your own process, or name it in `unchecked_tools` if no buyer gets "
                "what it is sent."
            )
