"""What the browser tests do on more than one page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def fill(page, fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def preview(page, text, **fields):
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    fill(page, fields)
    press(page, "Preview")


def sign_in(page, email, password):
    fill(page, {"Email": email, "Password": password})
    press(page, "Sign in")


def assert_accessible(page):
    """In both themes, and at the width of a small phone."""
    for theme, width in [("light", 1280), ("dark", 360)]:
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 800})
        violations = Axe().run(page).response["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]
        assert not serious, f"{page.url}, {theme}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{page.url} scrolls sideways"
        tabs = page.eval_on_selector_all(".tabs a", "tabs => tabs.map(tab => tab.getBoundingClientRect().right)")
        assert max(tabs, default=0) <= width, f"{page.url} has a tab off the screen"
    page.set_viewport_size({"width": 1280, "height": 800})
