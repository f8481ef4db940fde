import pymupdf

TOPICS = ["Valves are checked.", "Pipes are drained.", "Seals are greased.", "Logs are signed."]


def pages(pdf, decorate):
    for number, topic in enumerate(TOPICS, 1):
        if number > 1:
            pdf.new_page()
        pdf.text(60, 300, topic)
        decorate(number)


def test_a_running_header_is_kept_once_and_page_numbers_go(pdf):
    def decorate(number):
        pdf.text(60, 40, "Harbour works handbook")
        pdf.text(280, 770, f"Page {number + 10} of 14")

    pages(pdf, decorate)
    assert pdf.texts() == ["Harbour works handbook", *TOPICS]
    assert pdf.read().notes == [
        "Kept the header “Harbour works handbook” once, and dropped its repeats (3).",
        "Dropped 4 page numbers.",
    ]


def test_a_footer_that_holds_the_page_number_goes(pdf):
    pages(pdf, lambda number: pdf.text(60, 770, f"Harbour works 2024 handbook {number}", size=8))
    assert pdf.texts() == [TOPICS[0], "Harbour works 2024 handbook 1", *TOPICS[1:]]


def test_a_slanted_watermark_goes(pdf):
    slant = (pymupdf.Point(150, 500), pymupdf.Matrix(45))
    pages(pdf, lambda _: pdf.text(150, 500, "DRAFT COPY", size=60, morph=slant))
    assert pdf.texts() == TOPICS
    assert "DRAFT COPY" in pdf.read().notes[0]


def test_lines_that_differ_in_their_numbers_are_content(pdf):
    def decorate(number):
        pdf.text(60, 40, f"Invoice {number}")
        pdf.text(60, 770, f"Total due this month: {number * 37}")

    pages(pdf, decorate)
    assert len(pdf.texts()) == 12


def test_text_repeated_in_the_middle_of_pages_is_content(pdf):
    pages(pdf, lambda _: pdf.text(60, 400, "Wear gloves."))
    assert pdf.texts().count("Wear gloves.") == 4


def test_a_single_page_keeps_everything(pdf):
    pdf.text(60, 40, "Harbour works handbook")
    pdf.text(60, 300, TOPICS[0])
    pdf.text(280, 770, "7")
    assert pdf.texts() == ["Harbour works handbook", TOPICS[0], "7"]


def test_a_numbered_footer_goes_wherever_the_text_of_its_page_ends(pdf):
    for number in range(1, 9):
        pdf.text(60, 200, f"Step {'ABCDEFGH'[number - 1]} is done.")
        pdf.text(400, 300 + 40 * number, f"Harbour works handbook {number}", size=8)
        pdf.new_page()
    assert pdf.markdown().count("handbook") == 1
