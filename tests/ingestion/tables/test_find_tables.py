import datetime

import numpy as np
import pytest

from ingestion.tables.finding import tables_in
from ingestion.tables.table import Table
from ingestion.text.blocks import Kind, Word, table_block, text_block


def tables(*blocks, language="en"):
    return [Table.unpacked(table.packed()) for table in tables_in(blocks, [0], language)]


def table(*lines, language="en"):
    return tables(table_block([line.split(";") for line in lines]), language=language)[0]


def column(*cells, language="en"):
    return table(
        "Name;Value", *(f"n{row};{cell}" for row, cell in enumerate(cells)), language=language
    ).columns[1]


@pytest.mark.parametrize(
    "cells",
    [
        ("1250.5", "-30", "2000000"),
        ("$1,250.50", "$(30.00)", "$2m"),
        ("1.250,50 €", "−30 €", "2.000.000 €"),
        ("1 250,5", "30-", "2 000 000"),
        ("CHF 1'250.50", "CHF -30", "CHF 2 million"),
        ("1,250.5*", "(30)¹", "20,00,000"),
        ("1250.5 kg", "-30 kg", "2E+06 kg"),
    ],
)
def test_numbers_are_the_same_in_any_spelling(cells):
    assert column(*cells).numbers.tolist() == [1250.5, -30, 2_000_000]


def test_the_language_settles_only_what_the_table_leaves_open():
    assert column("1.250", "7", language="de").numbers[0] == 1250
    assert column("1.250", "7.5", language="de").numbers[0] == column("1.250", "7").numbers[0] == 1.25


@pytest.mark.parametrize(
    "cells",
    [
        ("2026-03-04", "2026-12-25T09:30:00Z"),
        ("04/03/2026", "25/12/2026"),
        ("3/4/26", "12/25/26"),
        ("4.3.2026", "25. Dezember 2026"),
        ("Wed, March 4th, 2026", "25-Dec-26"),
        ("20260304", "2026年12月25日"),
    ],
)
def test_dates_are_the_same_in_any_spelling(cells):
    assert column(*cells).numbers.astype("M8[D]").tolist() == [
        datetime.date(2026, 3, 4),
        datetime.date(2026, 12, 25),
    ]


def test_what_is_no_sure_number_or_date_is_not_read_as_one():
    assert column("04/03/2026", "05/06/2026").unclear_dates
    assert column("007", "012").type == "text"
    amounts = column("5", "tbc", "", "–", "7")
    assert [amounts.texts[code] for code in amounts.unread] == ["tbc"] and np.nansum(amounts.numbers) == 12


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        (["North;100", "South;120", "West;80", "All regions;300"], ["All regions"]),
        (["World;6214", "Asia;4101", "Africa;1370", "Europe;743"], ["World"]),
        (
            ["a;11", "b;22", "Total North;33", "c;5", "d;7", "Total South;12", "Firm;45"],
            ["Total North", "Total South", "Firm"],
        ),
        (["a;1207", "b;2210", "Coast;3417", "c;14"], ["Coast"]),
        (["a;10", "b;20", "Total;35"], ["Total"]),
        (["a;100", "Total Logistics;5000", "b;100"], []),
        (["a;100", "b;200", "c;300", "d;50"], []),
        (["a;1", "b;2", "c;3"], []),
    ],
)
def test_totals_are_found_by_their_arithmetic(rows, totals):
    found = table("Name;Amount", *rows)
    assert [found.label.text(row) for row in np.flatnonzero(found.is_total)] == totals


def test_units_headings_and_repeated_headers_are_no_rows():
    found = table(
        "Item;Cost;Share", ";$;%", "Office:;;", "Desk;70;7", "Item;Cost;Share", "Yard:;;", "Van;31;9"
    )
    assert [each.name for each in found.columns] == ["Item", "Cost ($)", "Share (%)", "Section"]
    assert [(found.section(row), found.cells(row)[0]) for row in found.data_rows] == [
        ("Office", "Desk"),
        ("Yard", "Van"),
    ]


def test_a_table_goes_on_across_pages_and_another_does_not():
    def on_page(page, *lines):
        return table_block([[[Word(cell, page, (0, 0, 1, 1))] for cell in line.split(";")] for line in lines])

    def caption(text):
        return text_block(Kind.PARAGRAPH, text)

    found = tables(
        *(caption("Stock"), on_page(1, "Part;Count", "Bolt;4"), on_page(2, "Nut;7", "Pin;2")),
        *(caption("Stock (continued)"), on_page(3, "Part;Count", "Cog;1")),
        *(caption("Returns"), on_page(4, "Part;Count", "Bolt;9")),
    )
    assert [each.label.texts for each in found] == [["Bolt", "Nut", "Pin", "Cog"], ["Bolt"]]
