"""The screens under real work: second tries, reloads, two people at once, and long lists."""

import csv
import io
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
from playwright.sync_api import expect

from pages import assert_accessible, fill, follow, press, preview, shows
from rig import BINARY, PASSWORD, Caller, eventually, mock_server


def tap_twice(page, name):
    """Sends a button's form twice at once, and returns both answers."""
    script = "button => [button.form.action, [...new FormData(button.form, button)]]"
    address, fields = page.get_by_role("button", name=name, exact=True).first.evaluate(script)
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}

    def send(_):
        answer = httpx.post(address, data=dict(fields), cookies=cookies, trust_env=False, timeout=60)
        return answer.status_code, answer.headers.get("Location"), answer.text

    with ThreadPoolExecutor() as pool:
        return list(pool.map(send, range(2)))


def test_a_form_sends_what_its_user_changed(visit, demo):
    page = visit("/ui/claims/road-shoe.price/edit", "dana")
    demo.set_price("road-shoe.price", "99")
    fill(page, {"Statement": "Racers"})
    for _ in range(2):
        press(page, "Save")
    shows(page, "Saved.")
    assert demo.agent.get("/claims/road-shoe.price")["display"] == "£99.00"

    page = visit("/ui/admin/people/dana%40example.com")
    demo.admin.send("PATCH", "/users/dana@example.com", {"role": "admin"})
    fill(page, {"Name": "Dana"})
    press(page, "Save")
    expect(page.get_by_role("row").filter(has_text="Dana").last).to_contain_text("admin")


def test_every_form_is_safe_to_send_twice(visit, demo):
    page = visit("/ui")
    for path, fields, button in [
        ("/ui/admin/webhooks", {"Address": "http://127.0.0.1:9/hook"}, "Add the webhook"),
        ("/ui/claims/pro.price/dispute", {"What is wrong with it?": "Too low."}, "Dispute it"),
        ("/ui/admin/people", {"Email": "sam@example.com"}, "Invite"),
        ("/ui/admin/people/sam%40example.com", {}, "Send a new invitation"),
        ("/ui/claims/vat/edit", {"Statement": "Value added tax"}, "Save"),
        ("/ui/claims/vat/retire", {}, "Retire it"),
        ("/ui/admin/keys/shop/revoke", {}, "Revoke it"),
    ]:
        page.goto(demo.url + path)
        fill(page, fields)
        first, second = tap_twice(page, button)
        assert (first, first[0] < 400) == (second, True), path
    assert len(demo.admin.get("/webhooks")["items"]) == len(demo.admin.get("/claims/pro.price")["disputes"]) == 1

    page.goto(f"{demo.url}/ui/admin/keys")
    fill(page, {"Name": "new"})
    press(page, "Make the key")
    key = page.locator("pre.secret").inner_text()
    page.reload()
    expect(page.locator("pre.secret")).to_have_text(key)
    assert Caller(demo.url, key).get("/claims")["items"]


def test_an_import_is_previewed_whole_applied_once_and_confirmed_together(visit, demo):
    page = visit("/ui/import")
    rows = "".join(f"p{n},Part {chr(65 + n % 26)},{n + 1}\n" for n in range(300))
    preview(page, f"key,statement,value\nroad-shoe.price,Racers,95\n{rows}")
    for label in ("Currency", "Review interval"):
        expect(page.get_by_label(label, exact=True)).to_have_attribute("aria-invalid", "true")
    assert page.locator("li").count() == 0
    fill(page, {"Currency": "GBP", "Review interval": "30 days"})
    press(page, "Preview")
    for text in (
        "1 to 100 of 301 changes",
        "300 claims would be unowned",
        "from Road Running Shoes, cushioned to Racers",
    ):
        shows(page, text)
    assert_accessible(page)

    demo.set_price("road-shoe.price", "96")
    press(page, "Import these changes")
    shows(page, "has changed since the preview")
    press(page, "Import these changes")
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    assert_accessible(page)
    demo.admin.send("PATCH", "/claims/p1", {"statement": "Edited since"})
    page.reload()
    assert demo.admin.get("/claims/p1")["statement"] == "Edited since"
    assert demo.admin.get("/claims/road-shoe.price")["review_interval"] == "P6M"

    follow(page, "Check and confirm them")
    demo.admin.send("PATCH", "/claims/p2", {"value": {"type": "money", "amount": "4", "currency": "GBP"}})
    press(page, "Confirm the ticked claims")
    shows(page, "300 claims confirmed, 1 not")
    assert_accessible(page)
    assert [demo.admin.get(f"/claims/{key}")["state"] for key in ("p1", "p2", "p299")] == [
        "usable",
        "unowned",
        "usable",
    ]

    page.goto(f"{demo.url}/ui/claims?q=part")
    first = page.get_by_role("row").nth(1).inner_text()
    for link in ("Next page", "Next page", "Previous page", "Previous page"):
        follow(page, link)
        expect(page.get_by_label("Search", exact=True)).to_have_value("part")
    assert page.get_by_role("row").nth(1).inner_text() == first


def test_a_page_says_only_what_happened(visit, demo):
    demo.owner.send("PATCH", "/claims/pro.price", {"expires_at": "2020-01-01"})
    demo.owner.post("/claims/pro.price/dispute", {"reason": "Wrong."})
    page = visit("/ui/claims/pro.price/resolve", "dana")
    fill(page, {"What did you find?": "It is right."})
    press(page, "Resolve and confirm")
    shows(page, "agents still cannot quote it")

    page.goto(f"{demo.url}/ui/try")
    fill(page, {"Message": "Pro is £29."})
    page.get_by_text("More options").click()
    page.get_by_label("Find other claims").fill("vat")
    page.get_by_label("Find other claims").press("Enter")
    expect(page.get_by_role("checkbox")).to_have_count(1)
    expect(page.get_by_role("status")).to_have_count(0)


def test_add_takes_values_as_its_hint_writes_them(visit, demo):
    page = visit("/ui", "dana")
    for number, (typed, shown) in enumerate(
        [
            ("20%", "20%"),
            ("4 in stock", "4 in stock"),
            ("£29 an hour", "£29.00 per hour"),
            ("99.999%", "99.999%"),
            ("£1.459 per litre", "£1.459 per litre"),
            ("14 days", "14 days"),
            ("1.299,50 €", "€1,299.50"),
            ("Free returns over £50.", "Free returns over £50."),
        ]
    ):
        page.goto(f"{demo.url}/ui/new-claim")
        expect(page.get_by_label("Owner").locator("option")).to_have_text(["dana@example.com"])
        page.get_by_text("Evidence, tags and limits").click()
        fill(page, {"Key": f"new{number}", "Statement": "Crème " + "x" * 90, "Value": typed, "Tags": "Été"})
        press(page, "Save")
        expect(page.locator(".value")).to_have_text(shown)
    shows(page, "Due in 3 months")
    for words in ("creme", "CRÈME ete"):
        page.set_viewport_size({"width": 360, "height": 800})
        page.goto(f"{demo.url}/ui/claims?q={words}")
        expect(page.get_by_role("row")).to_have_count(9)
    assert page.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")


def test_a_retired_claim_comes_back_as_it_was(visit, demo):
    before = demo.owner.get("/claims/trail-shoe.price")
    demo.owner.send("DELETE", "/claims/trail-shoe.price")
    page = visit("/ui/claims/trail-shoe.price", "dana")
    follow(page, "Bring it back")
    press(page, "Save")
    shows(page, "Saved.")
    after = demo.owner.get("/claims/trail-shoe.price")
    assert all(before[field] == after[field] for field in ("value", "subject", "tags", "commit_within", "state"))


def test_an_auditor_keeps_no_claims(visit, demo):
    demo.admin.post("/users", {"email": "invited@example.com", "role": "owner"})
    demo.admin.post("/users", {"email": "sam@example.com", "role": "owner", "password": PASSWORD})
    source = {
        "name": "till",
        "kind": "push",
        "trust": "authority",
        "owner": "dana@example.com",
        "review_interval": "1d",
    }
    demo.admin.post("/sources", source)
    page = visit("/ui/admin/people/dana%40example.com")
    page.get_by_label("Role").select_option("auditor")
    press(page, "Save")
    assert_accessible(page)
    heirs = page.get_by_label("Hand all of them over to")
    expect(heirs).not_to_contain_text("invited@")
    heirs.select_option("sam@example.com")
    press(page, "Make them an auditor")
    shows(page, "Saved.")
    assert demo.admin.get("/claims/pro.price")["owner"] == demo.admin.get("/sources/till")["owner"] == "sam@example.com"

    demo.admin.send("PATCH", "/users/sam@example.com", {"role": "auditor"})
    assert demo.agent.check("Pro is £29.", ["pro.price"])["claims"][0]["state"] == "unowned"
    page.goto(f"{demo.url}/ui")
    follow(page, "Check and take them.")
    press(page, "Confirm the ticked claims")
    shows(page, "Confirmed.")
    assert demo.agent.check("Pro is £29.", ["pro.price"])["allowed"]


def test_each_number_opens_what_it_counts(visit, demo):
    before = demo.admin.get("/report")
    for buyer, outcomes in [("a", ["sent"] * 5), ("b", ["not_sent"] * 2), ("c", ["not_sent"])]:
        for outcome in outcomes:
            check = demo.agent.check("Pro is £19.", ["pro.price"], id="one", recipient=f"{buyer}@shop.example")
            demo.agent.post(f"/checks/{check['check_id']}/outcome", {"outcome": outcome})
    after = demo.admin.get("/report")
    assert [after[name] - before[name] for name in ("would_have_stopped", "actions_sent_anyway")] == [7, 5]

    page = visit("/ui/report")
    links = page.eval_on_selector_all("main a[href^='/ui/checks']", "all => all.map(a => [a.href, a.textContent])")
    for address, text in links[:8] + links[-22:]:
        page.goto(address)
        expect(page.get_by_role("heading", level=2)).to_have_text(re.compile(rf"^{text.split()[0]} checks?$"))
    for query, count in [("recipient=b@shop", 2), ("recipient=shop.example&q=pro+plan", 8)]:
        page.goto(f"{demo.url}/ui/checks?{query}")
        expect(page.get_by_role("heading", level=2)).to_have_text(f"{count} checks")

    page.get_by_text("Times are in UTC").click()
    page.get_by_label("Your time zone").select_option("Asia/Tokyo")
    press(page, "Use this zone")
    page = visit("/ui/checks")
    with page.expect_download() as download:
        follow(page, "Download for Excel")
    text = download.value.path().read_text()
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    expect(page.get_by_role("heading", level=2)).to_have_text(f"{len(rows)} checks")
    assert (text[0], rows[0]["Time zone"], rows[0]["Message"]) == ("\ufeff", "Asia/Tokyo", "Pro is £19.")


def test_a_receipt_and_its_proof_tell_all(visit, demo, tmp_path):
    cited = [{"key": "business.price", "quoted": "£79", "quantity": 3}]
    check = demo.agent.check("It is £79.", cited)["check_id"]
    for message in ("It is £70.", "It is £60."):
        demo.agent.post(f"/checks/{check}/outcome", {"outcome": "sent", "message": message})
    for amount in range(80, 181):
        demo.set_price("business.price", str(amount))
    page = visit(f"/ui/checks/{check}")
    for text in (
        "is about Business plan",
        "quoted it as “£79”",
        "quoted for 3",
        "It is £70.",
        "only the latest 100",
    ):
        shows(page, text)
    (tmp_path / "proof.json").write_text(demo.admin.send("GET", f"/checks/{check}/proof").text)
    command = [
        BINARY,
        "verify",
        "--proof",
        tmp_path / "proof.json",
        "--public-key",
        page.locator("pre").inner_text().split()[-1],
    ]
    assert subprocess.check_output(command, text=True).count("Altered") == 2

    page.goto(f"{demo.url}/ui/claims?q=business&as_of={demo.admin.get('/report')['from'][:10]}")
    follow(page, "Business plan, per seat")
    expect(page.locator(".value")).to_have_text("£79.00 per month")
    assert_accessible(page)


def test_a_buyer_is_erased_after_a_preview(visit, demo):
    checks = [
        demo.agent.check("Hello", [], conversation="talk", **who)["check_id"]
        for who in ({"recipient": "Ann@example.org"}, {}, {"recipient": "bob@example.org"})
    ]
    page = visit("/ui/admin/erasure")
    fill(page, {"Buyer": "ann@example.org"})
    press(page, "Show what will go")
    shows(page, "The text of 2 records will be erased")
    assert_accessible(page)
    press(page, "Erase them")
    shows(page, "Erased.")
    assert [demo.admin.get(f"/checks/{check}")["erased"] for check in checks] == [True, True, False]


def test_a_webhook_is_tested_retried_and_enabled(visit, demo):
    status = [500]
    with mock_server(lambda *_: (status[0], "{}")) as url:
        webhook = demo.admin.post("/webhooks", {"url": url, "types": ["claim.changed"]})["id"]

        def latest_is(wanted):
            deliveries = demo.admin.get(f"/webhooks/{webhook}/deliveries")["items"]
            return deliveries and deliveries[0]["status"] == wanted and deliveries[0]["detail"]

        demo.set_price("pro.price", "30")
        eventually(lambda: latest_is("pending"))
        page = visit("/ui/admin/webhooks")
        press(page, "Send a test")
        shows(page, "The test did not arrive")
        status[0] = 410
        press(page, "Retry 1 now")
        eventually(lambda: latest_is("dropped"))
        page.reload()
        status[0] = 200
        press(page, "Enable")
        press(page, "Send a test")
        shows(page, "The test arrived.")
        demo.set_price("pro.price", "31")
        eventually(lambda: latest_is("delivered"))


def test_a_reused_key_name_and_a_locked_sign_in(visit, demo):
    check = demo.agent.check("Hello", [])["check_id"]
    page = visit("/ui/admin/keys")
    follow(page, "Revoke sales-agent")
    assert demo.agent.get("/claims")["items"]
    press(page, "Revoke it")
    fill(page, {"Name": "sales-agent"})
    press(page, "Make the key")
    shows(page, re.compile("sales-agent, agent: made .*, revoked"))
    page.goto(f"{demo.url}/ui/checks/{check}")
    shows(page, "the key made on")

    for _ in range(11):
        answer = httpx.post(
            f"{demo.url}/login", json={"email": "dana@example.com", "password": "a guess"}, trust_env=False
        )
    assert answer.status_code == 429
    page.goto(demo.admin.send("POST", "/users/dana@example.com/reset").json()["url"])
    fill(page, {"Password": demo.password})
    press(page, "Save and sign in")
    shows(page, "Your queue")
    assert demo.sign_in("dana@example.com")


def test_a_stale_page_undoes_nothing(visit, demo):
    page = visit("/ui/claims/road-shoe.price/edit", "dana")
    demo.set_price("road-shoe.price", "99")
    fill(page, {"Value": "£95", "Check it every": "3m"})
    press(page, "Save")
    shows(page, "Someone changed this claim")

    page.goto(demo.url + "/ui/claims/road-shoe.price/retire")
    demo.set_price("road-shoe.price", "98")
    press(page, "Retire it")
    shows(page, "Someone changed this claim")
    press(page, "Retire it")
    page.goto(demo.url + "/ui/new-claim")
    fill(page, {"Key": "road-shoe.price", "Statement": "Unrelated", "Value": "50c"})
    press(page, "Save")
    shows(page, "last at £98.00")
    press(page, "Save")
    shows(page, "write it like £0.50")

    page = visit("/ui/admin/keys")
    page.get_by_role("link", name="Revoke shop").click()
    demo.admin.send("DELETE", "/keys/shop")
    replacement = Caller(demo.url, demo.admin.post("/keys", {"name": "shop", "role": "app"})["key"])
    press(page, "Revoke it")
    shows(page, "revoked already")
    assert replacement.get("/grants")
