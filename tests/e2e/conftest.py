"""Tests that meet the product through software that is not ours. `cargo build` first; `.ci/run` does the rest."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from pages import sign_in
from rig import ENVIRONMENT, ROOT, Demo, mock_server, serve
from scripted_model import ScriptedModel

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture
def demo(tmp_path, monkeypatch):
    # A demo that is killed leaves its database behind.
    monkeypatch.setitem(ENVIRONMENT, "TMPDIR", str(tmp_path))
    with serve(tmp_path, "--demo", "--allow-private-urls", until="curl .*\n") as greeting:
        yield Demo(greeting)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def model():
    scripted = ScriptedModel()
    with mock_server(scripted.answer) as scripted.url:
        yield scripted


@pytest.fixture(scope="session")
def typescript():
    """The package's folder, once it is built."""
    folder = ROOT / "clients/typescript"
    subprocess.run(["npm", "run", "--silent", "build"], cwd=folder, check=True)
    return folder


@pytest.fixture
def visit(browser, demo):
    """Opens a page in a new browser, as the admin unless another is named."""
    pages = []

    def visit(path, who="admin"):
        pages.append(page := browser.new_page())
        page.goto(demo.url + path)
        sign_in(page, f"{who}@example.com", demo.password)
        return page

    yield visit
    for page in pages:
        page.close()
