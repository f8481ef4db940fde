import json
from http.server import BaseHTTPRequestHandler

import pytest

from foundation.alerts import clear_alert, raise_alert
from tests.library import run_jobs
from tests.loopback import MailServer, serving


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204 if self.path == "/hook" else 404)
        self.end_headers()


@pytest.mark.parametrize("page", ["/admin/", "/admin/auth/user/"])
def test_administrators_see_a_banner_for_as_long_as_the_alert_stands(admin_client, page):
    raise_alert("disk", "The <disk> is full.")
    assert "The &lt;disk&gt; is full." in admin_client.get(page).text
    clear_alert("disk")
    assert "is full" not in admin_client.get(page).text


def test_other_staff_see_no_banner(client, owner):
    owner.is_staff = True
    owner.save()
    client.force_login(owner)
    raise_alert("disk", "The disk is full.")
    assert "is full" not in client.get("/admin/").text


def test_an_alert_is_mailed_and_posted_once_while_it_stands(admin_user, owner, settings):
    with serving(Webhook) as (hook, posts), serving(MailServer) as (mail_server, mails):
        settings.ALERT_WEBHOOK_URL, settings.MAIL_URL = f"http://{hook}/hook", f"smtp://{mail_server}"
        settings.PUBLIC_URL = "https://footnote.example"
        raise_alert("sync", "Source <!here>\nfailed.", "/admin/sources/")
        run_jobs()
        raise_alert("sync", "It failed again.")
        run_jobs()
        assert (len(posts), len(mails)) == (1, 1)
        clear_alert("sync")
        raise_alert("sync", "It failed anew.")
        run_jobs()
    assert [post["message"] for post in posts] == ["Source <!here>\nfailed.", "It failed anew."]
    assert "&lt;!here&gt;" in posts[0]["text"]
    assert (mails[0]["To"], mails[0]["Subject"]) == (admin_user.email, "Footnote: Source <!here> failed.")
    assert "https://footnote.example/admin/sources/" in mails[0].get_content()
