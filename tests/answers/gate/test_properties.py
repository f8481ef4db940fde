"""Good claims, reworded and corrupted at random."""

import random
import uuid
from dataclasses import dataclass, replace

import pytest

from answers.claims import Claim, Quote
from answers.gate.checking import Gate
from answers.gate.verdicts import Passed
from tests.answers.passages import passages_of

NAMES = ["Norvik", "Altamira", "Quillon", "Brandt", "Oyelaran", "Tessaly"]
SUBJECTS = ["storage fee", "closing balance", "repair budget", "annual offset", "service charge"]
UNITS = [
    ("${}", "{} dollars", "USD {}"),
    ("€{}", "{} euros", "EUR {}"),
    ("{}%", "{} percent", "{} per cent"),
    ("{} kg", "{}kg", "{} kilograms"),
    ("{} days",),
    ("${} million", "${}m", "{} million dollars"),
]
SOURCES = [
    "In {year}, the {subject} of {name} for unit {code} was {amount}.",
    "{name} reported that the {subject} for {code} stood at {amount} in {year}, as the board had expected.",
    "For {code}, {name} set the {year} {subject} at {amount}, and the contract runs for 18 months.",
]
REWORDINGS = [
    "{name}'s {subject} for {code} was {amount} in {year}.",
    "The {subject} of {code} at {name} came to {amount}.",
    "According to the document, {name} had a {subject} of {amount} for {code} in {year}.",
    "In {year} the {subject} for {name}'s {code} amounted to {amount}.",
    "{name} gives {amount} as the {subject} of {code}.",
    "For {name}, the figure for the {code} {subject} is {amount}.",
]
CASES = 150


@dataclass(frozen=True)
class Fact:
    name: str
    subject: str
    code: str
    year: int
    number: float
    unit: tuple

    def written(self, template, rng):
        digits = rng.choice(["{:,}", "{}"]).format(abs(self.number))
        amount = rng.choice(["-", "−"]) * (self.number < 0) + rng.choice(self.unit).format(digits)
        return template.format(amount=amount, **vars(self))


def any_fact(rng):
    number = rng.choice([rng.randint(20, 1800), rng.randint(2200, 99_999), rng.randint(101, 9999) / 100])
    code = f"{rng.choice(['X', 'RT-', 'Zb'])}{rng.randint(100, 999)}"
    signed = number * rng.choice([1, 1, -1])
    return Fact(
        rng.choice(NAMES), rng.choice(SUBJECTS), code, rng.randint(1990, 2030), signed, rng.choice(UNITS)
    )


def evidence_for(fact, rng):
    """A passage and its quote, in prose or in a table."""
    if rng.random() < 0.6:
        quote = fact.written(rng.choice(SOURCES), rng)
        return passages_of(f"Figures are reviewed yearly. {quote} Appeals go to the office.")[0], quote
    row = [f"{fact.code} {fact.subject}", fact.written("{amount}", rng), "7"]
    table = [["Item", str(fact.year), "Rank"], row, ["Postage", "3", "8"]]
    return passages_of(table, title=fact.name)[0], rng.choice([f"| {' | '.join(row)} |", row[1]])


def passes(passage, text, quote, chunk_id=None, calculation=""):
    claim = Claim(text, (Quote(chunk_id or passage.chunk_id, quote),), calculation=calculation)
    return isinstance(Gate([passage]).check(claim), Passed)


def with_another_digit(text, rng):
    at = rng.choice([index for index, character in enumerate(text) if character.isdigit()])
    return text[:at] + rng.choice([digit for digit in "123456789" if digit != text[at]]) + text[at + 1 :]


def other_than(value, choices, rng):
    return rng.choice([choice for choice in choices if choice != value])


CORRUPTIONS = {
    "digit": lambda fact, rng: replace(
        fact, number=type(fact.number)(with_another_digit(str(fact.number), rng))
    ),
    "sign": lambda fact, rng: replace(fact, number=-fact.number),
    "unit": lambda fact, rng: replace(fact, unit=other_than(fact.unit, UNITS, rng)),
    "name": lambda fact, rng: replace(fact, name=other_than(fact.name, NAMES, rng)),
    "identifier": lambda fact, rng: replace(fact, code=with_another_digit(fact.code, rng)),
}


def test_at_least_98_in_100_faithful_rewordings_pass():
    rng, refused = random.Random(1), []
    for _ in range(4 * CASES):
        fact = any_fact(rng)
        passage, quote = evidence_for(fact, rng)
        if not passes(passage, text := fact.written(rng.choice(REWORDINGS), rng), quote):
            refused.append((text, quote))
    assert len(refused) <= 0.02 * 4 * CASES, refused


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_no_claim_with_something_that_its_evidence_lacks_passes(corruption):
    rng = random.Random(corruption)
    for _ in range(CASES):
        fact = any_fact(rng)
        passage, quote = evidence_for(fact, rng)
        text = CORRUPTIONS[corruption](fact, rng).written(rng.choice(REWORDINGS), rng)
        assert not passes(passage, text, quote), (text, quote)


def test_no_claim_with_another_id_or_an_altered_quote_passes():
    rng = random.Random(2)
    for _ in range(CASES):
        fact = any_fact(rng)
        passage, quote = evidence_for(fact, rng)
        text = fact.written(rng.choice(REWORDINGS), rng)
        assert not passes(passage, text, quote, chunk_id=uuid.UUID(int=rng.getrandbits(128)))
        assert not passes(passage, text, with_another_digit(quote, rng))


def test_a_calculation_passes_with_quoted_operands_and_with_no_others():
    rng = random.Random(3)
    for _ in range(CASES):
        first, second = rng.randint(5000, 9999), rng.randint(100, 999)
        quote = f"The rent is ${first:,} and the deposit is ${second}."
        [passage], sign = passages_of(quote), rng.choice([1, -1])
        for operand in (second, int(with_another_digit(str(second), rng))):
            text = f"The rent and the deposit come to ${first + sign * operand:,}."
            calculation = f"{first} {'+' if sign > 0 else '-'} {operand}"
            assert passes(passage, text, quote, calculation=calculation) == (operand == second), calculation


def test_no_text_makes_the_gate_raise():
    rng = random.Random(4)
    pieces = [
        *"()-−$%.,/:|'٫ \n",
        "1",
        "23",
        "000",
        "2024",
        "٣",
        "²",
        "½",
        "May",
        "FY",
        "m",
        "İ",
        "ſix",
        "two",
        "的",
    ]
    for _ in range(4 * CASES):
        source, text, calculation = ("".join(rng.choices(pieces, k=rng.randint(1, 25))) for _ in range(3))
        [passage] = passages_of(
            f"It is {source}", [["a", source], ["b", source]], language=rng.choice(["en", "de"])
        )
        assert not passes(passage, f"{text} It is by Nobody9.", passage.text, calculation=calculation)
