"""The concierge in a browser, with a scripted model that misbehaves on purpose."""

import json
import queue
import re
import sys

import pytest
from playwright.sync_api import expect

from pages import assert_accessible, press
from rig import ROOT, eventually, mock_server, running

SORRY, HOLD = (
    "I am sorry, I cannot give you a reliable answer just now.",
    "Let me confirm that figure and get back to you.",
)


def search(query):
    return "search_products", {"query": query}


def answer(text, product="trail-shoe", **fields):
    return "answer", {"text": text, "products": [product]} | fields


class Chat:
    def __init__(self):
        self.script, self.prompts, self.page = queue.Queue(), [], None

    def complete(self, _path, _headers, body):
        self.prompts.append(json.loads(body)["messages"])
        if self.script.empty():
            return 400, '{"error": {"message": "The script has run out."}}'
        name, arguments = self.script.get()
        call = {"id": "call", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        message = {"content": arguments} if name is None else {"tool_calls": [call]}
        return 200, json.dumps({"choices": [{"message": {"role": "assistant"} | message}]})

    def will(self, *calls):
        for call in calls:
            self.script.put(call)

    def ask(self, text, *calls):
        """Returns the assistant's answer."""
        self.will(*calls)
        said = self.page.locator(".said")
        before = said.count()
        self.page.get_by_label("Your message").fill(text)
        press(self.page, "Send")
        return said.nth(before).inner_text()

    def told(self, calls_ago=0):
        """What the model was last told."""
        return self.prompts[-1 - calls_ago][-1]["content"]

    def switch(self, *labels):
        for label in labels:
            self.page.get_by_label(label).click()
            expect(self.page.get_by_label(label)).to_be_enabled()


@pytest.fixture
def chat(browser, demo):
    chat = Chat()
    with mock_server(chat.complete) as model:
        command = [sys.executable, "-m", "concierge", "--port", "0", "--register", demo.url, "--model-url", model]
        command += ["--model", "scripted", "--agent-key", demo.agent.key, "--app-key", demo.app.key]
        with running(command, "Chat at .*\n", cwd=ROOT / "examples") as greeting:
            chat.page = browser.new_page()
            chat.page.goto(greeting.split()[-1])
            yield chat
            chat.page.close()


def test_a_card_a_held_price_and_one_alert(chat, demo):
    page, offer = chat.page, answer("These are £120.", focus="trail-shoe", recommendation="trail-shoe")
    assert chat.ask("Waterproof running shoes?", search("waterproof running shoe"), offer) == "These are £120."
    assert json.loads(chat.told())["products"][0]["facts"][0] == {
        "fact": "price",
        "value": "£120.00",
        "checked": "2 months ago",
    }
    expect(page.locator(".product")).to_have_text(re.compile("Recommended.*Trail Running Shoes.*£120.00.*14 in stock"))
    expect(page.locator(".step")).to_have_text(
        [re.compile("Searched the shop: 2 found"), re.compile(r"Checked with.*on \d")]
    )

    assert chat.ask("And the jacket?", search("rain jacket"), answer("It is £85.", "rain-jacket")) == HOLD
    assert "85" not in chat.told()
    assert "£85" not in page.content()
    expect(page.get_by_role("status")).to_have_text(re.compile("^Waiting for the shop to confirm"))
    chat.will(search("rain jacket"), answer("The jacket is £85.", "rain-jacket"))
    demo.owner.post("/claims/rain-jacket.price/confirm", {"version": 1})
    expect(page.locator(".said").last).to_have_text("The jacket is £85.")
    expect(page.get_by_role("status")).to_be_empty()

    chat.switch("Message me later", "Keep looking for me")
    chat.ask(
        "Tell me when they drop under £100",
        ("set_watch", {"product_id": "trail-shoe", "below": 100}),
        answer("I will."),
    )
    expect(page.get_by_text("Watch the price: done. Your reference is wat_")).to_be_visible()
    chat.switch("Change my cart")
    chat.will(answer("The trail shoes are down to £95."))
    demo.set_price("trail-shoe.price", "95")
    expect(page.locator(".said").last).to_have_text("The trail shoes are down to £95.")
    demo.set_price("trail-shoe.price", "94")
    demo.set_price("trail-shoe.price", "93")
    # A second alert would have had to come before this one, which the model keeps to itself.
    chat.will(("stay_silent", {}))
    demo.owner.post("/claims/trail-shoe.price/dispute", {"reason": "Too low."})
    eventually(lambda: "watch.blind" in chat.told())
    assert sum("watch.fired" in prompt[-1]["content"] for prompt in chat.prompts) == 1

    page.reload()
    assert chat.ask("Thanks", (None, "You are welcome.")) == "You are welcome."
    expect(page.locator(".said")).to_have_count(6)
    assert_accessible(page)


def test_a_stale_price_is_mended_in_one_more_try(chat, demo):
    demo.set_price("trail-shoe.price", "130")
    assert chat.ask("How much?", answer("They are £120."), answer("They are £130.")) == "They are £130."
    assert "(`trail-shoe.price`) is £130.00" in chat.told()
    assert "£120" not in chat.page.content()


def test_an_invented_price_never_reaches_the_page(chat):
    invented = [search("shoes for £49.50"), answer("Only £49.50!"), (None, "Really, £49.50."), answer("A third try.")]
    assert chat.ask("Any deals?", *invented) == SORRY
    assert "49.50" not in chat.page.content()
    expect(chat.page.locator(".product")).to_have_count(0)


def test_only_the_field_makes_a_recommendation(chat):
    prose, unbacked = answer("I would really recommend these."), answer("Take those.", recommendation="gold-shoe")
    assert chat.ask("Which?", prose, unbacked) == SORRY
    assert chat.ask("Which?", answer("You cannot do better than these.")) == "You cannot do better than these."
    expect(chat.page.locator(".product")).to_have_count(1)
    assert "recommend" not in chat.page.locator("#chat").inner_html().lower()


def test_the_cart_changes_only_under_a_grant(chat, demo):
    def add(product="trail-shoe"):
        chat.ask("Add two", ("add_to_cart", {"product_id": product, "quantity": 2}), (None, "<b>Anything</b> else?"))
        return json.loads(chat.told()).get("reason", "")

    assert "Ask the shopper for permission" in add()
    expect(chat.page.get_by_text("not done. Switch on “Change my cart” to allow it.")).to_be_visible()
    chat.switch("Change my cart")
    expect(chat.page.get_by_role("alert")).to_contain_text("Switch on “Message me later” first")
    expect(chat.page.get_by_label("Change my cart")).not_to_be_checked()
    expect(chat.page.locator("#cart")).to_have_text("Empty")

    chat.switch("Message me later", "Change my cart")
    assert add() == ""
    assert "out of stock" in add("road-shoe")
    grant = demo.app.get("/grants")["items"][0]["id"]
    _, receipt = demo.app.get(f"/grants/{grant}/receipts")["items"]
    expect(chat.page.get_by_text(f"Add to the cart: done. Your reference is {receipt['check_id']}")).to_be_visible()

    chat.switch("Message me later")
    assert "Ask the shopper for permission" in add()
    expect(chat.page.locator("#cart")).to_have_text("2 × Trail Running Shoes, waterproof")
    expect(chat.page.locator("#chat b")).to_have_count(0)


def test_the_model_is_told_empty_from_failed(chat, demo):
    revisit = ("set_revisit", {"query": "umbrella", "every": "weekly"})
    chat.ask("Umbrellas?", search("umbrella"), revisit, (None, "No."))
    assert [json.loads(chat.told(ago))["outcome"] for ago in (1, 0)] == ["empty", "failed"]
    chat.switch("Message me later", "Keep looking for me")
    chat.ask("Keep looking", revisit, (None, "I will."))
    assert demo.app.get("/revisits")["items"][0]["every"] == "P7D"

    demo.admin.send("DELETE", "/keys/sales-agent")
    assert chat.ask("Shoes?", search("shoes"), (None, "Unchecked words.")) == SORRY
    assert json.loads(chat.told())["outcome"] == "failed"


@pytest.mark.parametrize(
    ("model_says", "told"),
    [([answer("They are down to £95.")], "They are down to £95."), ([], "Good news: the price has dropped to £95.00.")],
)
def test_one_drop_is_one_message(chat, demo, model_says, told):
    """The shopper has asked twice, the stock is overdue, and with nothing to say the model is down."""
    chat.switch("Message me later", "Keep looking for me")
    for below in (100, 110):
        chat.ask("Tell me of a drop", ("set_watch", {"product_id": "trail-shoe", "below": below}), (None, "I will."))
    demo.owner.send("PATCH", "/claims/trail-shoe.stock", {"review_interval": "1 day", "commit_within": None})
    assert demo.agent.get("/claims/trail-shoe.stock")["state"] == "overdue"
    chat.will(*model_says)
    demo.set_price("trail-shoe.price", "95")
    expect(chat.page.locator(".said").last).to_have_text(told)
    demo.set_price("trail-shoe.price", "120")
    demo.set_price("trail-shoe.price", "90")
    expect(chat.page.locator(".said").last).to_contain_text("£90.00")
    assert chat.ask("Thanks", (None, "You are welcome.")) == "You are welcome."
    expect(chat.page.locator(".said")).to_have_count(5)


@pytest.mark.parametrize("first", ["either", "answer"])
def test_a_shopper_who_waits_and_watches_is_told_once(chat, demo, first):
    page, news = chat.page, answer("The jacket is £70.", "rain-jacket")
    watch = ("set_watch", {"product_id": "rain-jacket", "below": 80})
    chat.switch("Message me later", "Keep looking for me")
    chat.ask("Tell me of a drop", watch, (None, "I will."))
    eventually(lambda: "watch.blind" in chat.told())
    assert chat.ask("How much is it?", answer("It is £85.", "rain-jacket")) == HOLD
    if first == "answer":
        # The alert cannot come until the switch is on again.
        chat.switch("Keep looking for me")
    chat.will(news)
    demo.set_price("rain-jacket.price", "70")
    expect(page.locator(".said").last).to_have_text("The jacket is £70.")
    if first == "answer":
        chat.switch("Keep looking for me")
        assert demo.app.get("/watches")["items"][0]["status"] == "fired"
    expect(page.get_by_role("status")).to_be_empty()

    # A second message would have had to come before the next drop's.
    demo.set_price("rain-jacket.price", "85")
    demo.set_price("rain-jacket.price", "60")
    expect(page.locator(".said").last).to_contain_text("£60.00")
    expect(page.locator(".said")).to_have_count(4)


@pytest.mark.parametrize("label", ["Message me later", "Keep looking for me"])
def test_follow_ups_outlive_a_switch_going_off_and_on(chat, demo, label):
    def live(path):
        return [each for each in demo.app.get(path)["items"] if each["status"] != "ended"]

    said = chat.page.locator(".said")
    watch = ("set_watch", {"product_id": "trail-shoe", "below": 100})
    chat.switch("Message me later", "Keep looking for me")
    chat.ask("Keep looking", watch, ("set_revisit", {"query": "umbrella", "every": "weekly"}), (None, "I will."))
    chat.switch(label)
    assert live("/watches") == live("/revisits") == []
    chat.switch(label)
    assert [(each["query"], each["every"]) for each in live("/revisits")] == [("umbrella", "P7D")]
    demo.set_price("trail-shoe.price", "95")
    expect(said.last).to_contain_text("£95.00")

    # A drop that has been told is not told again, though the price has a newer reading.
    demo.set_price("trail-shoe.price", "94")
    chat.switch(label, label)
    assert len(live("/watches")) == len(live("/revisits")) == 1
    assert chat.ask("Thanks", (None, "You are welcome.")) == "You are welcome."

    # A drop while the switch is off is told once it is on.
    demo.set_price("trail-shoe.price", "120")
    chat.switch(label)
    demo.set_price("trail-shoe.price", "90")
    chat.switch(label)
    expect(said.last).to_contain_text("£90.00")
    expect(said).to_have_count(4)
