"""Where personal data stands in a text."""

from typing import NamedTuple


class Finding(NamedTuple):
    start: int
    end: int
    kind: str  # name, email, phone, card, bank or id
