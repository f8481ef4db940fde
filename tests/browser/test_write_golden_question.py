from playwright.sync_api import expect

from tests.browser.steps import ask, prepare_to_ask
from tests.files import typed_pdf


def drag_over(page, first, last):
    start, end = (page.locator("tspan", has_text=word).bounding_box() for word in (first, last))
    page.mouse.move(start["x"] + 1, start["y"] + start["height"] / 2)
    page.mouse.down()
    page.mouse.move(end["x"] + end["width"] - 1, end["y"] + end["height"] / 2, steps=3)
    page.mouse.up()


def test_a_selection_on_a_page_becomes_a_question_that_the_worker_scores(page):
    sentence = "The warranty of the oven lasts 27 months from delivery."
    prepare_to_ask(page, "Ovens", {"oven.pdf": typed_pdf(f"Keep the receipt. {sentence} Call us.")})
    ask(page, "How long does the warranty of the oven last?").locator("a.marker").click()
    offer = page.get_by_role("link", name="Write a golden question about this")
    expect(page.locator(".sheet img")).to_have_js_property("complete", True)
    expect(offer).to_be_hidden()

    drag_over(page, "27", "months")
    offer.click()
    expect(page.locator("blockquote")).to_have_text(sentence)
    expect(page.get_by_label("Right answers")).to_have_value("27 months")
    page.get_by_label("Question").fill("How long is the oven under warranty?")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("rect.highlight")).to_be_visible()

    page.goto("/collections")
    for link in ("Ovens", "Quality", "Runs"):
        page.get_by_role("link", name=link).click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("row", name="hit@1 1.000")).to_be_visible()
