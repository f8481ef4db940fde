"""Table accuracy of the PDF reader on awkward tables that Chromium prints. The HTML says what is right.

python -m benchmarks.reading.hard_tables SHARED
"""

import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.reading.pdf_reading import read_with_footnote
from benchmarks.shared import argument_parser
from ingestion.readers.pdf import inspect
from ingestion.readers.textual.html import read_page
from ingestion.text.blocks import as_markdown

STYLES = {
    "no lines": "",
    "lines between rows": "td, th { border-bottom: 1px solid }",
    "a full grid": "td, th { border: 1px solid }",
}
# Rows end at line breaks, and cells at "|". "2>" spans two columns, and "2v" two rows.
TABLES = {
    "Headings over unequal groups": """|2>Staff|3>Costs in thousands
        Depot|Day|Night|Fuel|Repairs|Tolls
        Arden|41|12|310|88|17
        Brook|28|9|204|51|4
        Corve|63|30|522|140|66""",
    "Labels over several rows": """Region|Site|Opened|Beds
        2vNorth|Alnwick|1994|120
        Hexham|2003|85
        3vSouth|Lewes|1988|210
        Rye|2011|40
        Deal|2019|65""",
    "Long wrapped text": """Risk|What may happen|What we do about it
        Flood|The river rises above the lower yard and reaches the pumps|Move the stock upstairs. Close both gates.
        Power cut|Cold rooms warm up|Start the generator and call the supplier, who must come within four hours
        Strike|Deliveries stop for several days, and orders that are due cannot be met|Use the second carrier""",
    "Mostly empty cells": """Task|Jan|Feb|Mar|Apr|May|Jun
        Survey|x|x||||
        Design||x|x|||
        Build||||x|x|
        Handover||||||x""",
    "Values with units and ranges": """Property|Model A|Model B
        Weight|38 kg|41.5 kg
        Flow|120 to 300 l/min|up to 450 l/min
        Supply|230 V, 50 Hz|400 V
        Noise|68 dB|not measured""",
    "Sections and subtotals": """Item|2025|2026
        3>Income
        Fees|1,204|1,377
        Grants|310|(12)
        Total income|1,514|1,365
        3>Spending
        Wages|902|988
        Rent|140|-""",
}


def page(table: str, style: str) -> str:
    def cell(text: str, tag: str) -> str:
        span = {">": "colspan", "v": "rowspan"}.get(text[1:2], "") if text[:1].isdigit() else ""
        return f"<{tag} {span}={text[0]}>{text[2:]}" if span else f"<{tag}>{text}"

    rows = (
        "<tr>" + "".join(cell(text, "td" if number else "th") for text in line.strip().split("|"))
        for number, line in enumerate(table.split("\n"))
    )
    css = f"table {{ border-collapse: collapse; width: 90% }} td, th {{ padding: 3px 8px }} {style}"
    return f"<style>{css}</style><p>The table gives the details.</p><table>{''.join(rows)}</table>"


def printed(markup: str, folder: Path) -> Path:
    (source := folder / "table.html").write_text(markup)
    options = "--headless", "--no-sandbox", "--no-pdf-header-footer", f"--user-data-dir={folder}"
    target = folder / "table.pdf"
    subprocess.run(
        ["chromium", *options, f"--print-to-pdf={target}", source], check=True, capture_output=True
    )
    return target


def main() -> None:
    metrics = argument_parser(__doc__).parse_args().shared.tool("metrics")

    def neighbours(text: str) -> set[object]:
        return set().union(*map(metrics.neighbours, metrics.markdown_grids(text)))

    scores: dict[str, list[float]] = {name: [] for name in TABLES}
    with tempfile.TemporaryDirectory() as folder:
        for style in STYLES.values():
            pages = [page(table, style) for table in TABLES.values()]
            path = printed('<div style="break-after: page"></div>'.join(pages), Path(folder))
            assert inspect(path)[0] == len(pages)
            for number, (name, markup) in enumerate(zip(TABLES, pages, strict=True), 1):
                wanted = neighbours(as_markdown(read_page(markup).blocks))
                got = neighbours(read_with_footnote(path, [number]))
                scores[name].append(2 * len(wanted & got) / (len(wanted) + len(got)))
    print(f"| Table | {' | '.join(STYLES)} |\n|---|---|---|---|")
    for name, row in scores.items():
        print(f"| {name} | {' | '.join(f'{score:.2f}' for score in row)} |")
    print(f"\nMean F1: {statistics.mean(score for row in scores.values() for score in row):.3f}")


if __name__ == "__main__":
    main()
