import pytest

from foundation.alerts.models import Alert
from ingestion.corpus.editing import set_metadata
from ingestion.models import Version
from sources.errors import BadMetadataFile
from sources.sync.metadata_file import read_rows
from tests.sources.steps import names_in_use, write

CLEAN = "file,title,date,Product\nmenü.txt,Menü für Gäste,2025-03-14,X200\nb.txt,Größen,2025-04-01,\n"
ROWS = {
    "menü.txt": {"title": "Menü für Gäste", "date": "2025-03-14", "fields": {"Product": "X200"}},
    "b.txt": {"title": "Größen", "date": "2025-04-01"},
}


def dated(first, second):
    return CLEAN.replace("2025-03-14", first).replace("2025-04-01", second)


@pytest.fixture
def rows_of(tmp_path):
    def read(data):
        (tmp_path / "table").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_rows(tmp_path / "table")

    return read


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        f"Our files,,,\n\n{CLEAN},,,\n",
        CLEAN.replace("file,title,date", " File Name ,TITLE,Date"),
        dated("14.03.2025", "1.4.2025"),
        dated("3/14/2025", "4/1/2025"),
        dated("14/03/25", "01/04/25"),
        dated("14 March 2025", "2025-04-01 00:00:00"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(rows_of, data):
    assert rows_of(data) == ROWS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            dated("03/04/2025", "04/01/2025"),
            "Row 2: “03/04/2025” can be read with the day or the month first",
        ),
        (dated("March 2025", "2025-04-01"), "Row 2: “March 2025” is not a whole date"),
        (CLEAN + "b.txt,Other,,\n", "Row 4 describes “b.txt” again"),
        (CLEAN + "c.txt,One, two,2025-01-01,X\n", "Row 4 has more values"),
        ("title,date\nA,2025-01-01\n", "a column named “file”"),
        (b"PK\3\4", "Save it as CSV"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(rows_of, data, message):
    with pytest.raises(BadMetadataFile, match=message):
        rows_of(data)


def test_the_table_overrules_folder_names_and_they_the_defaults(folder, follow):
    table = "file,Type,tags\nLegal\\2024\\LEASE.txt,contract,signed; old\nnote,memo,\nnowhere.txt,memo,\n"
    write(folder, {"Legal/2024/lease.txt": "a", "Sales/note.txt": "b", "top.txt": "c", "index.csv": table})
    defaults = {"department": "All", "doc_type": "other", "tags": ["share"]}
    source = follow(
        "folder", folder, metadata=defaults, folder_fields=["department", "year"], metadata_file="index.csv"
    )
    assert source.document("Legal/2024/lease.txt").given == {
        "department": "Legal",
        "doc_type": "contract",
        "tags": ["share", "signed", "old"],
        "fields": {"year": "2024"},
    }
    assert source.document("Sales/note.txt").given == defaults | {"department": "Sales", "doc_type": "memo"}
    assert source.document("top.txt").given == defaults
    assert "index.csv" not in names_in_use() and "“nowhere.txt”" in source.last["warnings"][0]


def test_a_changed_table_reaches_documents_but_spares_what_people_edited(folder, follow, owner):
    write(folder, {"a.txt": "a", "index.csv": "file,title,department,author\na.txt,Old,Legal,Someone"})
    source = follow("folder", folder, metadata_file="index.csv")
    document = source.document("a.txt")
    set_metadata(document, document.given | {"title": "By hand"}, owner)
    write(folder, {"index.csv": "file,title,department\na.txt,New,Sales"})
    assert source.sync()["counts"] == {"described": 1}
    assert source.document("a.txt").given == {"title": "By hand", "department": "Sales"}
    assert Version.objects.count() == 1


def test_while_the_table_is_broken_its_last_good_reading_holds(folder, follow):
    write(folder, {"a.txt": "a", "index.csv": "file,date\na.txt,2025-01-02"})
    source = follow("folder", folder, metadata_file="index.csv")
    write(folder, {"index.csv": "file,date\na.txt,soon"})
    assert "Row 2" in source.sync()["warnings"][0] and Alert.objects.exists()
    assert source.document("a.txt").given == {"date": "2025-01-02"}
