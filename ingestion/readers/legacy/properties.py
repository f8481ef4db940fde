"""The title, author and date of an OLE file."""

import olefile

from ingestion.readers.common.decoding import code_page, decode
from ingestion.readers.common.properties import file_properties
from ingestion.text.blocks import Properties

_DAY_ZERO = 1601  # Stands for "never".


def compound_properties(file: olefile.OleFileIO) -> Properties:
    stated = file.get_metadata()
    encoding = code_page((stated.codepage or 0) & 0xFFFF)
    title, author = (
        decode(text, encoding) if isinstance(text, bytes) else text for text in (stated.title, stated.author)
    )
    saved = stated.last_saved_time
    return file_properties(title, author, saved.isoformat() if saved and saved.year > _DAY_ZERO else "")
