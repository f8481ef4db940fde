"""Counts tokens about as embedders do, so that chunks are the same whichever one is in use."""

import re

TOKEN = re.compile(r"[A-Za-z]{1,9}|\d{1,4}|[\u00c0-\u0dff]{1,8}|[\u3040-\u9fff]{1,2}|[^\s|]")


def count_tokens(text: str) -> int:
    return len(TOKEN.findall(text))
