"""Whether a figure in a claim is the same as a figure in its source."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from answers.gate.evidence import Fact
from answers.gate.figures import Figure
from answers.gate.negation import FALLING
from answers.gate.units import CURRENCIES, scale_of, units_in
from answers.gate.words import content_terms, is_function_word

# Words that carry a minus sign for their number. In "income (loss)", the brackets say that it may be either.
_BELOW_ZERO = re.compile(
    rf"(?<!\()\b(?:{FALLING}|loss\w*|lost|less|deficit|spent|paid|used|outflows?)\b", re.I
)
_ROUGHLY = re.compile(
    r"(?:\b(?:about|around|roughly|approximately|nearly|almost)\s|[~≈]\s?)\Z", re.IGNORECASE
)
_BEFORE_A_VALUE = re.compile(r"(?:\b(?:is|are|was|were|has|have|had|be|costs?)|[:=]) \(?\Z")
_LONGEST_SYMBOL = 3


@dataclass(frozen=True)
class Wording:
    """A claim's text."""

    text: str
    language: str
    translated: bool = False

    @property
    def says_below_zero(self) -> bool:
        return bool(_BELOW_ZERO.search(self.text))


def rounds_to(value: Decimal, figure: Figure) -> bool:
    """Whether the value is this figure, to as many places as the figure has."""
    step = Decimal(1).scaleb(int(figure.amount.as_tuple().exponent))
    return (abs(value).scaleb(-figure.scale) / step).to_integral_value(ROUND_HALF_UP) * step == figure.amount


def matches(figure: Figure, claim: Wording, fact: Fact) -> bool:
    return (
        _same_size(figure, claim, fact)
        and _same_sign(figure, claim, fact)
        and _same_unit(figure, claim, fact)
    )


def matches_label(figure: Figure, claim: Wording, label: Figure) -> bool:
    """The 12 of "Bolt 12" may name the bolt. It cannot be what the bolt's price "is"."""
    if (figure.magnitude, figure.negative, figure.unit) != (label.magnitude, label.negative, label.unit):
        return False
    as_a_value = _BEFORE_A_VALUE.search(claim.text, max(figure.start - 12, 0), figure.start)
    return figure.is_year or not as_a_value or (bool(label.next_word) and label.next_word == figure.next_word)


def _same_size(figure: Figure, claim: Wording, fact: Fact) -> bool:
    source = fact.figure
    sizes = {source.magnitude, source.amount.scaleb(source.scale or fact.table_scale)}
    if fact.excerpt.cell and fact.table_scale and figure.unit and scale_of(claim.text) != fact.table_scale:
        sizes = {max(sizes)}  # $1,577 is not what a table in millions says.
    roughly = _ROUGHLY.search(claim.text, max(figure.start - 15, 0), figure.start)
    if roughly and len(figure.amount.as_tuple().digits) > 1:
        return any(rounds_to(size, figure) for size in sizes)
    return figure.magnitude in sizes


def _same_sign(figure: Figure, claim: Wording, fact: Fact) -> bool:
    source, negative = fact.figure, figure.negative or figure.bracketed
    if negative == source.negative or (source.bracketed and not source.negative):
        return True
    if source.negative:
        return claim.says_below_zero
    return figure.negative and bool(_BELOW_ZERO.search(fact.sentence)) and not claim.says_below_zero


def _same_unit(figure: Figure, claim: Wording, fact: Fact) -> bool:
    source = fact.figure
    if figure.unit and source.unit:
        return figure.unit == source.unit
    if figure.unit:
        return figure.unit in fact.table_units or (claim.translated and figure.unit not in ("%", *CURRENCIES))
    if claim.translated:
        return source.unit != "%"
    if source.unit in CURRENCIES:
        return not _is_new_noun(figure.next_word, claim.language, fact.sentence) or bool(figure.scale)
    if source.unit:
        return source.unit in units_in(claim.text)
    return not _swaps_unlisted_unit(figure, claim, fact)


def _swaps_unlisted_unit(figure: Figure, claim: Wording, fact: Fact) -> bool:
    """Such as Nm for kN. Longer English words may be synonyms, as "staff" is for "employees"."""
    ours, theirs = figure.next_word, fact.figure.next_word
    if not _is_new_noun(ours, claim.language, fact.sentence):
        return False
    if fact.excerpt.cell and not theirs:
        return len(ours) <= _LONGEST_SYMBOL
    is_symbol = claim.language != "en" or min(len(ours), len(theirs)) <= _LONGEST_SYMBOL
    return is_symbol and _is_new_noun(theirs, claim.language, claim.text)


def _is_new_noun(word: str, language: str, other_text: str) -> bool:
    if not word or (language == "en" and is_function_word(word)):
        return False
    if not (word[0].islower() or word[0].isupper()):  # With no spaces, the unit is the next character.
        return word[0] not in other_text
    known = content_terms(word, language) & content_terms(other_text, language)
    return not (known or re.search(rf"(?<![^\W\d]){re.escape(word)}\b", other_text))
