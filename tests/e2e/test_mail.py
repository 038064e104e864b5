"""Mail, as a server that wants TLS and a password sees it."""

import email
import re
import sqlite3
import ssl
import subprocess
from contextlib import closing

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from rig import BINARY, ENVIRONMENT, Caller, eventually, free_port, serve


class Inbox:
    def __init__(self):
        self.mail, self.logins, self.refused = [], [], []

    def authenticate(self, _server, session, _envelope, _mechanism, given):
        self.logins.append((given.password, session.ssl is not None))
        return AuthResult(success=given.password == b"p@ss")

    async def handle_RCPT(self, _server, _session, envelope, address, _options):  # noqa: N802
        if address.startswith("gone"):
            self.refused.append(address)
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, session, envelope):  # noqa: N802
        self.mail.append((session.host_name, email.message_from_bytes(envelope.content)))
        return "250 OK"


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_password_goes_only_over_tls_and_a_refusal_is_final(tmp_path, monkeypatch, is_trusted):
    authority, tls, inbox = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), Inbox()
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setitem(ENVIRONMENT, "SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    # It would take a password in clear too.
    options = {"tls_context": tls, "authenticator": inbox.authenticate, "auth_require_tls": False}
    smtp = Controller(inbox, hostname="127.0.0.1", port=free_port(), **options)
    smtp.start()
    adding = [BINARY, "key", "add", "root", "--role", "admin"]
    key = subprocess.check_output(adding, cwd=tmp_path, env=ENVIRONMENT, text=True).strip()
    flags = ["--smtp-url", f"smtp://us:p%40ss@127.0.0.1:{smtp.port}", "--mail-from", "Prices <prices@shop.example>"]
    try:
        with serve(tmp_path, *flags, until="Listening on .*\n") as greeting:
            admin = Caller(re.search(r"http://\S+", greeting)[0], key)
            assert admin.post("/users", {"email": "dana@example.com", "role": "owner"})["mailed"] == is_trusted
            assert inbox.logins == ([(b"p@ss", True)] if is_trusted else [])
            if is_trusted:
                ((greeted_as, mail),) = inbox.mail
                assert (greeted_as, mail["MIME-Version"]) == ("shop.example", "1.0")
                assert re.fullmatch(r"<\w+@shop\.example>", mail["Message-ID"])
                admin.post("/users", {"email": "gone@example.com", "role": "admin", "password": "long enough"})
                admin.check("Hello", ["unknown"])
                assert eventually(lambda: settled(tmp_path)) == [("failed", None)]
                assert inbox.refused == ["gone@example.com"]
    finally:
        smtp.stop()


def settled(folder):
    with closing(sqlite3.connect(folder / "claims.db")) as database:
        return database.execute("SELECT status, due_at FROM deliveries WHERE detail IS NOT NULL").fetchall()
