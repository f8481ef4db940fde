import pytest

from ingestion.readers.detection import detect
from ingestion.readers.dispatch import read_unpaged
from ingestion.text.blocks import Kind, PageRecord, Reading, Word, as_markdown, text_block


def read_paged(path, name):
    """Takes the place of the PDF and OCR readers, which callers pass in. It says what it was given."""
    words = [Word(text, 2, (0, 0, 1, 1)) for text in ("paged", str(path.stat().st_size), "bytes")]
    confidence = 30 if path.read_bytes().endswith(b"blurred") else 95
    page = PageRecord(2, 1, 1, "tesseract", confidence=confidence)
    return Reading([text_block(Kind.PARAGRAPH, words)], pages=[page])


@pytest.fixture
def store(tmp_path):
    """Saves text, bytes or a document object as uploads are stored: without an extension."""

    def store(content):
        path = tmp_path / "stored"
        if hasattr(content, "save"):
            content.save(str(path))
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return store


@pytest.fixture
def read(store):
    def read(name, content):
        path = store(content)
        return read_unpaged(path, name, detect(path, name), read_paged)

    return read


@pytest.fixture
def text(read):
    return lambda name, content: as_markdown(read(name, content).blocks)
