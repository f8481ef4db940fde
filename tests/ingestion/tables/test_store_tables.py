import datetime
import io

import numpy as np
import pytest
import xlsxwriter

from ingestion.corpus.rereading import reread_outdated
from ingestion.models import StoredTable, Version
from ingestion.tables.table import Table
from tests.library import run_jobs


def stored(document):
    document.refresh_from_db()
    return [Table.unpacked(row.data) for row in StoredTable.objects.filter(chunk_set=document.chunk_set_id)]


@pytest.fixture
def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("Hours")
        whole, day, percent = (book.add_format({"num_format": code}) for code in ("0", "d mmm", "0%"))
        sheet.write_row(0, 0, ["Task", "Hours", "Day", "Done"])
        for row in range(1, 11):
            sheet.write(row, 0, f"Task {row}")
            sheet.write(row, 1, 1.4, whole)
            sheet.write_datetime(row, 2, datetime.date(2026, 3, row), day)
            sheet.write(row, 3, 0.125, percent)
        sheet.write(11, 0, "Typical")
        sheet.write_formula(11, 1, "=AVERAGE(B2:B11)", whole, 1.4)
    return file.getvalue()


def test_a_workbook_keeps_its_raw_values_and_its_formulas_tell_the_totals(add, workbook):
    [table] = stored(add("hours.xlsx", workbook))
    _, hours, day, done = table.columns
    assert table.cells(0) == ["Task 1", "1", "1 Mar", "13%"]
    assert hours.numbers[table.data_rows].sum() == pytest.approx(14) and done.numbers[0] == 12.5
    assert day.numbers[:1].astype("M8[D]") == np.datetime64("2026-03-01")


def test_documents_of_an_older_release_gain_their_tables(add, workbook):
    documents = [add("hours.xlsx", workbook), add("stock.csv", "Part,Count\nBolt,4\nNut,7")]
    before = [[table.packed() for table in stored(document)] for document in documents]
    StoredTable.objects.all().delete()
    Version.objects.update(reader_version=0, format="")
    reread_outdated()
    run_jobs()
    assert all(before) and [[table.packed() for table in stored(each)] for each in documents] == before


def test_a_redacted_table_holds_no_personal_data(add, collection):
    collection.redact = True
    collection.save()
    [table] = stored(add("fees.csv", "Contact,Fee\nann@example.org,40\nbo@example.org,2"))
    assert "example" not in str(table.label.texts) and table.columns[1].numbers.sum() == 42
