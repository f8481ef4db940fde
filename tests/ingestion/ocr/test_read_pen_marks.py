import pymupdf

from ingestion.ocr.engine import recognize
from ingestion.ocr.storage import from_json, to_json
from ingestion.readers.pdf import assemble, layout_of_scan
from ingestion.text.blocks import as_markdown
from tests.ingestion.ocr.pictures import new_page, picture_of


def test_tick_boxes_and_struck_out_words_are_seen_in_a_scan():
    page = new_page()
    page.insert_text((20, 30), "The engineer checked the boiler on Monday.", fontsize=11)
    page.insert_text((20, 60), "Dogs pay 120", fontsize=11)
    page.draw_line((20, 57), (20 + pymupdf.get_text_length("Dogs pay 120", fontsize=11), 57), width=0.8)
    for x, label in (20, "Safe to use"), (126, "Yes"), (186, "No"):
        page.insert_text((x, 100), label, fontsize=11)
    page.draw_rect((110, 91, 120, 101))
    page.draw_rect((170, 91, 180, 101))
    page.draw_polyline([(172, 95), (175, 99), (182, 89)], closePath=False)
    scan = from_json(to_json(recognize(picture_of(page, 300), 1)))
    shown = as_markdown(assemble([layout_of_scan(scan)]).blocks).split("\n\n")
    assert shown[0] == "The engineer checked the boiler on Monday."
    assert shown[1:] == ["[struck out: Dogs pay 120]", "Safe to use ☐ Yes ☒ No"]
