"""Searching and acting for a shopper. A step on the page holds the register's words, and never the model's."""

from collections.abc import Callable
from dataclasses import dataclass

from claims_register import Guard, Json, NoAnswerError

from .model import AddToCart, SearchProducts, SetRevisit, SetWatch
from .register import FailedError, Register, product
from .shopper import Shopper


def check_step(answer: Json | None) -> Json:
    if answer is None:
        return {"kind": "check", "outcome": "failed", "readings": []}
    readings = [{"of": claim["statement"], "at": claim["last_checked_at"]} for claim in answer["claims"]]
    return {"kind": "check", "outcome": "allowed" if answer["allowed"] else "refused", "readings": readings}


def objections(answer: Json) -> str:
    return " ".join(refusal["detail"] for refusal in answer["refusals"])


@dataclass(frozen=True)
class Tools:
    shopper: Shopper
    agent: Register
    guard: Guard
    step: Callable[[Json], None]

    def run(self, request: SearchProducts | AddToCart | SetWatch | SetRevisit) -> Json:
        """Returns what to tell the model: a result, an honest empty, or a failure with its reason."""
        step: Json = {"kind": "action", "outcome": "result"}
        try:
            match request:
                case SearchProducts():
                    step["kind"] = "search"
                    found = self.agent.call("GET", "/subjects", q=request.query, limit=5)["items"]
                    step |= {"outcome": "result" if found else "empty", "found": len(found)}
                    return {"outcome": step["outcome"], "products": [product(card) for card in found]}
                case AddToCart():
                    step |= {"action": "Add to the cart", "permissions": ["mutate"]}
                    step["receipt"] = self._add_to_cart(request)
                case SetWatch():
                    step |= {"action": "Watch the price", "permissions": ["deliver", "observe"]}
                    key = self._price_of(request.product_id)["key"]
                    step["receipt"] = self._follow_up("/watches", {"key": key, "below": request.below})
                case SetRevisit():
                    step |= {"action": "Keep looking", "permissions": ["deliver", "observe"]}
                    step["receipt"] = self._follow_up("/revisits", request.model_dump())
        except (FailedError, NoAnswerError) as error:
            step["outcome"] = "failed"
            return {"outcome": "failed", "reason": str(error)}
        finally:
            step["lacks"] = sorted(set(step.get("permissions", [])) - set(self.shopper.permissions()))
            self.step(step)
        return {"outcome": "result"}

    def _price_of(self, product_id: str) -> Json:
        for claim in self.agent.claims_of(product_id):
            if claim["key"].endswith(".price"):
                return claim
        raise FailedError("There is no product with this id. Search first.")

    def _follow_up(self, path: str, body: Json) -> str:
        grant = self.shopper.grant("follow_ups") or "none"
        return str(self.agent.call("POST", path, body | {"grant": grant})["id"])

    def _add_to_cart(self, request: AddToCart) -> str:
        title = self._price_of(request.product_id)["statement"]
        cited = [
            {"key": each["key"], "quantity": request.quantity} for each in self.agent.claims_of(request.product_id)
        ]
        action = {
            "description": f"Add {request.quantity} to the cart",
            "recipient": self.shopper.name,
            "uses": ["mutate"],
            "grant": self.shopper.grant("cart"),
        }
        answer = self.guard.check({"action": action, "claims": cited, "refresh": True})
        self.step(check_step(answer))
        if answer["allowed"]:
            self.shopper.cart[title] += request.quantity
            self.shopper.show("cart", dict(self.shopper.cart))
        self.guard.report(answer, answer["allowed"])
        if not answer["allowed"]:
            raise FailedError(objections(answer))
        return str(answer["check_id"])
