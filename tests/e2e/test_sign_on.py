"""Single sign-on, in a browser, against a provider that is not ours."""

import base64
import hashlib
import re
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import flask
import httpx
import oidc_provider_mock
import pytest
from oidc_provider_mock import _app, _storage
from playwright.sync_api import expect

from pages import assert_accessible, fill, press
from rig import BINARY, ENVIRONMENT, PASSWORD, Caller, eventually, running

DANA = "dana@example.com"


@pytest.fixture
def site(tmp_path, browser, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with ExitStack() as stack:
        provider = stack.enter_context(oidc_provider_mock.run_server_in_thread(require_nonce=True))
        issuer, requests = f"http://localhost:{provider.server_port}", []
        provider.app.before_request(lambda: requests.append(flask.request.values.to_dict()))
        adding = [BINARY, "key", "add", "root", "--role", "admin"]
        key = subprocess.check_output(adding, cwd=tmp_path, env=ENVIRONMENT, text=True).strip()
        log = stack.enter_context((tmp_path / "log").open("w"))
        flags = f"--oidc-issuer {issuer} --oidc-client-id register --oidc-client-secret hush --no-passwords"
        command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--allow-private-urls", *flags.split()]
        greeting = stack.enter_context(running(command, r"/ui/setup/\w+", cwd=tmp_path, stderr=log))
        url, set_up = re.findall(r"http://\S+", greeting)
        page = stack.enter_context(browser.new_context()).new_page()
        admin = Caller(url, key)
        admin.post("/users", {"email": DANA, "role": "owner"})
        yield SimpleNamespace(
            url=url, issuer=issuer, set_up=set_up, page=page, admin=admin, requests=requests, log=tmp_path / "log"
        )


def sign_on(site, email, path="/ui/claims", **claims):
    claims = {"email": email, "email_verified": True} | claims
    given = {name: value for name, value in claims.items() if value is not None}
    httpx.put(f"{site.issuer}/users/someone", json=given, trust_env=False)
    site.page.context.clear_cookies()
    site.page.goto(site.url + path)
    site.page.get_by_role("link", name="Sign in with single sign-on").click()
    site.page.get_by_placeholder("sub").fill("someone")
    press(site.page, "Authorize")


def is_refused(site, why):
    expect(site.page.get_by_role("alert")).to_contain_text(why)
    assert site.page.request.get(f"{site.url}/ui/claims", max_redirects=0).status == 303


def test_an_invited_person_signs_in_until_deactivated(site, monkeypatch):
    page, callbacks = site.page, []
    page.on("request", lambda request: callbacks.append(request.url) if "/callback?" in request.url else None)
    sign_on(site, "Dana@Example.com")
    expect(page).to_have_url(f"{site.url}/ui/claims")
    assert site.admin.get("/users")["items"][0]["status"] == "active"
    challenge, verifier = (
        next(request[name] for request in site.requests if name in request)
        for name in ("code_challenge", "code_verifier")
    )
    assert base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=") == challenge

    page.context.clear_cookies(name="claims_sign_in")
    page.goto(callbacks[-1])
    is_refused(site, "invalid_grant")
    page.context.clear_cookies()
    page.goto(callbacks[-1])
    is_refused(site, "another browser")
    assert_accessible(page)

    # The provider starts to sign with another key.
    new_key = _storage.Storage().jwk
    monkeypatch.setattr(_storage.Storage, "jwk", property(lambda _: new_key), raising=False)
    sign_on(site, DANA)
    expect(page).to_have_url(f"{site.url}/ui/claims")
    site.admin.send("DELETE", f"/users/{DANA}")
    eventually(lambda: page.request.get(f"{site.url}/ui/claims", max_redirects=0).status == 303)
    sign_on(site, DANA)
    is_refused(site, "has no access")
    log = site.log.read_text()
    assert (log.count("signed in"), log.count("a sign-in failed")) == (2, 3)


def test_strangers_and_wrong_tokens_are_refused(site, monkeypatch):
    sign_on(site, "stranger@example.com")
    is_refused(site, "has no access")
    sign_on(site, DANA, email_verified=False)
    is_refused(site, "no verified email")

    claims_of, wrong = _app.OpenIDCode.generate_user_info, {}
    monkeypatch.setattr(_app.OpenIDCode, "generate_user_info", lambda *given: claims_of(*given) | wrong)
    for claim, value, why in [
        ("aud", "another", "audience"),
        ("exp", 1, "xpired"),
        ("nonce", "other", "nonce"),
        ("iss", "https://example.com", "issuer"),
        ("nbf", 2**33, "not valid yet"),
    ]:
        wrong.clear()
        wrong[claim] = value
        sign_on(site, DANA)
        is_refused(site, why)
    assert site.admin.get("/users")["items"][0]["status"] == "invited"


def test_entra_id_signs_in_an_address_whose_domain_is_verified(site):
    for unverified in ({}, {"xms_edov": False}, {"xms_edov": "0"}, {"email_verified": False, "xms_edov": True}):
        sign_on(site, DANA, **{"email_verified": None} | unverified)
        is_refused(site, "no verified email" if unverified else "xms_edov")
    sign_on(site, DANA, email_verified=None, xms_edov=True)
    expect(site.page).to_have_url(f"{site.url}/ui/claims")


def test_a_token_with_several_audiences_must_be_issued_to_the_register(site):
    for party in (None, "another"):
        sign_on(site, DANA, aud=["register", "another"], azp=party)
        is_refused(site, "azp")
    sign_on(site, DANA, aud=["register", "another"], azp="register")
    expect(site.page).to_have_url(f"{site.url}/ui/claims")


def test_without_passwords_the_first_admin_signs_on_too(site):
    site.page.goto(site.set_up)
    fill(site.page, {"Email": "ada@example.com"})
    press(site.page, "Save and sign in")
    expect(site.page.get_by_label("Password")).to_have_count(0)
    sign_on(site, "ada@example.com", "/ui/admin/keys")
    expect(site.page.get_by_role("heading", name="Make a key")).to_be_visible()

    site.admin.post("/users", {"email": "sam@example.com", "role": "owner", "password": PASSWORD})
    refused = site.admin.http.post("/login", json={"email": "sam@example.com", "password": PASSWORD})
    assert (refused.status_code, refused.json()["code"]) == (401, "passwords_off")


def test_without_passwords_no_page_offers_one(site):
    site.admin.send("PATCH", f"/users/{DANA}", {"role": "admin"})
    sign_on(site, DANA, f"/ui/admin/people/{DANA}")
    expect(site.page.get_by_role("heading", level=1)).to_contain_text(DANA)
    expect(site.page.locator("main")).not_to_contain_text("password")
    site.page.goto(f"{site.url}/ui/admin/people")
    site.page.get_by_label("Email").fill("sam@example.com")
    press(site.page, "Invite")
    expect(site.page.get_by_role("status")).to_contain_text("leads them to single sign-on")
