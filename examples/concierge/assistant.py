"""What starts a turn: the shopper, an owner who has confirmed, or a follow-up that wakes."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from claims_register import Guard, Json

from .alerts import tell_without_a_model
from .model import Model
from .register import FailedError, Register
from .shopper import Reading, Shopper, reading_of
from .turn import Turn, say

CONFIRMED = "The owner has now confirmed what the shopper was waiting for. Search again, and answer their question."
DROPPED = "Tell the shopper the new price, and answer any question of theirs that was waiting for it."
DISMISSED = "I am sorry, we cannot confirm that at the moment."


def in_background(work: Callable[..., None], *arguments: Any) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def long_poll(register: Register, path: str, **query: Any) -> Json:
    while True:
        try:
            return register.call("GET", path, wait=30, **query)
        except FailedError:
            time.sleep(2)


@dataclass(frozen=True)
class Assistant:
    model: Model
    guard: Guard
    agent: Register
    # The shop's own key, for grants and events. The model's tools never get it.
    shop: Register
    shoppers: dict[str, Shopper] = field(default_factory=dict)

    def hear(self, shopper: Shopper, text: str) -> None:
        shopper.show("asked", {"text": text})
        in_background(self._take_turn, shopper, text)

    def listen_for_follow_ups(self) -> None:
        in_background(self._follow_events, self.shop.call("GET", "/events", after="now")["next_cursor"])

    def _take_turn(self, shopper: Shopper, said: str | None, is_told: Callable[[], bool] = lambda: False) -> None:
        """With nothing said, this is the answer that the shopper has waited for."""
        turn = Turn(shopper, self.model, self.agent, self.guard, unprompted=False)
        with shopper.waiting_for("assistant"), shopper.one_turn_at_a_time:
            if is_told():
                return
            if said:
                shopper.history.append({"role": "user", "content": said})
            turn.run(None if said else CONFIRMED)
            # Someone who asks twice gets one answer.
            awaited = {each: key for each, key in turn.escalations.items() if each not in shopper.awaited}
            shopper.awaited |= awaited
            told_before = set(shopper.told)
        if not awaited:
            return
        with shopper.waiting_for("owner"):
            is_confirmed = all(map(self._is_confirmed, awaited))
        if is_confirmed:
            self._take_turn(shopper, None, lambda: self._are_among(awaited.values(), shopper.told - told_before))
        else:
            say(shopper, DISMISSED)

    def _are_among(self, keys: Iterable[str], told: set[Reading]) -> bool:
        """The change that ends a wait can also fire a watch, and that alert may come first."""
        try:
            return all(reading_of(self.agent.call("GET", f"/claims/{key}")) in told for key in keys)
        except FailedError:
            return False

    def _is_confirmed(self, escalation_id: str) -> bool:
        while (status := long_poll(self.agent, f"/escalations/{escalation_id}")["status"]) == "open":
            pass
        return bool(status == "resolved")

    def _follow_events(self, cursor: str) -> None:
        while True:
            page = long_poll(self.shop, "/events", after=cursor)
            cursor = page["next_cursor"]
            for event in page["items"]:
                if event["type"] in ("watch.fired", "watch.blind", "revisit.woke"):
                    for shopper in list(self.shoppers.values()):
                        if shopper.grant("follow_ups") == event["data"]["grant"]:
                            in_background(self._wake, shopper, event["type"], event["data"])

    def _wake(self, shopper: Shopper, kind: str, evidence: Json) -> None:
        is_drop = kind == "watch.fired"
        shown = {name: value for name, value in evidence.items() if name != "grant"}
        task = DROPPED if is_drop else "Tell the shopper if it helps them, or stay silent."
        turn = Turn(shopper, self.model, self.agent, self.guard, True, evidence["key"] if is_drop else None)
        with shopper.one_turn_at_a_time:
            if is_drop:
                if shopper.has_heard(evidence):
                    return
                shopper.told.add(reading_of(evidence))
            turn.run(f"{kind}: {json.dumps(shown, ensure_ascii=False)}\n{task}")
        if is_drop and not turn.has_spoken:
            tell_without_a_model(shopper, evidence, self.agent, self.guard)
