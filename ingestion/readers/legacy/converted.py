"""From anydoc's model of a document to ours."""

from collections.abc import Callable, Iterator

import anydoc

from ingestion.errors import FileTooLarge, PasswordProtected
from ingestion.readers.common.formatting import Formatting, Run, as_seen
from ingestion.readers.common.markers import BULLET, number_in_style
from ingestion.readers.common.outline import Outline
from ingestion.readers.members import Members
from ingestion.text.blocks import Kind, Reading

NOTE_MARK = "\x02"  # As in a DOC file.
_NUMBER_STYLES = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


class Converted:
    def __init__(
        self, data: bytes, format: anydoc.Format, amend: Callable[[list[Run]], list[Run]] = list
    ) -> None:
        """`amend` gets the runs of each paragraph, in order, and gives better ones."""
        try:
            self._document = anydoc.to_document(data, format)
        except anydoc.EncryptedError as error:
            raise PasswordProtected from error
        except anydoc.ResourceLimitError as error:
            raise FileTooLarge("This file is too large to read. Save it as DOCX and upload that.") from error
        self._amend = amend
        self._notes = {note.id: (number, note.blocks) for number, note in enumerate(self._document.notes, 1)}
        self.body = self._outline(self._document.blocks)
        self.pictures = [each.data for each in self._document.assets if each.media_type.startswith("image/")]

    def reading(self, members: Members) -> Reading:
        reading = Reading(self.body.blocks())
        members.add_pictures(reading, reading.blocks, self.pictures)
        return reading

    def _outline(self, blocks: list[anydoc.Block]) -> Outline:
        outline = Outline()
        for block in blocks:
            if block.content is not None:
                self._add_paragraph(block.content, block.level or 0, outline)
            elif block.list:
                for number, item in enumerate(block.list.items, block.list.start):
                    counted = f"{number_in_style(number, _NUMBER_STYLES.get(block.list.marker, 'decimal'))}."
                    marker = BULLET if block.list.marker == "bullet" else item.marker_label or counted
                    outline.add_item(marker, self._outline(item.blocks))
            elif block.table:
                self._add_table(block.table, outline)
            else:
                outline.add(block.text or "", Kind.CODE)
                outline.extend(self._outline(block.blocks or []))
        return outline

    def _add_table(self, table: anydoc.Table, outline: Outline) -> None:
        rows = [[slot.cell for slot in row if slot.cell] for row in table.grid]
        for row in rows:
            while row and not row[-1].blocks:  # anydoc fills up the rows.
                row.pop()
        if all(len(row) <= 1 for row in rows):  # A frame around text.
            outline.extend(self._outline([block for row in rows for cell in row for block in cell.blocks]))
        elif len({*map(len, rows)}) == 1 and all(cell.row_span == 1 for row in rows for cell in row):
            # Rows of as many cells share their columns, even where their widths differ.
            outline.add_table(
                [[self._outline(cell.blocks).as_cell() for cell in row] for row in rows], table.header_rows
            )
        else:
            cells = [[self._outline(c.blocks).as_cell(c.col_span, c.row_span) for c in row] for row in rows]
            outline.add_table(cells, table.header_rows)

    def _add_paragraph(self, content: list[anydoc.Inline], level: int, outline: Outline) -> None:
        inlines = list(_flattened(content))
        text = as_seen(self._amend([_run(inline) for inline in inlines]))
        notes = [
            self._notes.pop(each.note_id) for each in inlines if each.note_id and each.note_id in self._notes
        ]
        for number, _ in notes:
            text = text.replace(NOTE_MARK, f"[^{number}]", 1)
        outline.add(text, Kind.HEADING if level else Kind.PARAGRAPH, level)
        for number, blocks in notes:
            outline.add(f"[^{number}] {self._outline(blocks).text()}")


def _flattened(content: list[anydoc.Inline]) -> Iterator[anydoc.Inline]:
    for inline in content:
        yield from _flattened(inline.content) if inline.content else [inline]


def _run(inline: anydoc.Inline) -> Run:
    signs = {"line_break": "\n", "note_ref": NOTE_MARK, "checkbox": "☒ " if inline.checked else "☐ "}
    text = signs.get(inline.kind) or inline.text or ""
    return Run(text, Formatting(struck=bool(inline.style and inline.style.strike)))
