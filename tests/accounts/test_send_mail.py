"""Against a real SMTP server, with TLS and a password."""

import socket
import ssl
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from foundation.mail import NotDelivered, send_mail
from tests.portal.pages import texts


class Mailbox:
    def __init__(self):
        self.mails = []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 5.1.1 User unknown"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        assert server.transport.get_extra_info("ssl_object") and session.authenticated
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


def check_password(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"me@example.org", b"p/w"), handled=False)


@pytest.fixture
def smtp(settings, tmp_path, monkeypatch):
    """`smtp(scheme)` starts a server, points Footnote at it, and gives the list of what it receives."""
    authority, servers = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def start(scheme, password="p%2Fw", issuer=authority, offers=None):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        issuer.issue_cert("127.0.0.1").configure_cert(context)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        tls = {"smtp": {"tls_context": context}, "smtps": {"ssl_context": context}, "no TLS": {}}
        options = {"authenticator": check_password, "auth_require_tls": False} | tls[offers or scheme]
        servers.append(Controller(mailbox := Mailbox(), "127.0.0.1", port, server_hostname="mail", **options))
        servers[-1].start()
        settings.MAIL_URL = f"{scheme}://me%40example.org:{password}@127.0.0.1:{port}?from=me@example.org"
        return mailbox.mails

    yield start
    for server in servers:
        server.stop()


pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")  # aiosmtpd warns of its own code.


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_an_address_that_bounces_does_not_stop_the_other_invitations(admin, smtp, scheme):
    mails = smtp(scheme)
    page = admin.post("/people", {"emails": "a@example.org gone@example.org z@example.org"})
    assert [mail["To"] for mail in mails] == ["a@example.org", "z@example.org"]
    assert texts(page, ".badge") == ["sent by e-mail", "pass this link on yourself", "sent by e-mail"]
    assert texts(page, ".bad") == [
        "The mail server refused this address: “550 5.1.1 User unknown”. Check its spelling."
    ]


@pytest.mark.parametrize(
    ("scheme", "fault", "cause"),
    [
        ("smtp", {"password": "wrong"}, "refused the user name or the password"),
        ("smtp", {"issuer": trustme.CA()}, "certificate that cannot be trusted"),
        ("smtp", {"offers": "no TLS"}, "the password was not sent"),
        ("smtps", {"offers": "smtp"}, "does not speak TLS on this port"),
    ],
)
def test_a_fault_of_the_server_is_named_in_plain_words(smtp, scheme, fault, cause):
    mails = smtp(scheme, **fault)
    with pytest.raises(NotDelivered, match=cause):
        send_mail("Subject", "Text", ["a@example.org"])
    assert mails == []
