import base64
import io

import numpy as np
import pymupdf
import pytest
from PIL import ExifTags, Image

from ingestion.errors import CorruptFile, FileTooLarge, PasswordProtected
from ingestion.readers.page_images import MEDIA_TYPE, count_pages, for_ocr, for_viewing

# The picture of half_black, because the HEIC library only decodes.
HEIC = (
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAVZtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAA"
    "ACJpbG9jAAAAAERAAAEAAQAAAAABegABAAAAAAAAABoAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAAA5waXRt"
    "AAAAAAABAAAA1mlwcnAAAAC3aXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMA"
    "AAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoBAgQWW6kkprm4CGgwIAAAMAMgAAAwACEGIAAQAHRAHBcrAiQAAAABNjb2xy"
    "bmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAACAAAAAQAAAABBwaXhpAAAAAAMICAgAAAAXaXBtYQAAAAAAAAABAAEEgQIDBAAAACJt"
    "ZGF0AAAAFigBrxmA9wHgT//0clxitXML+0tRDhc="
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stored"


def half_black():
    image = Image.new("RGB", (128, 64), "white")
    image.paste("black", (0, 0, 64, 64))
    return image


def is_half_black(image):
    left, right = np.hsplit(np.asarray(image.convert("L").resize((20, 10))), 2)
    return (
        image.width / image.height == pytest.approx(2, rel=0.02) and left.mean() < 50 and right.mean() > 220
    )


def viewed(path, angle=0):
    return Image.open(io.BytesIO(for_viewing(path, 1, angle)))


def save_pdf(path, width=400, height=200, picture=None, text="", **options):
    document = pymupdf.open()
    page = document.new_page(width=width, height=height)
    if picture:
        encoded = io.BytesIO()
        picture.save(encoded, "PNG")
        page.insert_image(page.rect, stream=encoded.getvalue())
    if text:
        page.insert_text((10, 20), text)
    document.save(path, **options)


def save_cropped_and_rotated_pdf(path):
    document = pymupdf.open()
    page = document.new_page(width=600, height=600)
    page.draw_rect((100, 300, 300, 500), fill=(0, 0, 0))
    page.set_cropbox((100, 100, 300, 500))
    page.set_rotation(90)
    document.save(path)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("PNG", "P"),
        ("PNG", "LA"),
        ("JPEG", "CMYK"),
        ("JPEG", "L"),
        ("WEBP", "RGB"),
        ("TIFF", "1"),
        ("TIFF", "LAB"),
        ("TIFF", "F"),
    ],
)
def test_every_kind_of_image_looks_as_it_should(kind, mode, path):
    half_black().convert(mode).save(path, kind)
    assert count_pages(path) == 1
    assert is_half_black(for_ocr(path, 1)) and is_half_black(viewed(path))


def test_a_heic_photo_is_read(path):
    path.write_bytes(base64.b64decode(HEIC))
    assert count_pages(path) == 1 and is_half_black(for_ocr(path, 1))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_ink_is_not_clipped_to_white(kind, path):
    Image.fromarray(np.where(np.asarray(half_black().convert("L")), 60000, 3000).astype(np.uint16)).save(
        path, kind
    )
    assert is_half_black(for_ocr(path, 1))


def test_transparency_becomes_white(path):
    image = Image.new("RGBA", (128, 64), (0, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 64, 64))
    image.save(path, "PNG")
    assert is_half_black(for_ocr(path, 1))


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_a_photo_is_turned_as_the_camera_says(kind, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    half_black().rotate(90, expand=True).save(path, kind, exif=exif)
    assert is_half_black(for_ocr(path, 1)) and is_half_black(viewed(path))
    assert not viewed(path).getexif()


def test_a_fax_gets_square_pixels(path):
    half_black().resize((128, 32)).convert("1").save(path, "TIFF", compression="group3", dpi=(200, 100))
    assert is_half_black(for_ocr(path, 1))


def test_each_frame_of_a_tiff_is_a_page_but_a_photos_preview_is_not(path):
    Image.new("1", (30, 30)).save(path, "TIFF", save_all=True, append_images=[half_black()])
    assert count_pages(path) == 2 and is_half_black(for_ocr(path, 2))
    half_black().save(path, "MPO", save_all=True, append_images=[half_black()])
    assert count_pages(path) == 1


def test_a_pdf_page_is_shown_cropped_and_rotated(path):
    save_cropped_and_rotated_pdf(path)
    assert is_half_black(for_ocr(path, 1)) and is_half_black(viewed(path))
    assert (viewed(path).width, viewed(path).get_format_mimetype()) == (1400, MEDIA_TYPE)
    assert viewed(path, 90).size == (1400, 2800)


def test_a_pdf_is_rendered_as_finely_as_its_content_needs(path):
    save_pdf(path, 720, 360, half_black().resize((1800, 900)))
    assert for_ocr(path, 1).size == (1800, 900)
    save_pdf(path, 720, 360, half_black().resize((1800, 900)), text="Small print")
    assert for_ocr(path, 1).size == (3000, 1500)
    save_pdf(path, 14000, 14000)
    assert for_ocr(path, 1).size == (5000, 5000)


def test_poppler_renders_a_pdf_that_pymupdf_refuses(path, monkeypatch):
    def refuse(*_, **__):
        raise pymupdf.FileDataError

    save_cropped_and_rotated_pdf(path)
    monkeypatch.setattr(pymupdf, "open", refuse)
    assert count_pages(path) == 1 and is_half_black(for_ocr(path, 1)) and is_half_black(viewed(path))
    with pytest.raises(CorruptFile):
        for_ocr(path, 2)
    monkeypatch.setenv("PATH", str(path.parent))
    with pytest.raises(CorruptFile):
        count_pages(path)


@pytest.mark.parametrize(
    "content", [b"", b"plain text", b"%PDF-1.7\nbroken", b"\x89PNG\r\n\x1a\nbroken", b"II*\x00broken"]
)
def test_a_damaged_file_is_refused(content, path):
    path.write_bytes(content)
    with pytest.raises(CorruptFile):
        count_pages(path)


def test_a_cut_off_image_and_a_missing_page_are_refused(path):
    half_black().save(path, "PNG")
    with pytest.raises(CorruptFile, match="no page 2"):
        for_ocr(path, 2)
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(CorruptFile):
        for_ocr(path, 1)


def test_a_locked_pdf_is_refused(path):
    save_pdf(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    with pytest.raises(PasswordProtected):
        for_ocr(path, 1)


@pytest.mark.parametrize("side", [12_500, 60_000])
def test_a_huge_image_is_refused_by_its_header(side, path):
    half_black().save(path, "BMP")
    content = path.read_bytes()
    path.write_bytes(content[:18] + side.to_bytes(4, "little") * 2 + content[26:])
    with pytest.raises(FileTooLarge, match="150 million pixels"):
        count_pages(path)
