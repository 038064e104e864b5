"""One turn: the model calls tools until it answers, and the answer goes through the guard."""

import json
import logging
import re
import uuid

from openai import OpenAIError
from pydantic import ValidationError

from claims_register import Guard, Json, NoAnswerError

from .model import TOOLS, AddToCart, Answer, Model, SearchProducts, SetRevisit, SetWatch
from .register import FailedError, Register, product
from .shopper import Shopper, reading_of
from .tools import Tools, check_step, objections

MOST_CALLS = 8
ANSWER_TRIES = 2
HISTORY = 20
NO_ANSWER = "I am sorry, I cannot give you a reliable answer just now."
RECOMMENDS = re.compile(r"\b(I|we)(\Wd| would)?( \w+ly)? (recommend|suggest)\b", re.IGNORECASE)
log = logging.getLogger(__name__)


def say(shopper: Shopper, text: str, cards: list[Json] | None = None) -> None:
    """The only way that words reach the page. Cards come from the check's answer, and never from the text."""
    recommended = next((card["subject"] for card in cards or [] if card["recommended"]), None)
    products = [product(card) for card in cards or []]
    # A watch must not repeat what the shopper has waited for and now been shown.
    awaited = set(shopper.awaited.values())
    shown = [claim for card in cards or [] for claim in card["claims"]]
    shopper.told.update(reading_of(claim) for claim in shown if claim["key"] in awaited)
    shopper.history.append({"role": "assistant", "content": text})
    shopper.show("done", {"text": text, "products": products, "recommended_product_id": recommended})


class Turn:
    def __init__(
        self, shopper: Shopper, model: Model, agent: Register, guard: Guard, unprompted: bool, about: str | None = None
    ) -> None:
        """`about` is the key of a claim whose card the answer must have."""
        self.about, self.has_spoken = about, False
        self.shopper, self.model, self.agent, self.guard, self.unprompted = shopper, model, agent, guard, unprompted
        self.id = uuid.uuid4().hex
        self.escalations: dict[str, str] = {}
        self._held_steps: list[Json] = []

    def run(self, news: str | None) -> None:
        """`news` is what the shop tells the model when it is not the shopper who has spoken."""
        try:
            ended_well = self._converse(news)
        except (OpenAIError, FailedError) as error:
            log.warning("a turn failed: %s", error)
            ended_well = False
        if not ended_well and not self.unprompted:
            say(self.shopper, NO_ANSWER)

    def _converse(self, news: str | None) -> bool:
        messages = self.shopper.history[-HISTORY:] + ([{"role": "user", "content": f"[Shop] {news}"}] if news else [])
        tools, tries = Tools(self.shopper, self.agent, self.guard, self._step), 0
        made: list[tuple[str, str]] = []
        while len(made) < MOST_CALLS:
            # A small model may repeat one call for ever, and is then offered only a way to end its turn.
            may_act = len(set(made)) == len(made) < MOST_CALLS - ANSWER_TRIES
            call = self.model.next_call(messages, may_act, may_stay_silent=self.unprompted and not self.about)
            made.append((call.name, call.arguments))
            try:
                request = TOOLS[call.name].model_validate_json(call.arguments)
            except (KeyError, ValidationError) as error:
                outcome = {"outcome": "failed", "reason": f"Wrong tool or arguments: {error}"}
            else:
                if isinstance(request, SearchProducts | AddToCart | SetWatch | SetRevisit):
                    outcome = tools.run(request)
                elif not isinstance(request, Answer):
                    return self.unprompted
                elif (objection := self._answer(request, tries + 1 == ANSWER_TRIES and not self.unprompted)) is None:
                    return True
                elif (tries := tries + 1) == ANSWER_TRIES:
                    return False
                else:
                    outcome = {"outcome": "failed", "reason": f"The shopper did not get this. {objection}"}
            told = {"role": "tool", "tool_call_id": call.id, "content": json.dumps(outcome, ensure_ascii=False)}
            messages += [call.message(), told]
        return False

    def _answer(self, answer: Answer, is_the_last_try: bool) -> str | None:
        """Returns what to mend, or None if the turn is over."""
        if RECOMMENDS.search(answer.text) and not answer.recommendation:
            return "The text recommends something. Put its id in `recommendation`, or recommend nothing."
        ids = dict.fromkeys(filter(None, [answer.focus, answer.recommendation, *answer.products]))
        action: Json = {
            "description": "Answer a shopper",
            "kind": "chat",
            "id": self.id,
            "recipient": self.shopper.name,
        }
        dropped = [self.agent.call("GET", f"/claims/{self.about}")] if self.about else []
        ids |= dict.fromkeys(claim["subject"] for claim in dropped if claim["subject"])
        action |= {"focus": answer.focus or next(iter(ids), None), "recommends": answer.recommendation or None}
        action |= self.shopper.unprompted_action() if self.unprompted else {}
        # The register reads the text by itself. What is cited is what the cards will show: a price, and what is usable.
        claims = [claim for product_id in ids for claim in self.agent.claims_of(product_id)]
        on_cards = [each["key"] for each in claims if each["value"] is not None or each["key"].endswith(".price")]
        request = {"claims": on_cards, "infer": True, "context": self.shopper.context()[-HISTORY:]}
        # A second try may change the cards too, so the turn makes it, and not the guard's `send`.
        try:
            checked = self.guard.check(request | {"action": action | {"message": answer.text}})
        except NoAnswerError as error:
            self._step(check_step(None))
            raise FailedError("The answer could not be checked.") from error
        self._step(check_step(checked))
        self.guard.report(checked, checked["allowed"], held=is_the_last_try and checked["next"] == "revise")
        if not checked["allowed"] and not checked.get("say"):
            return objections(checked)
        if checked["allowed"]:
            self.has_spoken = True
            for step in self._held_steps:
                self.shopper.show("step", step)
            say(self.shopper, answer.text, checked.get("cards"))
        elif not self.unprompted:
            say(self.shopper, checked["say"])
            refusals = checked["refusals"]
            self.escalations = {each["escalation_id"]: each["key"] for each in refusals if each["escalation_id"]}
        return None

    def _step(self, step: Json) -> None:
        # A turn that nobody asked for leaves no trace unless it speaks or acts.
        if self.unprompted and step["kind"] != "action":
            self._held_steps.append(step)
        else:
            self.shopper.show("step", step)
