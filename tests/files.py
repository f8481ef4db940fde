"""Small files that tests upload."""

import pymupdf


def typed_pdf(*pages, **metadata):
    document = pymupdf.open()
    for text in pages:
        document.new_page().insert_textbox((72, 72, 520, 760), text, fontsize=12)
    document.set_metadata(metadata)
    return document.tobytes()


def scanned_pdf(*pages, typed=()):
    """Pictures of pages, except for the page numbers in `typed`."""
    source, document = pymupdf.open(stream=typed_pdf(*pages)), pymupdf.open()
    for page in source:
        if page.number + 1 in typed:
            document.insert_pdf(source, from_page=page.number, to_page=page.number)
        else:
            document.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=200, colorspace="gray"))
    return document.tobytes(deflate=True)


def locked_pdf(text):
    document = pymupdf.open(stream=typed_pdf(text))
    return document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret", owner_pw="secret")
