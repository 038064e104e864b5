"""Tests that meet the product through software that is not ours. `cargo build` first; `.ci/run` does the rest."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from rig import ENVIRONMENT, Demo, serve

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
