"""Counts tokens about as embedders do, so that chunks are the same whichever one is in use."""

import re

TOKEN = re.compile(
    r"[A-Za-z]{1,9}|\d{1,4}|[\u00c0-\u0dff]{1,8}"
    r"|[\u0e00-\u10ff\u1780-\u17ff]{1,4}"  # Thai, Lao, Tibetan, Myanmar, Georgian and Khmer.
    r"|[\u1200-\u137f\u3040-\u9fff\uac00-\ud7af]{1,2}"  # Ethiopic, Japanese, Chinese and Korean.
    r"|[^\s|]"
)


def count_tokens(text: str) -> int:
    return len(TOKEN.findall(text))
