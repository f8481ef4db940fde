from tests.ingestion.pdf.pdfs import PROSE, cells


def test_a_grid_resolves_merged_cells_and_a_header_of_two_rows(pdf):
    pdf.cell((60, 100, 160, 140), "Pump")
    pdf.cell((160, 100, 360, 120), "Pressure")
    pdf.cell((160, 120, 260, 140), "Least")
    pdf.cell((260, 120, 360, 140), "Most")
    for y, row in ((140, ["Small garden\nmodel", "2", "4"]), (170, ["Large", "5", "9"])):
        for x, text in zip((60, 160, 260), row, strict=True):
            pdf.cell((x, y, x + 100, y + 30), text)
    [table] = pdf.tables()
    assert cells(table) == [
        ["Pump", "Pressure", "Pressure"],
        ["Pump", "Least", "Most"],
        ["Small garden model", "2", "4"],
        ["Large", "5", "9"],
    ]
    assert table.header_rows == 2
    assert pdf.read().pages[0].route == "table"


def test_a_grid_without_lines_between_its_rows_keeps_them_apart(pdf):
    for x, head, body in ((60, "Part", "Bolt\nNut\nWasher"), (160, "Stock", "12\n40\n7")):
        pdf.cell((x, 100, x + 100, 120), head)
        pdf.cell((x, 120, x + 100, 165), body)
    assert cells(pdf.tables()[0]) == [["Part", "Stock"], ["Bolt", "12"], ["Nut", "40"], ["Washer", "7"]]


def test_a_statement_has_its_signs_labels_and_years_in_the_right_cells(pdf):
    pdf.text(
        60,
        80,
        "The results of the last three years, which the auditors have checked, were as follows (in millions):",
    )
    pdf.text(345, 105, "Year ended June 30,", bold=True)
    pdf.page.draw_line((270, 108), (515, 108))
    pdf.row(120, ["", "2023", "2022", "2021"], bold=True)
    pdf.row(135, ["Sales", "1,577", "1,200", "980"])
    for x in (270, 360, 450):
        pdf.text(x, 135, "$")
    pdf.text(60, 150, "Costs:")
    pdf.text(70, 165, "Repairs to pumps, valves and")
    pdf.row(177, ["other equipment", "(547", "86", "-"], edges=(80, 330, 420, 510))
    pdf.text(332, 177, ")")
    pdf.row(192, ["Margin . . . . . . . . . . . .", "4.2", "3.9", "3.1"])
    for x in (340, 430, 520):
        pdf.text(x, 192, "%")
    pdf.wrapped(60, 215, 460, PROSE)
    caption, table, after = pdf.read().blocks
    assert cells(table) == [
        ["", *["Year ended June 30,"] * 3],
        ["", "2023", "2022", "2021"],
        ["Sales", "$1,577", "$1,200", "$980"],
        ["Costs:", "", "", ""],
        ["Repairs to pumps, valves and other equipment", "(547)", "86", "-"],
        ["Margin", "4.2%", "3.9%", "3.1%"],
    ]
    assert table.header_rows == 2
    assert caption.text.endswith("(in millions):")
    assert after.text == PROSE


def test_an_unruled_table_of_words_keeps_wrapped_cells_whole(pdf):
    rows = [
        ["Fault", "Cause", "Remedy"],
        ["No flow", "Air in the pipe\nor the filter", "Bleed it"],
        ["Noise", "Worn bearing", "Replace it"],
    ]
    for y, row in zip((100, 118, 148), rows, strict=True):
        for x, text in zip((60, 180, 340), row, strict=True):
            pdf.text(x, y, text, bold=y == 100)
    assert cells(pdf.tables()[0]) == [[cell.replace("\n", " ") for cell in row] for row in rows]


def test_rows_of_prose_between_rules_are_a_table_and_not_columns_of_the_page(pdf):
    rows = [
        [
            "When the pump will not\nstart after a frost and\nthe lamp is dark",
            "Thaw the housing with warm\nwater and then press the\nreset button once",
        ],
        [
            "When the pump runs but\nno water comes out of\nthe garden hose",
            "Open the bleed screw until\nthe air has left and then\nclose it by hand",
        ],
    ]
    pdf.text(60, 100, "Fault", bold=True)
    pdf.text(250, 100, "Remedy", bold=True)
    for y, (fault, remedy) in zip((120, 165), rows, strict=True):
        pdf.text(60, y, fault)
        pdf.text(250, y, remedy)
    for y in (88, 106, 151, 196):
        pdf.page.draw_line((55, y), (420, y))
    assert cells(pdf.tables()[0])[1:] == [[cell.replace("\n", " ") for cell in row] for row in rows]


def test_dots_that_lead_to_a_page_number_part_the_columns(pdf):
    for y, title, number in ((100, "Valves", 3), (115, "Pumps", 5), (130, "Hoses", 8)):
        pdf.text(60, y, f"{title}{'.' * 80}{number}")
    assert cells(pdf.tables()[0]) == [["Valves", "3"], ["Pumps", "5"], ["Hoses", "8"]]


def stock_pages(pdf, second_header):
    for first, header in ((0, ["Part", "Stock", "Days"]), (3, second_header)):
        if first:
            pdf.new_page()
        if header:
            pdf.row(100, header, bold=True)
        for index in range(3):
            pdf.row(115 + 15 * index, [f"Part {'ABCDEF'[first + index]}", str(10 + first + index), "7"])
    return pdf.tables()


def test_a_table_continues_on_the_next_page_without_its_repeated_header(pdf):
    [table] = stock_pages(pdf, ["Part", "Stock", "Days"])
    assert [row[1] for row in cells(table)] == ["Stock", "10", "11", "12", "13", "14", "15"]
    assert pdf.read().notes == ["Joined a table that runs from page 1 to page 2."]


def test_a_table_continues_on_a_page_that_has_no_header(pdf):
    [table] = stock_pages(pdf, None)
    assert cells(table)[-1] == ["Part F", "15", "7"]
    assert table.header_rows == 1


def test_a_table_with_another_header_is_another_table(pdf):
    assert len(stock_pages(pdf, ["Part", "Price", "Weight"])) == 2


def test_the_axis_of_a_chart_is_no_table(pdf):
    for index, value in enumerate(range(100, -1, -20)):
        pdf.row(100 + 20 * index, [str(value), f"0.{9 - index}"])
    assert pdf.tables() == []


def test_a_frame_around_prose_is_no_table(pdf):
    pdf.cell((55, 80, 470, 100), "Safety")
    pdf.page.draw_rect((55, 100, 470, 160))
    pdf.wrapped(60, 110, 400, PROSE)
    assert pdf.texts() == ["Safety", PROSE]
