"""Reads the files inside a file: attachments, the members of an archive, and pasted scans."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO

from ingestion.errors import GarbledText, NestedTooDeep, NoText, UnpacksTooLarge, UnreadableFile, parser_edge
from ingestion.readers.detection import is_picture
from ingestion.text.blocks import DOUBTFUL, NOWHERE, Block, Kind, Place, Reading, text_block
from ingestion.text.cleaning import clean_line, looks_garbled

MAX_DEPTH = 5
MAX_MEMBERS = 2000
MAX_UNPACKED_BYTES = 2 * 2**30
MOST_PICTURES = 500  # Beside text, in one file.
TOO_MANY_PICTURES = f"Only the first {MOST_PICTURES} pictures beside text were read."
_CAPTION_CHARACTERS = 100  # Text this short only introduces the pictures beside it.
_SMALLEST_SCAN_BYTES = 2000
_ILLEGIBLE = "Pictures without legible text were left out."


@dataclass(slots=True)
class _Spent:
    members: int = 0
    bytes: int = 0
    pictures: set[int] = field(default_factory=set)  # The hashes of those beside text.


@dataclass(frozen=True, slots=True)
class Members:
    read_file: Callable[[Path, str, "Members"], Reading]
    all_pictures: bool = True  # Or only those that stand in the place of text.
    depth: int = 0
    spent: _Spent = field(default_factory=_Spent)  # Shared by all depths.

    def reserve(self, count: int, size: int) -> None:
        self.spent.members += count
        self.spent.bytes += size
        if self.spent.members > MAX_MEMBERS or self.spent.bytes > MAX_UNPACKED_BYTES:
            raise UnpacksTooLarge(
                f"This file holds more than {MAX_MEMBERS:,} files or {MAX_UNPACKED_BYTES // 2**30} GB. "
                "Unpack it and upload the files."
            )

    def attach(self, reading: Reading, name: str, data: bytes) -> None:
        self.reserve(1, len(data))
        self.add(reading, name, lambda: io.BytesIO(data))

    def read_as(self, name: str, data: bytes) -> Reading:
        """A file that stands for the one being read."""
        return self._read(name, lambda: io.BytesIO(data))

    def add(self, reading: Reading, name: str, open_member: Callable[[], IO[bytes]]) -> UnreadableFile | None:
        """Appends a member that is already reserved. If it fails, that is a warning, and is returned."""
        return self.add_read(reading, name, lambda: self._read(name, open_member))

    def add_read(self, reading: Reading, name: str, read: Callable[[], Reading]) -> UnreadableFile | None:
        """The same, for a member that is no file of its own."""
        name = clean_line(name)
        try:
            member = read()
        except UnpacksTooLarge:
            raise
        except UnreadableFile as error:
            reading.warnings.append(f"{name} was not read. {error}")
            return error
        reading.blocks.append(text_block(Kind.HEADING, name, 1, Place(member=name)))
        reading.blocks += (_as_text(block, _place_in(name, block)) for block in member.blocks)
        reading.notes += (f"{name}: {note}" for note in member.notes)
        reading.warnings += (f"{name}: {warning}" for warning in member.warnings)
        reading.has_unread_pictures |= member.has_unread_pictures
        if doubtful := ", ".join(map(str, _doubtful_pages(member))):
            reading.warnings.append(
                f"{name} has pages that are hard to read ({doubtful}). Upload it by itself to review them."
            )
        return None

    def add_pictures(
        self, reading: Reading, beside: Iterable[Block], pictures: Iterable[bytes], place: Place = NOWHERE
    ) -> None:
        """If the blocks `beside` them hold next to no text, the pictures are the document, and cannot wait."""
        has_text = sum(len(block.text) for block in beside) > _CAPTION_CHARACTERS
        for picture in pictures:
            if len(picture) < _SMALLEST_SCAN_BYTES:
                continue
            if has_text and not self.all_pictures:
                reading.has_unread_pictures = True
                return
            note = (
                self._scan_beside(reading, picture, place)
                if has_text
                else self._scan(reading, picture, place)
            )
            if note and note not in reading.notes:
                reading.notes.append(note)

    def _scan_beside(self, reading: Reading, picture: bytes, place: Place) -> str:
        """A logo is read once, and a photo not at all."""
        from ingestion.ocr.images.pictures import holds_text
        from ingestion.readers.page_images import of_picture

        if hash(picture) in self.spent.pictures:
            return ""
        if len(self.spent.pictures) >= MOST_PICTURES:
            return TOO_MANY_PICTURES
        self.spent.pictures.add(hash(picture))
        with suppress(UnreadableFile), parser_edge():  # Reading it reports the cause.
            if is_picture(picture) and not holds_text(of_picture(picture)):
                return _ILLEGIBLE
        return self._scan(reading, picture, place)

    def _scan(self, reading: Reading, picture: bytes, place: Place) -> str:
        """Returns the note for the log."""
        if not is_picture(picture):
            return "Pictures that are not TIFF, JPEG, PNG or WebP were not read."
        self.reserve(1, len(picture))
        try:
            scan = self.read_as("picture", picture)
        except UnreadableFile as error:
            return f"A picture was not read. {error}"
        if _doubtful_pages(scan):  # What OCR makes of a photo.
            return _ILLEGIBLE
        reading.blocks += (_as_text(block, place) for block in scan.blocks)
        return "Pictures were read by OCR."

    def _read(self, name: str, open_member: Callable[[], IO[bytes]]) -> Reading:
        if self.depth >= MAX_DEPTH:
            raise NestedTooDeep(f"It is nested more than {MAX_DEPTH} deep. Upload it by itself.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "member")  # Never the member's own name, which could lead anywhere.
            with parser_edge(), open_member() as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
            member = self.read_file(path, PurePosixPath(name).name, replace(self, depth=self.depth + 1))
        if not member.blocks:
            raise NoText
        if looks_garbled("".join(block.text for block in member.blocks)):
            raise GarbledText
        return member


def _doubtful_pages(reading: Reading) -> list[int]:
    return [
        page.number for page in reading.pages if page.confidence is not None and page.confidence < DOUBTFUL
    ]


def _place_in(name: str, block: Block) -> Place:
    member = f"{name}/{block.place.member}" if block.place.member else name
    page = int(block.words["page"][0]) if len(block.words) else block.place.page
    return replace(block.place, member=member, page=page)


def _as_text(block: Block, place: Place) -> Block:
    """A member has no page images to show words on, and its headings go under its name."""
    level = block.level + 1 if block.kind is Kind.HEADING else block.level
    return replace(block, words=block.words[:0].copy(), level=level, place=place)
