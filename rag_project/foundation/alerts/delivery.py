"""Sends an alert out. Both addresses may hold a secret, so no error repeats them."""

import textwrap
from urllib.parse import parse_qs, unquote, urlsplit

import httpx2
from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from rag_project.foundation.alerts.models import Alert
from rag_project.foundation.errors import FootnoteError

PATIENCE_SECONDS = 10


class NotDelivered(FootnoteError):
    code = "alert_not_delivered"
    status = 502
    retryable = True


def mail(alert: Alert) -> None:
    """To every superuser who has an address."""
    recipients = User.objects.filter(is_superuser=True, is_active=True).exclude(email="")
    address = urlsplit(settings.ALERT_MAIL_URL)
    is_secure = address.scheme == "smtps"
    server = EmailBackend(
        host=address.hostname,
        port=address.port or (465 if is_secure else 587 if address.username else 25),
        username=unquote(address.username or ""),
        password=unquote(address.password or ""),
        use_ssl=is_secure,
        use_tls=bool(address.username) and not is_secure,  # A password never travels in the clear.
        timeout=PATIENCE_SECONDS,
    )
    [sender, *_] = parse_qs(address.query).get("from", [f"footnote@{address.hostname}"])
    subject = textwrap.shorten(f"Footnote: {alert.message}", 100, placeholder=" …")
    to = list(recipients.values_list("email", flat=True))
    try:
        EmailMessage(subject, _text(alert), sender, to, connection=server).send()
    except OSError as error:
        raise NotDelivered(f"The mail server did not take an alert ({error}). Check RAG_MAIL_URL.") from error


def post(alert: Alert) -> None:
    """Chat services show `text`, and read these three characters in it as markup."""
    text = f"Footnote: {_text(alert)}".replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    body = {"text": text, "key": alert.key, "message": alert.message, "url": _link(alert)}
    try:
        response = httpx2.post(settings.ALERT_WEBHOOK_URL, json=body, timeout=PATIENCE_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise NotDelivered(
            f"The webhook could not be reached ({type(error).__name__}). Check RAG_WEBHOOK_URL."
        ) from None
    if not response.is_success:
        raise NotDelivered(
            f"The webhook answered an alert with {response.status_code}. Check RAG_WEBHOOK_URL."
        )


def _link(alert: Alert) -> str:
    return settings.PUBLIC_URL + (alert.url or "/admin/")


def _text(alert: Alert) -> str:
    return f"{alert.message}\n\n{_link(alert)}"
