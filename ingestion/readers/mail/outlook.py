"""Outlook messages. The property numbers and the layout are those of [MS-OXPROPS] and [MS-OXMSG]."""

import datetime
import struct
from contextlib import suppress
from functools import partial
from pathlib import Path

import compressed_rtf
import olefile

from ingestion.errors import CorruptFile, NestedTooDeep, PasswordProtected, parser_edge
from ingestion.readers.common.decoding import code_page, decode
from ingestion.readers.legacy import rtf
from ingestion.readers.mail.eml import ENCRYPTED, Mail
from ingestion.readers.mail.history import quoted_outline
from ingestion.readers.members import MAX_DEPTH, Members
from ingestion.text.blocks import Reading

_CLASS, _SUBJECT, _TO, _CC, _BODY, _RTF_BODY, _HTML_BODY = (
    "001A",
    "0037",
    "0E04",
    "0E03",
    "1000",
    "1009",
    "1013",
)
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP_ADDRESS = "0C1A", "0C1F", "5D01"
_DATA, _SHORT_FILE_NAME, _FILE_NAME, _DISPLAY_NAME, _CONTENT_ID = "3701", "3704", "3707", "3001", "3712"
_SUBMIT_TIME, _DELIVERY_TIME = 0x00390040, 0x0E060040
_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD0003, 0x3FDE0003
_TIME_ZERO = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)


def read(path: Path, members: Members) -> Reading:
    with olefile.OleFileIO(str(path)) as file:
        return _message(_Storage(file, ""), members)


class _Storage:
    """A message, or one of its attachments."""

    def __init__(self, file: olefile.OleFileIO, prefix: str, encoding: str = "") -> None:
        self._file, self.prefix, self._encoding = file, prefix, encoding

    def binary(self, property: str, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{property}{kind}")

    def text(self, property: str) -> str:
        wide = self.binary(property, "001F").decode("utf-16-le", errors="replace")
        return (wide or decode(self.binary(property, "001E").rstrip(b"\0"), self._encoding)).rstrip("\0")

    def as_message(self) -> "_Storage":
        """With the code page that it states for its own text and that of its attachments."""
        return _Storage(
            self._file, self.prefix, self.encoding(_CODE_PAGE) or self.encoding(_INTERNET_CODE_PAGE)
        )

    def encoding(self, tag: int) -> str:
        number = self._numbers().get(tag, 0) & 0xFFFF
        return code_page(number) if number else ""

    def sent(self) -> datetime.datetime | None:
        values = self._numbers()
        ticks = values.get(_SUBMIT_TIME) or values.get(_DELIVERY_TIME)
        return _TIME_ZERO + datetime.timedelta(microseconds=ticks // 10) if ticks else None

    def children(self, start: str) -> list["_Storage"]:
        folders = ("/".join(entry) for entry in self._file.listdir(streams=False, storages=True))
        return [
            _Storage(self._file, f"{folder}/", self._encoding)
            for folder in folders
            if folder.startswith(self.prefix + start) and "/" not in folder.removeprefix(self.prefix)
        ]

    def _numbers(self) -> dict[int, int]:
        table = self._stream("__properties_version1.0")[24 if self.prefix else 32 :]
        return {tag: value for tag, _, value in struct.iter_unpack("<IIQ", table[: len(table) // 16 * 16])}

    def _stream(self, name: str) -> bytes:
        name = self.prefix + name
        return self._file.openstream(name).read() if self._file.exists(name) else b""


def _message(message: _Storage, members: Members, depth: int = 0) -> Reading:
    message = message.as_message()
    if message.text(_CLASS).upper() == "IPM.NOTE.SMIME":
        raise PasswordProtected(ENCRYPTED)
    if depth > MAX_DEPTH:
        raise NestedTooDeep
    mail = Mail(
        message.text(_SUBJECT), _sender(message), message.text(_TO), message.text(_CC), message.sent()
    )
    markup = decode(message.binary(_HTML_BODY), message.encoding(_INTERNET_CODE_PAGE)) or message.text(
        _HTML_BODY
    )
    mail.add_html(markup)
    if not mail.body and (rich_text := message.binary(_RTF_BODY)):
        with (
            suppress(CorruptFile),
            parser_edge(),
        ):  # The plain text, which lacks the formatting, may be sound.
            mail.body = rtf.converted(compressed_rtf.decompress(rich_text)).body
    if not mail.body:
        mail.body = quoted_outline(message.text(_BODY))
    forwarded = []
    for attachment in message.children("__attach_version1.0_"):
        name = (
            attachment.text(_FILE_NAME) or attachment.text(_SHORT_FILE_NAME) or attachment.text(_DISPLAY_NAME)
        )
        content_id = attachment.text(_CONTENT_ID)
        if inner := attachment.children(f"__substg1.0_{_DATA}000D"):
            forwarded.append((name or "message", inner[0]))
        elif content_id and f"cid:{content_id}" in markup + message.text(_BODY):
            mail.pictures.append(attachment.binary(_DATA))
        else:
            mail.attachments.append((name or "attachment", attachment.binary(_DATA)))
    reading = mail.reading(members)
    for name, storage in forwarded:
        members.reserve(1, 0)
        members.add_read(reading, name, partial(_message, storage, members, depth + 1))
    if not mail.body and message.binary(_RTF_BODY):
        reading.warnings.append("No text was found in the body of the message.")
    return reading


def _sender(message: _Storage) -> str:
    name, address = (
        message.text(_SENDER_NAME),
        message.text(_SENDER_SMTP_ADDRESS) or message.text(_SENDER_ADDRESS),
    )
    # Inside Exchange, an address is a directory path that means nothing to a reader.
    return f"{name} <{address}>".strip() if "@" in address else name
