"""What a guard gives back, and what it raises."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


class NoAnswerError(Exception):
    """The register could not be reached, or did not take the request."""


class NoQuoteError(Exception):
    """A claim is not usable, or the claims have no total. `answer` has the refusals, and the line to say."""

    def __init__(self, answer: Json) -> None:
        reasons = answer.get("refusals") or [
            gap for gap in answer.get("not_evaluated", []) if gap["code"] == "arithmetic"
        ]
        super().__init__(" ".join(reason["detail"] for reason in reasons) or "None of the claims is a price.")
        self.answer = answer


class HeldError(Exception):
    """The model had to answer with a tool's call, and gave none that was allowed. The text is the holding line."""


@dataclass(frozen=True)
class Result:
    sent: bool  # The message went out, perhaps revised.
    answer: Json | None  # The last one, or None if the register gave none. `next` and `refusals` say what to do.
    text: str = ""  # All that the buyer was given, holding lines included.


@dataclass(frozen=True)
class ToolCheck:
    allowed: bool  # The tool may run.
    refusal: str  # Otherwise give the model this, as the tool's result.
    answer: Json | None  # None if the call needed no check, or the register gave no answer.
