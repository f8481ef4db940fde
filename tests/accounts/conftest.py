import pytest
from django.contrib.auth.models import User

from tests.accounts.people import PASSWORD
from tests.loopback import MailServer, serving
from tests.portal.conftest import admin, portal, portal_as  # noqa: F401


@pytest.fixture
def reader(db):
    return User.objects.create_user("reader", "reader@example.org", PASSWORD)


@pytest.fixture
def mails(settings):
    with serving(MailServer) as (address, received):
        settings.MAIL_URL, settings.PUBLIC_URL = f"smtp://{address}", "https://footnote.example"
        yield received


@pytest.fixture
def broken_mail(settings):
    class Closing(MailServer):
        def handle(self):
            self.server.received.append("a connection")
            self.wfile.write(b"421 closing\r\n")

    with serving(Closing) as (address, connections):
        settings.MAIL_URL, settings.PUBLIC_URL = f"smtp://{address}", "https://footnote.example"
        yield connections
