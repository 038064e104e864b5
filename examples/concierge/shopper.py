"""One shopper: their chat, their cart, and what they have allowed. It is all kept in memory."""

import logging
import threading
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from claims_register import Json

from .register import FailedError, Register

# Revoking a grant ends its watches, so switching the cart on or off must not touch the grant that they hang on.
GRANTS = {"follow_ups": {"deliver", "observe"}, "cart": {"deliver", "mutate"}}
ROLES = {"user": "buyer", "assistant": "agent"}
# These fields are enough to make each kind of follow-up again.
FOLLOW_UPS = {"/watches": ("key", "below"), "/revisits": ("query", "every")}
Reading = tuple[str, str, str]
log = logging.getLogger(__name__)


def reading_of(claim: Json) -> Reading:
    """One change has the same reading in a claim, on a card and in every alert."""
    return claim["key"], claim["display"], claim["last_checked_at"]


class Shopper:
    def __init__(self) -> None:
        self.name = f"shopper-{uuid.uuid4().hex[:12]}"
        self.cart: Counter[str] = Counter()
        self.grants: dict[str, Json] = {}
        # Only what was really said, so that no refused figure and no old search result lingers in the prompt.
        self.history: list[Json] = []
        # Each escalation's id leads to its claim's key.
        self.awaited: dict[str, str] = {}
        self.told: set[Reading] = set()
        self._paused: list[tuple[str, Json]] = []
        self._fired_again: set[str] = set()
        self._waiting_for: Counter[str] = Counter()
        self.one_turn_at_a_time = threading.Lock()
        self._granting = threading.Lock()
        self._events: list[tuple[str, Json]] = []
        self._news = threading.Condition()

    def show(self, event: str, data: Json) -> None:
        with self._news:
            self._events.append((event, data))
            self._news.notify_all()

    @contextmanager
    def waiting_for(self, whom: str) -> Iterator[None]:
        """The page says so for as long as this lasts."""
        self._count_wait(whom, 1)
        try:
            yield
        finally:
            self._count_wait(whom, -1)

    def _count_wait(self, whom: str, change: int) -> None:
        with self._news:
            self._waiting_for[whom] += change
            self.show("waiting", {"for": sorted(+self._waiting_for)})

    def context(self) -> list[Json]:
        return [{"role": ROLES[each["role"]], "text": each["content"]} for each in self.history]

    def unprompted_action(self) -> Json:
        # Each card shows the age of its readings.
        mention = {"kind": "chat", "recipient": self.name, "intent": "mention", "age_stated": True}
        return mention | {"uses": ["deliver"], "grant": self.grant("follow_ups")}

    def events_after(self, seen: int, patience: float) -> list[tuple[str, Json]]:
        with self._news:
            self._news.wait_for(lambda: len(self._events) > seen, patience)
            return self._events[seen:]

    def grant(self, purpose: str) -> str | None:
        return self.grants.get(purpose, {}).get("id")

    def permissions(self) -> list[str]:
        return sorted({permission for grant in self.grants.values() for permission in grant["permissions"]})

    def allow(self, wanted: set[str], shop: Register) -> None:
        """Revokes first, so that a grant which the register refuses leaves less allowed and not more."""
        with self._granting:
            for purpose, grant in list(self.grants.items()):
                if set(grant["permissions"]) != wanted & GRANTS[purpose]:
                    ending = self._follow_ups_under(grant["id"], shop)
                    shop.call("DELETE", f"/grants/{grant['id']}")
                    self._paused += ending
                    del self.grants[purpose]
            for purpose, needs in GRANTS.items():
                if wanted & needs and purpose not in self.grants:
                    new = {"holder": self.name, "permissions": sorted(wanted & needs)}
                    self.grants[purpose] = shop.call("POST", "/grants", new)
            if wanted >= GRANTS["follow_ups"]:
                self._resume(shop)

    def _follow_ups_under(self, grant: str, shop: Register) -> list[tuple[str, Json]]:
        return [
            (path, each)
            for path in FOLLOW_UPS
            for each in shop.call("GET", path, grant=grant, limit=1000)["items"]
            if each["status"] not in ("gone", "ended")
        ]

    def _resume(self, shop: Register) -> None:
        """Follow-ups end with their grant, so they are made again under the new one."""
        paused, self._paused = self._paused, []
        for path, old in paused:
            body = {name: old[name] for name in FOLLOW_UPS[path]} | {"grant": self.grant("follow_ups")}
            try:
                new = shop.call("POST", path, body)
            except FailedError as error:
                # One retired product must not hold up the rest.
                log.warning("a follow-up stays paused: %s", error)
                self._paused.append((path, old))
            else:
                if old["status"] == new["status"] == "fired":
                    self._fired_again.add(new["id"])

    def has_heard(self, alert: Json) -> bool:
        # A resumed watch fires at once for its old drop, and that alert can overtake `_resume`.
        with self._granting:
            is_repeat = alert["watch_id"] in self._fired_again and alert["alert_id"].endswith("_1")
        return is_repeat or reading_of(alert) in self.told
