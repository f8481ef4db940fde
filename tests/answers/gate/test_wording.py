import pytest

from answers.gate.verdicts import Passed, Reason, Refused
from tests.answers.passages import verdict


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("The lease was signed by Johnson.", "The lease was signed by Johnston."),
        ("The lease was signed by Johnson.", "Weber signed the lease."),
        ("The pump is made in Austria.", "The pump is made in Australia."),
        ("The X200 pump is quiet.", "The X2000 pump is quiet."),
        ("The X200 pump is quiet.", "The x20 pump is quiet."),
        ("Ticket AB-1234 is closed.", "Ticket AB-1243 is closed."),
        ("Oven A is made of steel.", "Oven B is made of steel."),
        ("Clause 4.2.1 covers notice.", "Clause 4.2.2 covers notice."),
        ("Write to help@example.org for access.", "Write to help@example.net for access."),
        ("The audit is held in March.", "The audit is held in May."),
    ],
)
def test_a_name_or_identifier_that_the_evidence_lacks_is_refused(source, claim):
    assert verdict(claim, source, question=claim).reason == Reason.NAME


def test_a_name_may_come_from_the_title_or_the_file_name():
    claim, source = "Acme's X200 has a steel door.", "It has a steel door."
    assert isinstance(verdict(claim, source, title="Acme", name="x-200_manual.pdf"), Passed)


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("The tray is not dishwasher safe.", "The tray is dishwasher safe."),
        ("The tray is dishwasher safe.", "The tray isn't dishwasher safe."),
        ("Smoking is prohibited in the office.", "Smoking is allowed in the office."),
        ("The valve is unsafe when hot.", "The valve is safe when hot."),
        ("No pets, bikes or guests are allowed.", "Bikes are allowed."),
        ("Cats are allowed, but dogs are not allowed.", "Dogs are allowed."),
        ("Cats are allowed, but dogs are not allowed.", "Cats are not allowed."),
        ("The load must not exceed 250 kg.", "The load must exceed 250 kg."),
        ("The load is at most 250 kg.", "The load is at least 250 kg."),
        ("Sales fell by 5% that year.", "Sales rose by 5% that year."),
        ("Open the lid after the motor stops.", "Open the lid before the motor stops."),
        ("Staff may leave without notice.", "Staff may leave with notice."),
    ],
)
def test_a_claim_that_turns_its_source_around_is_refused(source, claim):
    assert verdict(claim, source).reason == Reason.NEGATION


def test_a_quote_cannot_cut_off_a_negation():
    words = "put the tray in the dishwasher"
    assert verdict(words, f"Never {words}.", quote=words).reason == Reason.NEGATION


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("The tray is not dishwasher safe.", "No, the tray isn't dishwasher safe."),
        ("Smoking is prohibited in the office.", "Smoking is not allowed in the office."),
        ("The valve is unsafe when hot.", "The valve is not safe when hot."),
        ("Cats are allowed, but dogs are not allowed.", "Cats are allowed."),
        ("The warranty lasts 2 years and does not cover misuse.", "The warranty lasts 2 years."),
        ("The load must not exceed 250 kg.", "The maximum load is 250 kg."),
    ],
)
def test_a_negation_may_be_reworded(source, claim):
    assert isinstance(verdict(claim, source), Passed)


def in_spanish(claim, related=True, question="¿Cuánto dura la garantía del horno?"):
    source = "The X200 oven has a warranty of two years, which covers up to 1,500 hours."
    return verdict(claim, source, question=question, bilingual=lambda claim, quote: related)


@pytest.mark.parametrize(
    "claim",
    [
        "El horno X200 tiene una garantía de dos años.",
        "La garantía del horno cubre hasta 1.500 horas.",
        "La garantía del horno cubre hasta 1,500 horas.",
    ],
)
def test_a_claim_may_be_in_the_askers_language(claim):
    assert in_spanish(claim).translated


@pytest.mark.parametrize(
    "claim",
    [
        "El horno X200 tiene una garantía de tres años.",
        "El horno X200 tiene una garantía de dos meses.",
        "El horno X300 tiene una garantía de dos años.",
        "El horno de Globex tiene una garantía de dos años.",
        "El horno X200 no tiene una garantía de dos años.",
    ],
)
def test_a_translation_keeps_its_numbers_names_and_negations(claim):
    assert isinstance(in_spanish(claim), Refused)


def test_a_translation_must_be_related_to_its_quote():
    assert in_spanish("El horno se limpia con agua y jabón.", related=False).reason == Reason.UNRELATED


def test_another_language_than_the_askers_is_no_way_around_the_checks():
    assert isinstance(
        in_spanish("El horno se limpia con agua y jabón.", question="How is the oven cleaned?"), Refused
    )
