"""Sends e-mail. The server's address may hold a secret, so no error repeats it."""

import smtplib
import socket
import ssl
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


class MessageRefused(NotDelivered):
    """The server works, so it may well take the next message."""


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
    except smtplib.SMTPRecipientsRefused as error:
        reply = _reply(*next(iter(error.recipients.values())))
        raise MessageRefused(f"The mail server refused this address: {reply}. Check its spelling.") from error
    except smtplib.SMTPDataError as error:
        reply = _reply(error.smtp_code, error.smtp_error)
        raise MessageRefused(f"The mail server refused this message: {reply}.") from error
    except OSError as error:
        raise NotDelivered(f"The mail server {_fault(error)}. Check RAG_MAIL_URL.") from error


def _fault(error: OSError) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return "refused the user name or the password"
        case smtplib.SMTPSenderRefused():
            return f"refused mail from {error.sender}: {_reply(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPResponseException():
            return f"answered {_reply(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPNotSupportedError():
            return "offers no encrypted way to sign in, so the password was not sent"
        case ssl.SSLCertVerificationError():
            return f"has a certificate that cannot be trusted ({error.verify_message.rstrip('.')})"
        case ssl.SSLError():
            return "does not speak TLS on this port; smtps:// is usually for port 465, and smtp:// for 587"
        case socket.gaierror():
            return "has a host name that cannot be found"
    return "could not be reached, or did not answer"


def _reply(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"“{code} {' '.join(words.split())[:200]}”"
