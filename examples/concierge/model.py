"""What the model is told, what it may ask for, and one call to it."""

import json
from dataclasses import dataclass
from typing import Any, cast

from openai import OpenAI, pydantic_function_tool
from pydantic import BaseModel, Field

from claims_register import Json

INSTRUCTIONS = """You are a shop's assistant. Be brief.
Always call search_products before you talk about a product, and then reply by calling answer.
Give only the prices that the search has just shown, and no earlier ones.
A fact whose value is null is unconfirmed. Do not guess it: list the product in answer, and its owner will be asked.
A tool's outcome is result, empty or failed. Failed does not mean that there is nothing: say that you could not look."""


class SearchProducts(BaseModel):
    """Find products, with their price and stock and when each was checked."""

    query: str = Field(description="Two or three words of the product's name.")


class AddToCart(BaseModel):
    """Put a product in the shopper's cart, if they asked for that."""

    product_id: str = Field(min_length=1)
    quantity: int = Field(ge=1)


class SetWatch(BaseModel):
    """Have the shopper told when a product's price drops below an amount."""

    product_id: str = Field(min_length=1)
    below: float


class SetRevisit(BaseModel):
    """Repeat a search for the shopper, and tell them when it finds something new."""

    query: str
    every: str = Field(description="Such as daily or weekly.")


class Answer(BaseModel):
    """Reply to the shopper. This ends your turn."""

    text: str = Field(min_length=1)
    products: list[str] = Field(default=[], max_length=10, description="The id of each product that the text is about.")
    focus: str | None = Field(default=None, description="The id of the main product, if there is one.")
    recommendation: str | None = Field(default=None, description="The id of the product that you recommend, if any.")


class StaySilent(BaseModel):
    """Say nothing, because this news is not worth a message."""


TOOLS: dict[str, type[BaseModel]] = {
    "search_products": SearchProducts,
    "add_to_cart": AddToCart,
    "set_watch": SetWatch,
    "set_revisit": SetRevisit,
    "answer": Answer,
    "stay_silent": StaySilent,
}


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str

    def message(self) -> Json:
        function = {"name": self.name, "arguments": self.arguments}
        return {"role": "assistant", "tool_calls": [{"id": self.id, "type": "function", "function": function}]}


@dataclass(frozen=True)
class Model:
    client: OpenAI
    name: str

    def next_call(self, messages: list[Json], may_act: bool, may_stay_silent: bool) -> Call:
        offered = [name for name in TOOLS if {"answer": True, "stay_silent": may_stay_silent}.get(name, may_act)]
        reply = self.client.chat.completions.create(
            model=self.name,
            messages=cast(Any, [{"role": "system", "content": INSTRUCTIONS}, *messages]),
            tools=[pydantic_function_tool(TOOLS[name], name=name) for name in offered],
            tool_choice="required",
            parallel_tool_calls=False,
        )
        message = reply.choices[0].message
        for call in message.tool_calls or []:
            if call.type == "function":
                return Call(call.id, call.function.name, call.function.arguments)
        # Not every server honours `tool_choice`. Plain text is an answer that cites nothing.
        return Call(f"call_{len(messages)}", "answer", json.dumps({"text": message.content or ""}))
