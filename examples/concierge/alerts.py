"""A price drop that a shopper asked to hear of. Each drop is exactly one message."""

import time
from decimal import Decimal

from claims_register import Guard, Json, NoAnswerError

from .register import FailedError, Register
from .shopper import Shopper
from .turn import say

RETRY_SECONDS = 2


def tell_without_a_model(shopper: Shopper, alert: Json, agent: Register, guard: Guard) -> None:
    """Tries until the shopper has been told, the price has risen again, or they no longer want messages."""
    while shopper.grant("follow_ups") == alert["grant"]:
        try:
            if _is_over(shopper, alert, agent, guard):
                return
        except (FailedError, NoAnswerError):
            pass
        time.sleep(RETRY_SECONDS)


def _is_over(shopper: Shopper, alert: Json, agent: Register, guard: Guard) -> bool:
    watch = agent.call("GET", f"/watches/{alert['watch_id']}")
    if watch["status"] in ("gone", "ended"):
        return True
    claim = agent.call("GET", f"/claims/{alert['key']}")
    if claim["value"] is None:
        return False
    # Once it has risen, the watch is armed again, and the next drop is an alert of its own.
    if not alert["alert_id"].endswith(f"_{watch['alerts']}") or Decimal(claim["value"]["amount"]) >= Decimal(
        watch["below"]
    ):
        return True
    text = f"Good news: the price has dropped to {claim['display']}."
    action = {"description": "Tell a shopper of a price drop", "message": text, "focus": claim["subject"]}
    checked = guard.check({"action": action | shopper.unprompted_action(), "claims": [claim["key"]]})
    guard.report(checked, checked["allowed"])
    if checked["allowed"]:
        say(shopper, text, checked.get("cards"))
    return bool(checked["allowed"])
