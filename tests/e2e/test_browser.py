import email
import email.policy
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from pages import assert_accessible, fill, press, sign_in
from rig import BINARY, ENVIRONMENT, PASSWORD, Caller, eventually, free_port, mock_server, serve


class Mailbox(list):
    async def handle_DATA(self, _server, _session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def link_in(self, subject):
        mail = eventually(lambda: [mail for mail in self if subject in mail["Subject"]])[0]
        assert mail["To"] == "dana@example.com"
        return re.search(r"http://\S+", mail.get_content())[0]


@pytest.fixture
def mailbox():
    mailbox = Mailbox()
    server = Controller(mailbox, hostname="127.0.0.1", port=free_port())
    server.start()
    mailbox.url = f"smtp://127.0.0.1:{server.port}"
    yield mailbox
    server.stop()


@pytest.fixture
def set_up_link(mailbox, tmp_path):
    flags = ["--smtp-url", mailbox.url, "--mail-from", "register@example.com", "--allow-private-urls"]
    with serve(tmp_path, *flags, until="/ui/setup") as said:
        yield re.search(r"\S+/ui/setup/\S+", said)[0]


def test_from_the_first_admin_to_a_confirmed_price(browser, mailbox, set_up_link):
    url, admin = set_up_link.split("/ui/")[0], browser.new_page()
    admin.goto(set_up_link)
    assert_accessible(admin)
    fill(admin, {"Email": "admin@example.com", "Password": PASSWORD})
    press(admin, "Save and sign in")
    expect(admin.get_by_text("The register is empty")).to_be_visible()
    assert_accessible(admin)

    admin.get_by_role("link", name="Admin").click()
    fill(admin, {"Email": "dana@example.com"})
    press(admin, "Invite")
    expect(admin.get_by_text("The link has been mailed")).to_be_visible()
    laptop = browser.new_page()
    laptop.goto(mailbox.link_in("You are invited"))
    assert_accessible(laptop)
    fill(laptop, {"Password": PASSWORD})
    press(laptop, "Save and sign in")

    laptop.get_by_role("link", name="Import a price list").click()
    prices = b"key,statement,value,last_checked\npro.price,Pro plan,29,01/02/2020\n"
    laptop.get_by_label("File", exact=True).set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": prices})
    fill(laptop, {"Currency": "GBP", "Review interval": "3 months"})
    press(laptop, "Preview")
    expect(laptop.get_by_text("may have the day or the month first")).to_be_visible()
    assert_accessible(laptop)
    laptop.get_by_label("Date order").select_option("dmy")
    press(laptop, "Preview")
    expect(laptop.get_by_role("cell", name="£29.00")).to_be_visible()
    assert_accessible(laptop)
    press(laptop, "Import these changes")
    expect(laptop.get_by_role("heading", name="Imported")).to_be_visible()

    admin.goto(url)
    expect(admin.locator("[aria-current=step]")).to_have_text("Have an owner confirm them")
    admin.goto(f"{url}/ui/admin/keys")
    fill(admin, {"Name": "sales"})
    press(admin, "Make the key")
    agent = Caller(url, admin.locator("pre.secret").inner_text())
    assert_accessible(admin)
    [refusal] = agent.check("Pro is £29.", ["pro.price"])["refusals"]
    assert refusal["code"] == "overdue"

    with ThreadPoolExecutor() as background:
        waiting = background.submit(agent.get, f"/escalations/{refusal['escalation_id']}?wait=60")
        phone = browser.new_page(viewport={"width": 360, "height": 640}, java_script_enabled=False)
        phone.goto(mailbox.link_in("A buyer is waiting"))
        sign_in(phone, "dana@example.com", PASSWORD)
        expect(phone.get_by_role("button", name="Still correct")).to_be_in_viewport(ratio=1)
        assert not waiting.done()
        press(phone, "Still correct")
        assert waiting.result()["status"] == "resolved"
    assert agent.check("Pro is £29.", ["pro.price"])["allowed"]

    admin.goto(f"{url}/ui/claims/pro.price")
    for heir in ("admin@example.com", "dana@example.com"):
        admin.get_by_role("link", name="Change", exact=True).click()
        admin.get_by_label("Owner", exact=True).select_option(heir)
        press(admin, "Save")
    assert mailbox.link_in("You now own pro.price") == f"{url}/ui"


def test_a_sources_owner_is_mailed_when_it_fails(mailbox, set_up_link, tmp_path):
    adding = [BINARY, "key", "add", "root", "--role", "admin"]
    key = subprocess.check_output(adding, cwd=tmp_path, env=ENVIRONMENT, text=True).strip()
    admin, nowhere = Caller(set_up_link.split("/ui/")[0], key), f"http://127.0.0.1:{free_port()}/prices.csv"
    admin.post("/users", {"email": "dana@example.com", "role": "owner", "password": PASSWORD})
    source = {"name": "till", "kind": "file", "trust": "authority", "owner": "dana@example.com", "url": nowhere}
    admin.post("/sources", source | {"review_interval": "1d"})
    admin.send("POST", "/sources/till/read")
    assert mailbox.link_in("The source till could not be read").endswith("/ui")


def test_a_backtest_leads_to_an_alias(browser, demo, tmp_path):
    page, file = browser.new_page(), tmp_path / "chats.csv"
    file.write_text("message\nPro is £27 a month.\nThe welcome pack is £9.\n<b>Hello</b>\n")
    page.goto(f"{demo.url}/ui/backtest")
    sign_in(page, "dana@example.com", demo.password)

    page.goto(f"{demo.url}/ui/backtest")
    page.get_by_label("File").set_input_files(file)
    press(page, "Run the backtest")
    expect(page.get_by_text("2 of 3 messages would have been stopped.")).to_be_visible()
    expect(page.get_by_text("“£27” was the price of Pro plan, per seat until")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert_accessible(page)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Add an alias").click()
    tab = opened.value
    fill(tab, {"What the message calls it": "welcome pack"})
    expect(tab.get_by_label("The claim that was meant")).to_have_value("starter.price")
    press(tab, "Add the alias")
    expect(tab.get_by_role("status")).to_contain_text("Saved.")
    press(page, "Run it again")
    expect(page.get_by_text("1 of 3 messages would have been stopped.")).to_be_visible()


def test_every_page_is_accessible(browser, demo):
    page = browser.new_page()
    page.goto(f"{demo.url}/ui")
    assert_accessible(page)
    sign_in(page, "admin@example.com", demo.password)
    demo.admin.send("PATCH", "/users/dana@example.com", {"delegate": "admin@example.com"})
    grant = demo.app.post("/grants", {"holder": "shopper", "permissions": ["deliver", "observe"]})["id"]
    demo.agent.post("/watches", {"grant": grant, "key": "rain-jacket.price", "below": 50})
    demo.agent.check("It is £5.", ["pro.price", "typo"], grant=grant, recipient="shopper")

    with mock_server(lambda *_: (200, json.dumps([{"sku": "mug", "name": "Mug", "price": "£8"}]))) as shop:
        demo.admin.post("/webhooks", {"url": shop})
        page.goto(f"{demo.url}/ui/admin/sources/new")
        fill(page, {"Name": "sheet", "Address": shop})
        page.get_by_label("Kind").select_option("file")
        press(page, "Preview the first read")
        expect(page.get_by_text("would find 1 claim")).to_be_visible()
        assert_accessible(page)
        press(page, "Add this source")
        expect(page.get_by_text("1 new, 0 changed")).to_be_visible()

    page.goto(f"{demo.url}/ui/try")
    fill(page, {"Message": "Pro is £19."})
    press(page, "Check it")
    expect(page.get_by_text("an agent should not send this")).to_be_visible()
    assert_accessible(page)

    def kind_of(address):
        return re.sub(r"(?<=/)[^/]*[._][^/]*", "*", urlsplit(address).path)

    to_visit = [f"{demo.url}{path}" for path in ("/ui", "/ui/nowhere", "/ui/claims/pro.price")]
    for address in to_visit:
        page.goto(address)
        assert_accessible(page)
        for link in page.eval_on_selector_all("a[href^='/ui']", "links => links.map(link => link.href)"):
            if not re.search(r"\.csv|/proof", link) and kind_of(link) not in map(kind_of, to_visit):
                to_visit.append(link)
    assert len(to_visit) >= 25, to_visit


def test_an_owner_mends_a_slip_and_schedules_a_price(browser, demo):
    page = browser.new_page()
    page.goto(f"{demo.url}/ui/claims/pro.price/edit")
    sign_in(page, "dana@example.com", demo.password)
    expect(page.get_by_label("Next value")).to_be_hidden()
    fill(page, {"Value": "£2.90"})
    for _ in range(2):
        page.get_by_label("Value", exact=True).press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("falls to under half, from £29.00 to £2.90")
    assert_accessible(page)

    page.get_by_text("Schedule a change").click()
    fill(page, {"Value": "£29", "Next value": "60", "Changes on": "2099-01-01"})
    page.get_by_label("Agents may tell buyers about it").check()
    press(page, "Save")
    press(page, "Yes, save it")
    expect(page.get_by_text("Changes to £60.00 per month on 1 Jan 2099")).to_be_visible()
    assert_accessible(page)
    assert demo.agent.check("Pro rises to £60 in January 2099.", ["pro.price"])["allowed"]

    page.goto(f"{demo.url}/ui")
    page.get_by_role("listitem").filter(has_text="Pro plan").get_by_role("button", name="Cancel the change").click()
    expect(page.get_by_text("The scheduled change is cancelled.")).to_be_visible()
    assert demo.agent.get("/claims/pro.price")["next"] is None
