"""The pages of a PDF or an image file as pictures, for OCR and for the viewer. Pages count from 1."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pdf2image
import pi_heif
from pdf2image import exceptions as poppler_errors
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from ingestion.errors import CorruptFile, FileTooLarge, PasswordProtected, ReadingTimedOut
from ingestion.ocr.images.turning import turned

if TYPE_CHECKING:
    import pymupdf

MEDIA_TYPE = "image/jpeg"
MAX_PIXELS = 150_000_000  # An A0 sheet at 300 dpi has 140 million.

_OCR_PIXELS = 25_000_000
_OCR_DPI = 300
_OCR_MIN_SIDE = 1600  # Lettering may be drawn over a coarse picture.
_VIEW_WIDTH = 1400
_VIEW_MAX_HEIGHT = 16_000
_POPPLER_SECONDS = 120
_POPPLER_SIDE = 3500  # A4 at 300 dpi.
_IMAGE_FORMATS = ("TIFF", "JPEG", "PNG", "WEBP", "BMP", "GIF", "HEIF")
_TOO_LARGE = f"This image has over {MAX_PIXELS // 10**6} million pixels. Save it at a lower resolution."

pi_heif.register_heif_opener()


def count_pages(path: Path) -> int:
    with _opened_image(path) as image:
        if image:
            return len(_frames(image))
    with _opened_pdf(path) as document:
        if document:
            return document.page_count
    with _poppler_failures():
        return pdf2image.pdfinfo_from_path(str(path), timeout=_POPPLER_SECONDS)["Pages"]


def for_ocr(path: Path, number: int) -> Image.Image:
    """The page, in grey or RGB, with all the detail that the file has, up to a limit."""
    page = _page(path, number, for_reading=True)
    return _shrunk(page, math.sqrt(_OCR_PIXELS / (page.width * page.height)))


def of_picture(data: bytes) -> Image.Image:
    """A picture from inside a document."""
    image = Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS)
    image.seek(_frames(image)[0])
    return _as_shown(image)


def for_viewing(path: Path, number: int, angle: float) -> bytes:
    """The page turned by the angle in its record, so that its word boxes fit."""
    page = _page(path, number, for_reading=False, angle=angle)
    page = turned(_shrunk(page, _view_scale(*page.size, angle)), angle)
    encoded = io.BytesIO()
    # Full colour resolution keeps coloured text crisp.
    page.save(encoded, "JPEG", quality=85, subsampling=0, comment=b"")
    return encoded.getvalue()


def _page(path: Path, number: int, for_reading: bool, angle: float = 0) -> Image.Image:
    with _opened_image(path) as image:
        if image:
            frames = _frames(image)
            _check_number(number, len(frames))
            image.seek(frames[number - 1])
            return _as_shown(image)
    with _opened_pdf(path) as document:
        if document:
            _check_number(number, document.page_count)
            page = document[number - 1]
            scale = _ocr_scale(page) if for_reading else _view_scale(page.rect.width, page.rect.height, angle)
            pixels = page.get_pixmap(matrix=(scale, 0, 0, scale, 0, 0))
            return Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples_mv)
    return _from_poppler(path, number)


def _check_number(number: int, count: int) -> None:
    if not 1 <= number <= count:
        raise CorruptFile(f"This file has no page {number}. Save it again, and upload that.")


def _view_scale(width: float, height: float, angle: float) -> float:
    if round(angle / 90) % 2:
        width, height = height, width
    return min(_VIEW_WIDTH / width, _VIEW_MAX_HEIGHT / height)


def _shrunk(image: Image.Image, scale: float) -> Image.Image:
    if scale >= 1:
        return image
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)


@contextmanager
def _opened_image(path: Path) -> Iterator[Image.Image | None]:
    """None for a file that is no image. Whatever a decoder raises becomes the file's own error."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            try:
                image = Image.open(file, formats=_IMAGE_FORMATS)
            except UnidentifiedImageError:
                image = None
            yield image
        except Image.DecompressionBombError as error:
            raise FileTooLarge(_TOO_LARGE) from error
        except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, RuntimeError) as error:
            raise CorruptFile from error


def _frames(image: Image.Image) -> list[int]:
    """Only TIFF has pages: other formats' further frames are previews, depth maps or animation."""
    pages: list[int] = []
    for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
        if frame.width * frame.height > MAX_PIXELS:
            raise FileTooLarge(_TOO_LARGE)
        is_thumbnail = getattr(frame, "tag_v2", {}).get(ExifTags.Base.NewSubfileType, 0) & 1
        if not (is_thumbnail and pages):
            pages.append(frame.tell())
    return pages


def _as_shown(image: Image.Image) -> Image.Image:
    across, down = map(float, image.info.get("dpi", (1, 1)))
    if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
        across, down = down, across
    ImageOps.exif_transpose(image, in_place=True)
    page = _on_white(_in_eight_bits(image))
    # A fax has pixels twice as tall as they are wide.
    if across > 0 and down > 0 and 1.1 < max(across / down, down / across) < 5:
        finest = max(across, down)
        page = page.resize((round(page.width * finest / across), round(page.height * finest / down)))
    return page


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep samples to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    samples = np.array(image, dtype=np.float32)
    samples *= 255 / (samples.max() or 1)
    return Image.fromarray(samples.clip(0, 255).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if not image.has_transparency_data:
        return image.convert(mode)
    page, layer = Image.new(mode, image.size, "white"), image.convert("RGBA")
    page.paste(layer, mask=layer)
    return page


@contextmanager
def _opened_pdf(path: Path) -> Iterator["pymupdf.Document | None"]:
    """None where PyMuPDF finds no page."""
    import pymupdf  # Slow to load, and image files don't need it.

    try:
        document = pymupdf.open(path, filetype="pdf")
    except pymupdf.FileDataError:
        yield None
        return
    with document:
        if document.needs_pass:
            raise PasswordProtected
        try:
            yield document if document.is_pdf and document.page_count else None
        except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
            raise CorruptFile from error


def _ocr_scale(page: "pymupdf.Page") -> float:
    """Pixels to a point. A page that is only a picture gains nothing from more than the picture has."""
    scale, area = _OCR_DPI / 72, page.rect.get_area()
    pictures = [
        (covered, math.sqrt(info["width"] * info["height"] / covered))
        for info in page.get_image_info()
        if (covered := abs(np.linalg.det(np.reshape(info["transform"][:4], (2, 2)))))
    ]
    covered, its_scale = max(pictures, default=(0, 0))
    if covered > area / 2 and not page.get_fonts():
        finest = max(picture_scale for _, picture_scale in pictures)
        scale = max(its_scale, min(finest, scale))
    scale = max(scale, _OCR_MIN_SIDE / max(page.rect.width, page.rect.height))
    return min(scale, math.sqrt(_OCR_PIXELS / area))


def _from_poppler(path: Path, number: int) -> Image.Image:
    with _poppler_failures():
        pages = pdf2image.convert_from_path(
            path,
            first_page=number,
            last_page=number,
            size=_POPPLER_SIDE,
            use_cropbox=True,
            timeout=_POPPLER_SECONDS,
        )
    if not pages or min(pages[0].size) <= 1:  # Poppler draws one pixel for a page that it cannot read.
        raise CorruptFile
    return pages[0]


@contextmanager
def _poppler_failures() -> Iterator[None]:
    try:
        yield
    except poppler_errors.PDFPopplerTimeoutError as error:
        raise ReadingTimedOut from error
    except (poppler_errors.PopplerNotInstalledError, poppler_errors.PDFPageCountError) as error:
        raise CorruptFile from error
