"""Formatting that changes what text says. Every reader reports it as runs, and gets back what the eye sees."""

import re
from collections.abc import Iterable
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from ingestion.readers.common.symbol_fonts import PRIVATE, STAND_IN, signs_in, symbol_font
from ingestion.text.caveats import STRUCK_OUT, marked

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789+-−–", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")
_RAISED_LETTERS = dict(zip("abcdefghijklmnoprstuvwxyz", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True))
_ENDS_OPEN, _STARTS_CLOSED = re.compile(r"[\s(“‘]|\Z"), re.compile(r"[\s.,;:!?)”’]|\Z")


class Shift(IntEnum):
    LOWERED = -1
    NONE = 0
    RAISED = 1

    @classmethod
    def of(cls, height: float) -> "Shift":
        return cls((height > 0) - (height < 0))


class Formatting(NamedTuple):
    hidden: bool = False
    struck: bool = False
    shift: Shift = Shift.NONE
    font: str = ""  # Only a symbol font is named.

    def in_font(self, name: str) -> "Formatting":
        font = symbol_font(name)
        return self._replace(font="" if font == STAND_IN else font)  # Text that names it is Unicode.


PLAIN = Formatting()
# As Word and Excel name them.
SHIFTS = {"superscript": Shift.RAISED, "subscript": Shift.LOWERED}


class Run(NamedTuple):
    text: str
    formatting: Formatting = PLAIN


def as_seen(runs: Iterable[Run]) -> str:
    """The text of a paragraph or a cell."""
    shown = [run for run in runs if run.text and not run.formatting.hidden]
    if all(run.formatting.shift or run.text.isspace() for run in shown):  # With nothing to stand above.
        shown = [Run(text, formatting._replace(shift=Shift.NONE)) for text, formatting in shown]
    pieces: list[str] = []
    for struck, stretch in groupby(shown, lambda run: run.formatting.struck):
        alike = groupby(stretch, lambda run: run.formatting)
        text = "".join(characters("".join(run.text for run in same), each) for each, same in alike)
        text = marked(text, STRUCK_OUT) if struck else text
        if pieces and not (_ENDS_OPEN.match(pieces[-1][-1:]) or _STARTS_CLOSED.match(text)):
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)


def characters(text: str, formatting: Formatting) -> str:
    """Keeps 10³, or a price with a footnote mark, from turning into another number."""
    if formatting.font:
        text = signs_in(text, formatting.font)
    elif not text.isascii():  # Pasted without its font, which programs then find for themselves.
        text = PRIVATE.sub(lambda sign: signs_in(sign[0], STAND_IN), text)
    if formatting.shift is Shift.RAISED:
        return _RAISED_LETTERS.get(text) or text.translate(_RAISED)
    return text.translate(_LOWERED) if formatting.shift else text
