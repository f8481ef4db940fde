import pytest

from tests.ingestion.pdf.pdfs import Pdf


@pytest.fixture
def pdf(tmp_path):
    return Pdf(tmp_path / "sample.pdf")
