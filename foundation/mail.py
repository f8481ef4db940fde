"""Sends e-mail. The server's address may hold a secret, so no error repeats it."""

from urllib.parse import parse_qs, unquote, urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from foundation.errors import FootnoteError

PATIENCE_SECONDS = 10


class NotDelivered(FootnoteError):
    code = "not_delivered"
    status = 502
    retryable = True


def send_mail(subject: str, text: str, recipients: list[str]) -> None:
    address = urlsplit(settings.MAIL_URL)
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
    try:
        EmailMessage(subject, text, sender, recipients, connection=server).send()
    except OSError as error:
        raise NotDelivered(
            f"The mail server did not take a message ({error}). Check RAG_MAIL_URL."
        ) from error
