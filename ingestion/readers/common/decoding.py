"""Bytes to text."""

import chardet


def decode(data: bytes) -> str:
    found = chardet.detect(
        data, max_bytes=len(data) or 1, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return data.decode(found["encoding"] or "utf-8", errors="replace")
