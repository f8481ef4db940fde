import base64
import datetime
import struct
from email.message import EmailMessage

import compressed_rtf
import pytest

from ingestion.errors import PasswordProtected
from ingestion.text.blocks import Place, Properties
from tests.ingestion.formats.files import compound_file, picture


def message(subject="Prüfung", body="See the files."):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["To"] = subject, "Sales <sales@example.com>", "all@example.com"
    mail["Date"] = "Fri, 14 Mar 2025 10:00:00 +0100"
    mail.set_content(body)
    return mail


def test_a_mail_has_its_headers_and_one_form_of_its_body(read):
    mail = message()
    mail.add_alternative("<p>See the <b>café</b> files.</p>", subtype="html", charset="cp1252")
    reading = read("a.eml", mail.as_bytes())
    assert [block.text for block in reading.blocks] == [
        "Prüfung",
        "From: Sales <sales@example.com>\nTo: all@example.com\nDate: 2025-03-14 10:00 +0100",
        "See the café files.",
    ]
    assert reading.properties == Properties("Prüfung", "Sales", datetime.date(2025, 3, 14))


def test_attachments_are_read_and_one_that_fails_is_a_warning(read):
    mail = message()
    mail.add_attachment(b"PK\3\4cut", "application", "octet-stream", filename="cut.docx")
    mail.add_attachment(b"%PDF-1.7\n", "application", "pdf", filename="terms.pdf")
    mail.add_attachment(message("Earlier", "The gate code is 4471."))
    reading = read("a.eml", mail.as_bytes())
    places = {block.text: block.place for block in reading.blocks}
    assert places["paged 9 bytes"] == Place(member="terms.pdf", page=2)
    assert places["The gate code is 4471."] == Place(member="Earlier.eml")
    assert not any(len(block.words) for block in reading.blocks)
    assert reading.warnings[0].startswith("cut.docx was not read. This file is damaged.")


@pytest.mark.parametrize(("words", "is_read"), [(0, True), (50, False)])
def test_a_picture_in_the_body_is_read_only_where_it_stands_in_for_text(text, words, is_read):
    mail = message()
    mail.set_content(f'<p>{"word " * words}<img src="cid:scan"></p>', subtype="html")
    mail.add_related(picture(), "image", "png", cid="<scan>")
    assert ("paged" in text("a.eml", mail.as_bytes())) is is_read


def test_every_message_of_a_mailbox_is_read(text):
    separator = b"From sales@example.com Fri Mar 14 10:00:00 2025\n"
    shown = text("a.mbox", b"\n".join(separator + message(body=body).as_bytes() for body in ("One", "Two")))
    assert [line for line in shown.split("\n") if line.startswith("# ") or line in ("One", "Two")] == [
        *("# message 1.eml", "One", "# message 2.eml", "Two")
    ]


def test_malformed_headers_do_not_cost_the_body(text):
    source = 'From: Müller <m@example.com>\nTo: "a" <, b@, :;\nCc: a@[\nDate: soon\n\nGrüße aus Köln'
    assert (
        text("a.eml", source) == 'From: Müller <m@example.com>\nTo: "a" <, b@, :;\nCc: a@[\n\nGrüße aus Köln'
    )


def test_a_forwarded_mail_in_base64_is_decoded(text):
    inner = base64.encodebytes(message(body="Code 4471").as_bytes())
    outer = b"From: a@example.com\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert text("a.eml", outer + inner).endswith("Code 4471")


def test_an_encrypted_mail_is_refused(read):
    with pytest.raises(PasswordProtected, match="encrypted"):
        read("a.eml", "From: a@example.com\nContent-Type: application/pkcs7-mime\n\nMIAGCSqG")


def outlook_texts(texts):
    return {f"__substg1.0_{number}001F": value.encode("utf-16-le") for number, value in texts.items()}


def test_an_outlook_message_is_read_with_its_attachments_and_forwarded_mail(read):
    sent = (datetime.datetime(2025, 3, 14) - datetime.datetime(1601, 1, 1)).days * 864 * 10**9
    forwarded = {"__substg1.0_3701000D": outlook_texts({"0037": "Earlier", "1000": "Code 4471"})}
    content = {
        "__properties_version1.0": bytes(32) + struct.pack("<IIQ", 0x00390040, 0, sent),
        **outlook_texts(
            {"0037": "Prüfung", "0C1A": "Sales", "0C1F": "/O=EXCHANGE", "1000": "See the files."}
        ),
        "__attach_version1.0_#00000000": {
            "__substg1.0_37010102": b"Rent 900",
            **outlook_texts({"3707": "a.txt"}),
        },
        "__attach_version1.0_#00000001": forwarded | outlook_texts({"3001": "Earlier"}),
    }
    reading = read("a.msg", compound_file(content))
    members = {block.text: block.place.member for block in reading.blocks}
    assert [members[text] for text in ("See the files.", "Rent 900", "Code 4471")] == ["", "a.txt", "Earlier"]
    assert reading.properties == Properties("Prüfung", "Sales", datetime.date(2025, 3, 14))


def test_an_outlook_message_is_read_in_its_stated_code_page_and_from_rich_text(text):
    content = {
        "__properties_version1.0": bytes(32) + struct.pack("<IIQ", 0x3FFD0003, 0, 1251),
        "__substg1.0_0037001E": "Да".encode("cp1251"),
        "__substg1.0_10090102": compressed_rtf.compress(rb"{\rtf1\ansi Pay {\strike 30}45.\par}"),
    }
    assert text("a.msg", compound_file(content)) == "# Да\n\nPay [struck out: 30] 45."


def test_a_mail_that_was_saved_as_utf_16_is_read(text):
    source = "From: a@example.com\r\nContent-Type: text/plain; charset=iso-8859-1\r\n\r\nGrüße aus Köln"
    assert text("a.eml", source.encode("utf-16")) == "From: a@example.com\n\nGrüße aus Köln"


@pytest.mark.parametrize(
    ("kind", "history", "date"),
    [
        (
            "plain",
            "On 2 Mar 2026, Ana\n<a@example.com> wrote:\n> It comes\n> in May. Be there.",
            "2 Mar 2026",
        ),
        (
            "plain",
            "-----\nVon: Ana\nGesendet: Montag, 2. März 2026\nBetreff: Oak\n\nIt comes in May. Be there.",
            "2. März 2026",
        ),
        (
            "html",
            "<div>On Mar 2, 2026, Ana wrote:</div><blockquote>It comes in May. Be there.</blockquote>",
            "Mar 2, 2026",
        ),
        (
            "html",
            '<blockquote type="cite"><p>Le 02/03/2026, Ana a écrit :<p>It comes in May. Be there.',
            "02/03/2026",
        ),
    ],
)
def test_quoted_history_is_marked_as_earlier_with_its_own_date(text, kind, history, date):
    head = f"From: b@example.com\nContent-Type: text/{kind}; charset=utf-8\n\n"
    shown = text("a.eml", f"{head}It is June now.\n\n{history}")
    assert "\n\nIt is June now.\n\n" in shown
    assert shown.endswith(f"[earlier message, {date}: It comes in May.] [earlier message, {date}: Be there.]")


def test_a_reply_between_quotes_and_a_journey_are_not_history(text):
    shown = text(
        "a.eml", "From: b@example.com\n\n> Where to?\n\nFrom: Leeds\nTo: York\nDate: 2 Mar 2026\n\n> 5 people"
    )
    assert shown.endswith(
        "[earlier message: Where to?]\n\nFrom: Leeds\nTo: York\nDate: 2 Mar 2026\n\n> 5 people"
    )
