import pytest

from ingestion.errors import FileTooLarge, PasswordProtected
from ingestion.readers import members
from ingestion.text.blocks import Place, as_markdown
from tests.ingestion.formats.files import zipped


def test_members_stand_under_their_names_at_any_depth(read):
    inner = zipped({"stock.csv": "Part,Count\nValve,7"})
    reading = read("a.zip", zipped({"hr/leave.md": "# Leave", "__MACOSX/._leave.md": "x", "old.zip": inner}))
    assert as_markdown(reading.blocks[:-1]) == "# hr/leave.md\n\n## Leave\n\n# old.zip\n\n## stock.csv"
    assert reading.blocks[-1].place == Place(member="old.zip/stock.csv", rows=(1, 2))
    assert not reading.warnings


def test_members_that_fail_or_are_hard_to_read_are_named_and_the_rest_is_kept(read):
    reading = read("a.zip", zipped({"a.rtf": "{\\rtf1}", "b.txt": "", "c.pdf": "%PDF-1.7\nblurred"}))
    assert reading.blocks[0].text == "c.pdf"
    causes = ["a.rtf was not read", "b.txt was not read", "c.pdf has pages that are hard to read (2)"]
    assert [warning[: len(cause)] for warning, cause in zip(reading.warnings, causes, strict=True)] == causes


def test_a_member_is_never_written_under_its_own_name(text, tmp_path):
    assert text("a.zip", zipped({f"../../..{tmp_path}/escaped.txt": "Kept"})).endswith("Kept")
    assert not (tmp_path / "escaped.txt").exists()


def test_a_locked_archive_is_refused_as_locked(read):
    data = bytearray(zipped({"a.txt": "Secret"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(PasswordProtected):
        read("a.zip", data)


def test_nesting_stops_at_the_limit_and_keeps_what_is_above_it(read):
    content = zipped({"deepest.txt": "Too deep"})
    for _ in range(members.MAX_DEPTH):
        content = zipped({"a.txt": "Kept", "a.zip": content})
    reading = read("a.zip", content)
    assert [block.text for block in reading.blocks].count("Kept") == members.MAX_DEPTH
    assert "nested more than" in reading.warnings[0]


@pytest.mark.parametrize(("limit", "value"), [("MAX_MEMBERS", 5), ("MAX_UNPACKED_BYTES", 15_000)])
def test_limits_count_across_nested_archives(read, monkeypatch, limit, value):
    monkeypatch.setattr(members, limit, value)
    inner = zipped({"a.txt": "word " * 1000, "b.txt": "word " * 1000})
    assert read("a.zip", zipped({"1.zip": inner})).blocks
    with pytest.raises(FileTooLarge):
        read("a.zip", zipped({"1.zip": inner, "2.zip": inner}))
