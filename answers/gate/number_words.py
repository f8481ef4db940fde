"""Numbers that are written as words: in English up to the thousands, and small ones in five more languages."""

import re
from collections.abc import Iterator

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_ONES = "|".join(_SMALL.split()[1:10])
_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_ONES}))?|{_SMALL.replace(' ', '|')})\b"
_UNDER_1000 = rf"{_UNDER_100}(?: hundred\b(?: (?:and )?{_UNDER_100})?)?"
_PHRASE = re.compile(rf"\b{_UNDER_1000}(?: thousand\b(?: (?:and )?{_UNDER_1000})?)?", re.IGNORECASE)
_FROM_TWO = {
    "de": "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "es": "dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "fr": "deux trois quatre cinq six sept huit neuf dix onze douze",
    "it": "due tre quattro cinque sei sette otto nove dieci undici dodici",
    "pt": "dois três quatro cinco seis sete oito nove dez onze doze",
}


def number_words_in(text: str, language: str) -> Iterator[tuple[int, int, int]]:
    """Each one's start, end and value."""
    if words := _FROM_TWO.get(language, "").split():
        for match in re.finditer(rf"\b(?:{'|'.join(words)})\b", text, re.IGNORECASE):
            if match[0].lower() in words:
                yield *match.span(), words.index(match[0].lower()) + 2
    elif language == "en":
        for match in _PHRASE.finditer(text):
            yield *match.span(), _value(match[0].lower())


def _value(phrase: str) -> int:
    value = 0
    for word in re.split("[ -]", phrase):
        if word == "hundred":
            value += value % 1000 * 99
        else:
            value = value * 1000 if word == "thousand" else value + _ENGLISH.get(word, 0)
    return value
