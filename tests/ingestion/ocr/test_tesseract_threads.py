import os

import pytesseract
from PIL import Image

from ingestion.ocr import tesseract


def test_only_tesseract_is_limited_to_one_thread():
    tesseract._run(Image.new("L", (50, 50), 255), "txt", "eng", "")
    assert pytesseract.pytesseract.subprocess_args()["env"]["OMP_THREAD_LIMIT"] == "1"
    assert "OMP_THREAD_LIMIT" not in os.environ
