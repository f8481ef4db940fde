"""Why a file cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from foundation.errors import FootnoteError


class UnreadableFile(FootnoteError):
    status = 422


class EmptyFile(UnreadableFile):
    code = "empty_file"
    default_message = "This file is empty. Check that it was saved or copied completely, and upload it again."


class FileTooLarge(UnreadableFile):
    code = "file_too_large"
    status = 413


class UnsupportedFormat(UnreadableFile):
    code = "unsupported_format"
    status = 415
    default_message = "Footnote cannot read this kind of file. Save it as PDF and upload that."


class CorruptFile(UnreadableFile):
    code = "corrupt_file"
    default_message = "This file is damaged. Save it again from the program that made it, and upload that."


class PasswordProtected(UnreadableFile):
    code = "password_protected"
    default_message = "This file needs a password. Upload an unlocked copy."


class NoText(UnreadableFile):
    code = "no_text"
    default_message = "No text was found in this file. If it is a scan or a photo, upload a sharper one."


class GarbledText(UnreadableFile):
    code = "garbled_text"
    default_message = "The text of this file is garbled. Save it again as PDF or as UTF-8, and upload that."


class ReadingTimedOut(UnreadableFile):
    code = "reading_timed_out"
    default_message = "Reading this file took too long. Split it into smaller files, or save it again."


class ReaderCrashed(UnreadableFile):
    code = "reader_crashed"
    default_message = (
        "The reader crashed or ran out of memory on this file. Split it into smaller files, or save it again."
    )


class UnpacksTooLarge(FileTooLarge):
    """An archive or mail has passed a limit that all its members share, so reading stops."""


class NestedTooDeep(UnreadableFile):
    code = "nested_too_deep"
    default_message = "This file is nested too deeply. Save it as PDF and upload that."


@contextmanager
def parser_edge() -> Iterator[None]:
    """Parsers fail on a damaged file in every way there is. The cause stays attached, for the log."""
    try:
        yield
    except (FootnoteError, MemoryError):
        raise
    except RecursionError as error:
        raise NestedTooDeep from error
    except Exception as error:
        raise CorruptFile from error


class NotRead(FootnoteError):
    code = "not_read"
    status = 409
