"""Mail with its attachments. Saved web pages (MHTML) and mbox files have the same form."""

import base64
import codecs
import datetime
import email.policy
import mimetypes
import re
from dataclasses import dataclass, field
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from ingestion.errors import PasswordProtected
from ingestion.readers.common.decoding import decode
from ingestion.readers.common.outline import Outline
from ingestion.readers.common.properties import file_properties
from ingestion.readers.mail.history import mark_history, quoted_outline
from ingestion.readers.members import Members
from ingestion.readers.textual import html
from ingestion.text.blocks import Kind, Reading

_MBOX_SEPARATOR = re.compile(rb"^From \S+ +\w{3} \w{3} .*\d{4}.*\n(?=[\w-]+:)", re.MULTILINE)
_PAGE_PARTS = ("text/html", "text/css", "image/")
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")
ENCRYPTED = "This message is encrypted or sealed by a signature. Save it as PDF and upload that."


@dataclass(slots=True)
class Mail:
    subject: str
    sender: str
    to: str
    cc: str
    sent: datetime.datetime | None
    body: Outline = field(default_factory=Outline)
    pictures: list[bytes] = field(default_factory=list)  # Those inside the body, most often logos.
    attachments: list[tuple[str, bytes]] = field(default_factory=list)

    def add_html(self, markup: str) -> None:
        self.body.extend(html.html_outline(html.parse(markup)))

    def reading(self, members: Members) -> Reading:
        sent = f"{self.sent:%Y-%m-%d %H:%M %z}" if self.sent else ""
        fields = {"From": self.sender, "To": self.to, "Cc": self.cc, "Date": sent}
        fields["Attachments"] = ", ".join(name for name, _ in self.attachments)
        mark_history(self.body)
        head, body = Outline(), self.body.blocks()
        head.add(self.subject, Kind.HEADING, 1)
        head.add("\n".join(f"{name}: {value}" for name, value in fields.items() if value))
        author = self.sender.partition("<")[0].strip(' "') or self.sender.strip("<>")
        reading = Reading(head.blocks() + body, file_properties(self.subject, author, sent))
        members.add_pictures(reading, body, self.pictures)
        for name, data in self.attachments:
            members.attach(reading, name, data)
        return reading


def read(path: Path, members: Members) -> Reading:
    data = path.read_bytes()
    is_recoded = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:4]
    data = (decode(data).encode() if is_recoded else data).removeprefix(codecs.BOM_UTF8).lstrip()
    messages = _MBOX_SEPARATOR.split(data)[1:] if _MBOX_SEPARATOR.match(data) else [data]
    if len(messages) == 1:
        message = email.message_from_bytes(messages[0], policy=_policy())
        for part in message.walk() if is_recoded else ():
            if part.get("content-transfer-encoding", "").lower() not in ("base64", "quoted-printable"):
                part.set_param("charset", "utf-8")
        return _saved_page(message, members) or _mail(message).reading(members)
    reading = Reading([])
    for number, source in enumerate(messages, 1):
        members.attach(reading, f"message {number}.eml", source)
    return reading


def _policy() -> "email.policy.EmailPolicy[EmailMessage]":
    """Reads addresses as plain text, because Python's address parser fails on the malformed ones."""
    headers: Any = HeaderRegistry()  # Its type stubs refuse its own header classes.
    for name in ("from", "to", "cc", "bcc", "sender", "reply-to", "message-id"):
        headers.map_to_type(name, UnstructuredHeader)
    return email.policy.EmailPolicy(header_factory=headers, refold_source="none")


def _saved_page(message: EmailMessage, members: Members) -> Reading | None:
    """A web page with its pictures and style sheets, which was sent to nobody."""
    parts = {
        kind: [each for each in message.walk() if kind in each.get_content_type()] for kind in _PAGE_PARTS
    }
    is_page = not message["from"] or any(page["content-location"] for page in parts["text/html"][:1])
    if message["to"] or message.get_content_subtype() != "related" or not (parts["text/html"] and is_page):
        return None
    sheets = [*map(_text, parts["text/css"])]
    reading, *frames = (html.read_page(_text(page), sheets) for page in parts["text/html"])
    reading.blocks += (block for frame in frames for block in frame.blocks)
    members.add_pictures(reading, reading.blocks, map(_payload, parts["image/"]))
    return reading


def _mail(message: EmailMessage) -> Mail:
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise PasswordProtected(ENCRYPTED)
    subject, sender, to, cc = (str(message.get(name, "")) for name in ("subject", "from", "to", "cc"))
    mail = Mail(subject, sender, to, cc, getattr(message["date"], "datetime", None))
    _add_part(message, mail)
    return mail


def _add_part(part: EmailMessage, mail: Mail, is_resource: bool = False) -> None:
    kind, subtype, name = part.get_content_maintype(), part.get_content_subtype(), part.get_filename()
    if kind == "multipart" and part.is_multipart():
        _add_parts(part, mail)
    elif part.get_content_type() in ("message/rfc822", "message/global"):
        inner = part.get_content()
        is_encoded = part.get("content-transfer-encoding", "").lower() == "base64"
        data = base64.b64decode(inner.as_bytes()) if is_encoded else inner.as_bytes()
        mail.attachments.append((f"{(name or inner['subject'] or 'message').removesuffix('.eml')}.eml", data))
    elif kind == "message":  # A delivery report.
        mail.body.add("\n".join(map(str, part.get_payload())))
    elif kind == "image" and (is_resource or (part["content-id"] and not name)) and not part.is_attachment():
        mail.pictures.append(_payload(part))
    elif subtype in _SIGNATURES or (is_resource and not name and subtype != "html"):
        return
    elif name or part.is_attachment() or not (subtype in ("plain", "html") or kind == "multipart"):
        suffix = mimetypes.guess_extension(part.get_content_type()) or ""
        mail.attachments.append((name or f"attachment{suffix}", _payload(part)))
    elif subtype == "html":
        mail.add_html(_text(part))
    else:
        mail.body.extend(quoted_outline(_text(part)))


def _add_parts(container: EmailMessage, mail: Mail) -> None:
    parts = [part for part in container.iter_parts() if isinstance(part, EmailMessage)]
    subtype = container.get_content_subtype()
    if subtype != "alternative":
        for index, part in enumerate(parts):
            _add_part(part, mail, is_resource=subtype == "related" and index > 0)
        return
    # The same text in several forms, the richest last. An invitation is not such a form.
    before, mail.body = mail.body, Outline()
    for part in reversed(parts):
        if not mail.body or part.get_content_subtype() not in ("plain", "html"):
            _add_part(part, mail)
    before.extend(mail.body)
    mail.body = before


def _payload(part: EmailMessage) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(part: EmailMessage) -> str:
    return decode(_payload(part), part.get_content_charset(""))
