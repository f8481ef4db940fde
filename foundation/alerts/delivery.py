"""Sends an alert out. The webhook's address may hold a secret, so no error repeats it."""

import textwrap

import httpx2
from django.conf import settings
from django.contrib.auth.models import User

from foundation.alerts.models import Alert
from foundation.mail import PATIENCE_SECONDS, NotDelivered, send_mail


def mail(alert: Alert) -> None:
    """To every superuser who has an address."""
    recipients = User.objects.filter(is_superuser=True, is_active=True).exclude(email="")
    subject = textwrap.shorten(f"Footnote: {alert.message}", 100, placeholder=" …")
    send_mail(subject, _text(alert), list(recipients.values_list("email", flat=True)))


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
