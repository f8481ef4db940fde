"""Bytes to text."""

from contextlib import suppress

import chardet

# The code pages of Windows that Python does not know as "cp" and their number.
_CODE_PAGES = {
    **{28590 + part: f"iso8859-{part}" for part in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext"),
    **{
        1200: "utf-16-le",
        20866: "koi8_r",
        21866: "koi8_u",
        51932: "euc_jp",
        51949: "euc_kr",
        54936: "gb18030",
    },
}


def decode(data: bytes, stated: str = "") -> str:
    """`stated` is the encoding that the file names, which holds if the bytes fit it."""
    with suppress(LookupError, UnicodeError):
        return data.decode(stated)
    found = chardet.detect(
        data, max_bytes=len(data) or 1, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def code_page(number: int) -> str:
    return _CODE_PAGES.get(number, f"cp{number}")
