"""The forms save what was meant, and the home page says what needs someone."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from pages import assert_accessible, fill, follow, press, preview, shows
from rig import PASSWORD, Caller, eventually, free_port

LATER = datetime.now(UTC).year + 2


def edit(page, demo, key, fields, section=None):
    page.goto(f"{demo.url}/ui/claims/{key}/edit")
    if section:
        page.get_by_text(section).click()
    fill(page, fields)
    press(page, "Save")


def test_a_change_of_kind_or_currency_is_asked_about(visit, demo):
    start = {"type": "number", "amount": "20", "unit": "%"}
    demo.owner.post("/claims", {"key": "x", "statement": "Rate", "value": start, "review_interval": "9d"})
    page = visit("/ui", "dana")
    for typed, question, value in [
        ("£50", "It was a number, and will be a price", {"type": "money", "amount": "50", "currency": "GBP"}),
        ("€50", "It was in GBP, and will be in EUR", {"type": "money", "amount": "50", "currency": "EUR"}),
        ("up to 15%", "will be a number", {"type": "number", "amount": "15", "unit": "%", "at_most": True}),
        ("30 days", "unit changes", {"type": "number", "amount": "30", "unit": "days", "at_most": True}),
    ]:
        edit(page, demo, "x", {"Value": typed})
        shows(page, question)
        press(page, "Yes, save it")
        shows(page, "Saved.")
        assert demo.owner.get("/claims/x")["value"] == value
    for number, (typed, kind) in enumerate([("3-5 working days", "Wording"), ("1,200 in stock", "A stock level")]):
        page.goto(f"{demo.url}/ui/new-claim")
        fill(page, {"Key": f"new{number}", "Statement": "Something", "Value": typed})
        press(page, "Save")
        expect(page.locator("dd").first).to_have_text(kind)


def test_a_date_is_in_the_persons_zone_and_a_schedule_confirms_nothing_unasked(visit, demo):
    page = visit("/ui", "dana")
    page.get_by_label("Your time zone").select_option("America/New_York")
    press(page, "Use this zone")
    expect(page.get_by_label("Your time zone")).to_have_count(0)
    demo.admin.send("PATCH", "/claims/pro.price", {"last_checked_at": None})
    edit(page, demo, "pro.price", {"Tiers": "10: 35"}, "Tax, minimums and tiers")
    shows(page, "A tier costs more than the price from 1. It is overdue, and saving also confirms")
    edit(page, demo, "pro.price", {"Tiers from then on": "10: 25"}, "Schedule a change")
    expect(page.get_by_label("Next value")).to_have_attribute("aria-invalid", "true")
    fill(page, {"Next value": "£32", "Changes on": f"{LATER}-01-01"})
    press(page, "Save")
    shows(page, "saving also confirms today's value")
    press(page, "Yes, save it")
    expect(page.locator(".timeline")).to_contain_text(f"1 Jan {LATER}, 00:00 EST")
    assert demo.owner.get("/claims/pro.price")["next"]["from"].startswith(f"{LATER}-01-01T05:00")
    follow(page, "Edit the schedule")
    expect(page.get_by_label("Changes on")).to_have_value(f"{LATER}-01-01")


def test_a_disputed_claim_comes_back_disputed(visit, demo):
    demo.owner.post("/claims/pro.price/dispute", {"reason": "Too low."})
    demo.owner.send("DELETE", "/claims/pro.price")
    page = visit("/ui/new-claim?key=pro.price", "dana")
    shows(page, "It comes back disputed")
    press(page, "Save")
    shows(page, "Saved.")
    assert [demo.owner.get("/claims/pro.price")[field] for field in ("state", "last_checked_at")] == ["disputed", None]


def test_the_largest_change_is_previewed_first_and_confirmed_beside_its_old_value(visit, demo):
    def price_list(price):
        return "key,statement,value\n" + "".join(f"p{n},Part {chr(65 + n % 26)},£{price(n)}\n" for n in range(260))

    options = "?owner=dana@example.com&review_interval=9d&last_checked=today"
    headers = {"Authorization": f"Bearer {demo.admin.key}"}
    demo.admin.http.post(f"/claims/import{options}", content=price_list(lambda _: 100), headers=headers)
    page = visit("/ui/import", "dana")
    preview(page, price_list(lambda n: 190 if n == 250 else 101))
    expect(page.get_by_role("row").nth(1)).to_contain_text("p250")
    for _ in range(2):
        press(page, "Next page")
    shows(page, "201 to 260 of 260 changes")
    press(page, "Import these changes")
    follow(page, "Check and confirm them")
    expect(page.get_by_role("row").filter(has_text="£190.00")).to_contain_text("It was £100.00")


def test_prices_are_raised_from_a_date_and_stay_quotable(visit, demo):
    page = visit("/ui/claims?q=shoe", "dana")
    before = demo.owner.get("/claims/road-shoe.price")
    demo.set_price("road-shoe.price", "95")
    follow(page, "Raise prices")
    fill(page, {"By what percentage": "7.5%", "From": f"{LATER}-03-01"})
    page.get_by_label("Round to the nearest").select_option("0.99")
    press(page, "Preview")
    expect(page.get_by_role("row").filter(has_text=before["statement"])).to_contain_text("£101.99")
    assert_accessible(page)
    press(page, "Schedule the ticked prices")
    shows(page, f"Changes to £101.99 on 1 Mar {LATER}")
    expect(page.get_by_role("row").filter(has_text="Pro plan")).to_have_count(0)
    assert_accessible(page)
    assert demo.agent.get("/claims/road-shoe.price")["display"] == "£95.00"


def test_the_home_page_has_what_a_leaver_left_and_what_is_failing(visit, demo):
    nowhere = f"http://127.0.0.1:{free_port()}/prices.csv"
    source = {"name": "till", "kind": "file", "trust": "authority", "owner": "dana@example.com", "url": nowhere}
    demo.admin.post("/sources", source | {"every": "1h", "review_interval": "1d"})
    demo.admin.send("POST", "/sources/till/read")
    shows(visit("/ui", "dana"), "nothing answers at that address")
    soon = (datetime.now(UTC) + timedelta(seconds=5)).isoformat()
    demo.admin.post("/keys", {"name": "brief", "role": "agent", "expires_at": soon})
    demo.admin.post("/webhooks", {"url": nowhere, "types": ["claim.changed"]})
    demo.owner.post("/claims/vat/dispute", {"reason": "The rate has moved."})

    page = visit("/ui/admin/people/dana%40example.com/deactivate")
    expect(page.get_by_label("Hand all of them over to")).not_to_contain_text("Nobody")
    demo.admin.send("DELETE", "/users/dana@example.com")
    wanted = ["The rate has moved.", "till has no active owner", "The key brief expired", "is failing, so its events"]
    eventually(lambda: all(text in page.goto(f"{demo.url}/ui").text() for text in wanted))
    assert_accessible(page)
    follow(page, "Choose an owner")
    expect(page.get_by_label("Read every")).to_have_value("1 hour")
    page.goto(f"{demo.url}/ui/admin/sources/new")
    expect(page.get_by_label("Owner")).to_have_value("admin@example.com")


def test_a_removed_source_keeps_nothing_and_a_returning_auditor_stays_one(visit, demo):
    source = {"name": "till", "kind": "push", "trust": "authority", "owner": "dana@example.com"}
    demo.admin.post("/sources", source | {"review_interval": "1d"})
    reading = {"key": "tea", "outcome": "result", "value": {"type": "money", "amount": "2", "currency": "GBP"}}
    demo.admin.post("/sources/till/readings", {"readings": [reading]})
    demo.admin.send("DELETE", "/sources/till")
    page = visit("/ui/claims/tea")
    shows(page, "which no longer sets it")

    demo.admin.post("/users", {"email": "lee@example.com", "role": "auditor", "password": PASSWORD})
    demo.admin.send("DELETE", "/users/lee@example.com")
    page.goto(f"{demo.url}/ui/admin/people/lee%40example.com")
    follow(page, "invite them again")
    expect(page.get_by_label("Role")).to_have_value("auditor")


def test_a_key_is_replaced_with_no_outage(visit, demo):
    page = visit("/ui/admin/keys")
    follow(page, "Replace sales-agent")
    press(page, "Replace it")
    shows(page, re.compile("replaced, and works until"))
    assert_accessible(page)
    for caller in (demo.agent, Caller(demo.url, page.locator("pre.secret").inner_text())):
        assert caller.get("/claims")["items"]
