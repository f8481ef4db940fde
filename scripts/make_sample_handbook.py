"""Writes the PDF of the sample collection."""

from pathlib import Path

import pymupdf

TARGET = Path(__file__).parents[1] / "ingestion" / "sample" / "Staff handbook.pdf"
STYLE = """
    * { font-family: serif; font-size: 11pt; line-height: 1.4; }
    h1, h2, th, td { font-family: sans-serif; }
    h1 { font-size: 24pt; color: #17594f; }
    h2 { font-size: 13pt; color: #17594f; margin: 16pt 0 4pt; }
    p { margin: 0 0 8pt; }
    table { border-collapse: collapse; }
    th, td { border: 0.5pt solid #777; padding: 4pt 12pt; font-size: 10pt; text-align: left; white-space: nowrap; }
"""
PAGES = [
    """
    <h1>Staff handbook</h1>
    <p>This handbook is a sample. The office that it describes is made up.</p>
    <h2>1 Working hours</h2>
    <p>A full working week has 38 hours. Everyone is available between 10:00 and 15:00, and chooses the rest of
    their hours freely. Overtime is given back as time off within three months.</p>
    <h2>2 Working from home</h2>
    <p>You may work from home on up to three days a week. Agree on the days with your team, so that everyone
    meets in the office at least once a week. Working from another country needs written approval, and is
    limited to 20 days a year.</p>
    <h2>3 Equipment</h2>
    <p>Laptops are replaced every four years. Report a lost or stolen laptop to the facilities desk within 24
    hours. The office pays up to 300 euros for a chair or a desk at home.</p>
    """,
    """
    <h2>4 Annual leave</h2>
    <p>Full-time employees receive 28 days of paid leave in each calendar year, in addition to public holidays.
    Part-time employees receive leave in proportion to their hours. Ask for leave at least two weeks ahead.</p>
    <p>Rest matters, and we expect you to take your leave in the year in which you earn it. Up to five unused
    days of leave may be carried over into the next year. Days that are carried over expire on 31 March.</p>
    <h2>5 Sickness</h2>
    <p>Tell your manager before 10:00 on the first day of an illness. A doctor's note is needed from the fourth
    day of absence. If you fall ill while on leave, those days are returned to you.</p>
    <h2>6 Travel and expenses</h2>
    <p>Take the train for journeys of under five hours. Hand in receipts within 30 days of your return. These
    daily limits apply:</p>
    <table>
    <tr><th>Destination</th><th>Hotel (EUR)</th><th>Meals (EUR)</th></tr>
    <tr><td>Domestic</td><td>120</td><td>35</td></tr>
    <tr><td>Europe</td><td>160</td><td>50</td></tr>
    <tr><td>Overseas</td><td>210</td><td>65</td></tr>
    </table>
    <h2>7 Training</h2>
    <p>Each employee has a training budget of 1,500 euros a year, for courses, books and conferences. Time spent
    in training counts as working time.</p>
    """,
]

with pymupdf.open() as pdf:
    for html in PAGES:
        page = pdf.new_page()
        page.insert_htmlbox(
            pymupdf.Rect(64, 56, page.rect.width - 64, page.rect.height - 56), html, css=STYLE
        )
    pdf.set_metadata({"title": "Staff handbook"})
    pdf.subset_fonts()
    pdf.save(TARGET, garbage=4, deflate=True, no_new_id=True)
