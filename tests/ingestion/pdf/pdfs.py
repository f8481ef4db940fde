"""Builds small PDFs, and reads them as the pipeline does."""

import pickle

import pymupdf

from ingestion.readers.pdf import assemble, inspect, read_pages
from ingestion.text.blocks import Kind, as_markdown

PROSE = (
    "The crew inspects every valve before the season starts and writes the result in the log, "
    "so that the next shift can see what was done and what is still waiting for parts."
)


class Pdf:
    def __init__(self, path):
        self.path, self.document = path, pymupdf.open()
        self.new_page()

    def new_page(self, width=600, height=800):
        self.page = self.document.new_page(width=width, height=height)

    def text(self, x, y, text, size=10, bold=False, **options):
        """Lines, parted by line breaks. `y` is the first baseline."""
        options.setdefault("fontname", "hebo" if bold else "helv")
        self.page.insert_text((x, y), text, fontsize=size, lineheight=1.2, **options)

    def wrapped(self, x, y, width, text):
        assert self.page.insert_textbox((x, y, x + width, 790), text, fontsize=10) >= 0

    def row(self, y, cells, edges=(60, 330, 420, 510), bold=False):
        """The first cell starts at its edge, and the others end at theirs."""
        for index, (cell, x) in enumerate(zip(cells, edges, strict=False)):
            width = pymupdf.get_text_length(cell, "hebo" if bold else "helv", 10) if index else 0
            self.text(x - width, y, cell, bold=bold)

    def cell(self, box, text):
        self.page.draw_rect(box, width=0.5)
        self.text(box[0] + 4, box[1] + 13, text)

    def picture(self, box):
        pixels = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 8))
        pixels.clear_with(200)
        self.page.insert_image(box, pixmap=pixels, keep_proportion=False)

    def map_characters(self, mapping, font="Helvetica"):
        """Give a font a character map, so that the text layer differs from what the page shows."""
        pairs = "".join(
            f"1 beginbfchar <{code:02x}> <{mapping(code):04x}> endbfchar\n" for code in range(32, 127)
        )
        source = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n{pairs}endcmap"
        xref = self.document.get_new_xref()
        self.document.update_object(xref, "<<>>")
        self.document.update_stream(xref, source.encode())
        [font_xref] = [entry[0] for entry in self.page.get_fonts() if entry[3] == font]
        self.document.xref_set_key(font_xref, "ToUnicode", f"{xref} 0 R")

    def save(self, **options):
        self.document.save(self.path, **options)
        return self.path

    def layouts(self):
        path = self.save()
        return pickle.loads(pickle.dumps(read_pages(path, range(1, inspect(path)[0] + 1))))

    def read(self):
        return assemble(self.layouts())

    def texts(self):
        return [block.text for block in self.read().blocks]

    def markdown(self):
        return as_markdown(self.read().blocks)

    def tables(self):
        return [block for block in self.read().blocks if block.kind is Kind.TABLE]


def cells(table):
    header, _, *rest = table.text.split("\n")
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in (header, *rest)]
