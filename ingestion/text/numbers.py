"""Reads numbers, however they are spelled: 1,577.50, 1.577,50, 1 577, (30), $2.5m, 12 %, twenty-one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

DECIMAL_COMMA_LANGUAGES = frozenset(
    "bg cs da de el es fi fr hr hu id it nl no pl pt ro ru sk sl sv tr uk vi".split()  # noqa: SIM905
)
_CURRENCIES = {
    "$": "$ us$ usd dollar dollars",
    "€": "€ eur euro euros",
    "£": "£ gbp",
    "¥": "¥ jpy cny rmb yen yuan 円 元",
    "₹": "₹ inr rs rupees",
    "CAD": "c$ cad",
    "AUD": "a$ aud",
    "BRL": "r$ brl",
    "PLN": "zł pln",
    **{code: code.lower() for code in ("CHF", "SEK", "NOK", "DKK", "CZK", "NZD", "MXN", "ZAR", "SGD", "HKD")},
    "kr": "kr",
}
_SCALES = {
    3: "thousand thousands tausend тыс 千",
    4: "万",
    5: "lakh lakhs",
    6: "million millions mn mio millionen millones milioni milhões млн",
    7: "crore crores",
    8: "亿 億",
    9: "billion billions bn mrd milliarden milliards miliardi млрд",
    12: "trillion trillions",
}
_SHORT_SCALES = {"k": 3, "m": 6, "mm": 6, "b": 9}  # Only beside a currency: otherwise "5 m" is a length.
_CURRENCY_NAMES = {spelling: name for name, text in _CURRENCIES.items() for spelling in text.split()}
_POWERS = {spelling: power for power, text in _SCALES.items() for spelling in text.split()}


def _any_of(spellings: Iterable[str]) -> str:
    return f"(?i:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})(?![a-zA-Z])"


CURRENCY, SCALE = _any_of(_CURRENCY_NAMES), _any_of(_POWERS)
_DIGITS = r"\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,'’٫٬]\d+)*|\.\d+"
_MINUS = r"[-−–]"
_NUMBER = (
    rf"(?P<open>\( ?)?(?P<minus>{_MINUS})?\+?(?:(?P<currency>{CURRENCY})\.? ?)?(?P<inner>\( ?|{_MINUS} ?)?"
    rf"(?P<digits>{_DIGITS})(?P<power>[eE][-+]\d\d?)?(?:st\b|nd\b|rd\b|th\b|[.,]-)?(?P<close> ?\))?"
    rf"(?: ?(?P<scale>{SCALE}|(?(currency)(?i:mm|[kmb])\b|[kK]\b)))?"
    rf"(?: ?(?P<unit>[%％]|(?i:per ?cent)\b|{CURRENCY}))?(?P<late_close>\))?"
)
_IN_TEXT = re.compile(rf"(?<![\w.]){_NUMBER}")
# After the number may come a minus, as ledgers print it, a unit of measure, or the mark of a footnote.
_WHOLE = re.compile(
    rf"{_NUMBER}(?:(?P<late_minus>-)| ?(?P<measure>[^\W\d_]{{1,12}}(?:/[a-z]+)?|°[CF]?)\.?)?"
    r"(?: ?(?:[*†‡⁰¹²³⁴-⁹]+|\[\w{1,2}\]|\([a-z1-9]\)))?"
)
_WELL_GROUPED = re.compile(r"\d*[.,٫]?\d+|\d{1,3}(?:([ .,'’٬])\d\d\d?)*(?<=\d{3})(?:(?!\1)[.,٫]\d+)?")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_WORD_VALUES = dict(zip([*_SMALL, *_TENS], [*range(20), *range(20, 100, 10)], strict=True))
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"
_UNDER_1000 = rf"{_UNDER_100}(?: hundred\b(?: (?:and )?{_UNDER_100})?)?"
_IN_WORDS = re.compile(
    rf"\b(?P<words>{_UNDER_1000}(?: thousand\b(?: (?:and )?{_UNDER_1000})?)?)(?: (?P<scale>{SCALE}))?", re.I
)


class Number(NamedTuple):
    start: int
    end: int
    value: Decimal  # With its sign and its scale. 12% is 12.
    unit: str = ""  # "%", a currency under one name, or in a cell any unit of measure.


def read_number(text: str, decimal_comma: bool = False) -> Number | None:
    """The number that is the whole of a text, such as a cell. Brackets make it negative."""
    match = _WHOLE.fullmatch(text)
    if not match or not _WELL_GROUPED.fullmatch(match["digits"]):
        return None
    is_bracketed = (match["open"] or "(" in (match["inner"] or "")) and (
        match["close"] or match["late_close"]
    )
    number = _number(match, decimal_comma, is_negative=bool(is_bracketed or match["late_minus"]))
    return number._replace(unit=number.unit or (match["measure"] or "").lower())


def numbers_in(text: str, decimal_comma: bool = False) -> list[Number]:
    """Those in digits and in English words, in order. Brackets in prose are an aside, and no sign."""
    in_digits = (_number(match, decimal_comma) for match in _IN_TEXT.finditer(text))
    return sorted([*in_digits, *_in_words(text)])


def amount_of(digits: str, decimal_comma: bool) -> Decimal:
    """Only one mark before three digits is ambiguous: 1,577 is what `decimal_comma` says it is."""
    digits = re.sub(r"[ '’٬]", "", digits).replace("٫", ".")
    mark = _decimal_mark(digits) or ("," if decimal_comma else ".")
    whole, _, fraction = digits.rpartition(mark) if mark in digits else (digits, "", "")
    return Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction}")


def has_decimal_commas(texts: Iterable[str]) -> bool | None:
    """What most of the numbers that leave no doubt say, as 12,5 and 1.250.000 do. None if there are none."""
    numbers = (match["digits"] for text in texts if (match := _WHOLE.fullmatch(text)))
    marks = [_decimal_mark(digits) for digits in numbers if _WELL_GROUPED.fullmatch(digits)]
    return marks.count(",") > marks.count(".") if any(marks) else None


def currency_named(text: str) -> str:
    """Such as "€" for "EUR". Empty if the text is no currency."""
    return _CURRENCY_NAMES.get(text.lower(), "")


def _decimal_mark(digits: str) -> str:
    marks = re.findall("[.,]", digits)
    if not marks or _AMBIGUOUS.fullmatch(digits):
        return ""
    return marks[-1] if marks.count(marks[-1]) == 1 else ".,".replace(marks[-1], "")


def _number(match: re.Match[str], decimal_comma: bool, is_negative: bool = False) -> Number:
    scale = (match["scale"] or "").lower()
    power = _POWERS.get(scale) or _SHORT_SCALES.get(scale, 0)
    value = amount_of(match["digits"], decimal_comma).scaleb(power + int((match["power"] or "e0")[1:]))
    if is_negative or match["minus"] or "(" not in (match["inner"] or "("):
        value = -value
    unit = unicodedata.normalize("NFKC", match["currency"] or match["unit"] or "")
    return Number(*match.span(), value, unit and (currency_named(unit) or "%"))


def _in_words(text: str) -> Iterator[Number]:
    for match in _IN_WORDS.finditer(text):
        value = 0
        for word in re.split("[ -]", match["words"].lower()):
            if word == "hundred":
                value += value % 1000 * 99
            else:
                value = value * 1000 if word == "thousand" else value + _WORD_VALUES.get(word, 0)
        yield Number(*match.span(), Decimal(value).scaleb(_POWERS.get((match["scale"] or "").lower(), 0)))
