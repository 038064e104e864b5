"""From a shadow week to turning the guard on: reviews, mends, backtests and receipts."""

import csv
import json
import subprocess

from playwright.sync_api import expect

from pages import assert_accessible, fill, follow, press, shows
from rig import BINARY


def add_price(demo, key, statement, amount, **more):
    value = {"type": "money", "amount": amount, "currency": "GBP"}
    demo.owner.post("/claims", {"key": key, "statement": statement, "value": value, "review_interval": "90d"} | more)


def check(demo, message, **action):
    return demo.agent.post("/check_action", {"action": {"message": message} | action})


def test_an_owner_reviews_a_refusal_and_mends_it_on_one_page(visit, demo):
    add_price(demo, "tee.l", "Cotton Tee, large", "23")
    add_price(demo, "tee.s", "Cotton Tee, small", "17")
    refused = check(demo, "The large jersey is £23.", recipient="ann@example.org")["check_id"]
    page = visit("/ui/review", "dana")
    card = page.locator("section").filter(has_text="The large jersey is")
    expect(card.locator("mark")).to_have_text("£23")
    assert "ann@example.org" not in page.content()
    card.get_by_text("Add an alias").click()
    assert_accessible(page)
    fill(card, {"What the message calls it": "jersey", "The claim that was meant": "tee.l"})
    press(card, "Add the alias")
    shows(page, "Saved for each variant")
    verdicts = [check(demo, f"The small jersey is £{amount}.")["allowed"] for amount in (17, 23)]
    assert verdicts == [True, False]

    card.get_by_text("Add a claim").click()
    fill(card, {"What it is, without the amount": "Gift wrap", "Its right value": "£4"})
    press(card, "Add the claim")
    shows(page, "The claim is added")
    assert check(demo, "Gift wrap is £4.")["allowed"]

    press(card, "False alarm")
    expect(card).to_have_count(0)
    assert demo.admin.get(f"/checks/{refused}")["review"]["verdict"] == "false_alarm"
    press(page, "Right")
    page = visit("/ui/report")
    expect(page.get_by_role("heading", level=1)).to_contain_text("for a wrong price")
    shows(page, "50% were false alarms")
    assert_accessible(page)


def test_names_that_would_mislead_are_pointed_out(visit, demo):
    add_price(demo, "tee.l", "Cotton Tee, large", "23", aliases=["jersey"])
    add_price(demo, "tee.s", "Cotton Tee, small", "17")
    add_price(demo, "tee.s2", "Cotton Tee, small", "18")
    add_price(demo, "hoodie", "Hoodie", "40")
    page = visit("/ui/claims/tee.l", "dana")
    shows(page, "Its other variants are not called “jersey”")
    page.goto(f"{demo.url}/ui/claims/tee.s")
    shows(page, "No word tells this from")
    page.goto(f"{demo.url}/ui/alias?claim=tee.l&aliases=big+one")
    page.get_by_label("only this size").check()
    press(page, "Add the alias")
    page.goto(f"{demo.url}/ui/alias?claim=tee.l&aliases=large+top")
    press(page, "Add the alias")
    assert [len(demo.admin.get(f"/claims/{key}")["aliases"]) for key in ("tee.l", "tee.s")] == [3, 0]
    page.goto(f"{demo.url}/ui/alias?claim=hoodie&aliases=jersey")
    press(page, "Add the alias")
    shows(page, "is also a name of Cotton Tee")
    assert demo.admin.get("/claims/hoodie")["aliases"] == []


def test_a_backtest_shows_the_question_lists_all_and_runs_again(visit, demo):
    add_price(demo, "tee", "Cotton Tee", "23")
    turns = [{"role": "buyer", "text": "=Any jerseys?"}, {"role": "agent", "text": "The jersey is £23."}]
    log = "\n".join([json.dumps({"turns": turns})] * 101)
    page = visit("/ui/backtest", "dana")
    page.get_by_label("File").set_input_files({"name": "a.jsonl", "mimeType": "text/plain", "buffer": log.encode()})
    press(page, "Run the backtest")
    shows(page, "The buyer said: “=Any jerseys?”")
    page.get_by_text("Messages 101 to 101").click()
    shows(page, "Line 101")
    with page.expect_download() as download:
        follow(page, "Download CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["Buyer"]) == (101, "'=Any jerseys?")
    demo.owner.send("PATCH", "/claims/tee", {"aliases": ["jersey"]})
    press(page, "Run it again")
    shows(page, "0 of 101 messages would have been stopped")
    assert_accessible(page)


def test_a_receipt_leads_with_what_went_out_and_prints_its_refusal(visit, demo, tmp_path):
    add_price(demo, "tee", "Cotton Tee", "23")
    altered = check(demo, "The Cotton Tee is £23.")["check_id"]
    demo.agent.post(f"/checks/{altered}/outcome", {"outcome": "sent", "message": "The Cotton Tee is £13."})
    page = visit(f"/ui/checks/{altered}")
    expect(page.get_by_role("heading", level=1)).to_contain_text("other words were sent")
    expect(page.get_by_role("heading", level=2).first).to_have_text("What went out would have been refused")
    expect(page.locator("mark")).to_have_text(["£13"])
    assert_accessible(page)

    demo.admin.send(
        "PATCH", "/claims/tee", {"commit_within": "1s", "last_checked_at": demo.admin.get("/report")["from"]}
    )
    late = check(demo, "The Cotton Tee is £23.")
    page.goto(f"{demo.url}/ui/checks/{late['check_id']}")
    page.emulate_media(media="print")
    shows(page, "checked too long ago to be offered")
    expect(page.locator("details b").first).to_be_visible()
    (tmp_path / "proof").write_text(demo.admin.send("GET", f"/checks/{late['check_id']}/proof").text)
    key = page.locator("pre").inner_text().split()[-1]
    said = subprocess.check_output([BINARY, "verify", "--proof", tmp_path / "proof", "--public-key", key], text=True)
    assert all(part in said for part in (late["check_id"], late["ledger"]["hash"], "The Cotton Tee is £23."))
    page.goto(f"{demo.url}/ui/claims/tee")
    shows(page, "too long ago for an offer")


def test_the_search_and_the_erasure_find_the_same_buyer_and_leave_no_words(visit, demo):
    for who in ({"recipient": "Ann Lee <ann@example.org>"}, {}):
        check(demo, "Hello, zebra.", conversation="talk", **who)
    page = visit("/ui/checks?recipient=ann@example.org")
    expect(page.get_by_role("heading", level=2)).to_have_text("2 checks")
    page.goto(f"{demo.url}/ui/admin/erasure")
    fill(page, {"Buyer": "ann@example.org"})
    with page.expect_request("**/erasure") as preview:
        press(page, "Show what will go")
    shows(page, "Hello, zebra.")
    press(page, "Erase them")
    shows(page, "Erased.")
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    again = page.request.post(preview.value.url, data=preview.value.post_data, headers=form).text()
    assert ("zebra" in again, "Nothing is stored" in again) == (False, True)
