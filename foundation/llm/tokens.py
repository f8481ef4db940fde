"""Token counts without the model's tokenizer, which the API does not offer."""

import math
import re

_WORD = re.compile(r"[A-Z]{2}(?![a-z])|[A-Za-z][a-z]*")
_SINGLE = re.compile(r"[!-@\[-`{-~\n\t]|  +")  # Several tokenizers give each digit a token.
_WORD_LETTERS = 4  # After the first.
_TOKENS_PER_EXTRA_BYTE = 0.85


def estimate_tokens(text: str) -> int:
    """Errs high, because some servers silently drop the start of a prompt that is too long."""
    words = sum(math.ceil((len(word) - 1) / _WORD_LETTERS) or 1 for word in _WORD.findall(text))
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return words + len(_SINGLE.findall(text)) + math.ceil(extra_bytes * _TOKENS_PER_EXTRA_BYTE)
