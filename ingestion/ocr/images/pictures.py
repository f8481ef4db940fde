"""Tells a picture that is worth reading from a photo or an ornament, for a small share of the cost of OCR."""

from PIL import Image

from ingestion.ocr.images.survey import survey


def holds_text(picture: Image.Image) -> bool:
    return min(picture.size) >= 20 and survey(picture.convert("L")).letter_height > 0
