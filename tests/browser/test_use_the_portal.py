"""The sample collection, used by keyboard and checked by axe."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import ask


@pytest.fixture
def sample(page):
    """The address of the sample collection. Adding it again changes nothing."""
    page.goto("/collections")
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    address = page.request.post("/collections/sample", form={"csrfmiddlewaretoken": token}).url
    page.goto(f"{address}/settings")
    page.get_by_label("Allow the LLM").uncheck()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".status.ready")).to_have_count(3)
    return address


def open_ask_page(page, sample):
    page.goto(f"/?collection={sample.rpartition('/')[2]}")


def serious_violations(page):
    # To preload style sheets, axe would put them inline, which the security policy forbids.
    violations = (
        Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    )
    return [
        f"{page.url}: {violation['id']} at {node['target']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def test_by_keyboard_a_document_is_named_and_its_quote_previewed_and_opened(page, sample):
    open_ask_page(page, sample)
    page.get_by_label("Question").press_sequentially("@staff")
    expect(page.get_by_role("option")).to_have_text(["Staff handbook.pdf Sample"])
    assert serious_violations(page) == []
    page.keyboard.press("Enter")
    expect(page.get_by_label("Question")).to_have_value("")
    turn = ask(page, "How many unused days of leave may be carried over?")
    expect(turn.locator(".limits")).to_contain_text("Staff handbook.pdf")
    marker, preview = turn.locator("a.marker"), page.get_by_role("tooltip")
    page.wait_for_load_state()

    marker.hover()
    expect(preview).to_contain_text("Up to five unused days")
    page.keyboard.press("Escape")
    expect(preview).to_be_hidden()
    marker.focus()
    expect(preview).to_contain_text("Staff handbook.pdf, page 2")
    page.keyboard.press("Enter")
    expect(page.locator("#source")).to_be_focused()

    sheet = page.locator(".sheet")
    width = sheet.bounding_box()["width"]
    page.locator("[data-zoom='1'][aria-disabled=false]").press("Enter")
    page.get_by_label("Previous page").press("Enter")
    expect(page.get_by_alt_text("Page 1")).to_be_visible()
    assert sheet.bounding_box()["width"] > 1.4 * width
    page.locator(".text-layer tspan", has_text="Overtime").dblclick()
    assert page.evaluate("getSelection().toString()").strip() == "Overtime"
    page.keyboard.press("Escape")
    expect(marker).to_be_focused()

    page.get_by_label("Rename this conversation").press("Enter")
    page.get_by_label("Title").fill("Holidays")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Holidays · Footnote")
    page.wait_for_load_state()
    page.get_by_label("Find a conversation").fill("no such words")
    expect(page.get_by_text("No title or question has these words.")).to_be_visible()


def test_on_a_phone_in_the_dark_the_source_steps_through_citations(new_page, sample):
    phone = new_page(width=390)
    phone.emulate_media(color_scheme="dark")
    open_ask_page(phone, sample)
    phone.locator("#filters summary").click()
    phone.get_by_label("Manual").check()
    phone.keyboard.press("Escape")
    phone.get_by_role("button", name="How do I descale the coffee machine?").click()
    expect(phone.locator(".limits")).to_contain_text("Document type: Manual")
    expect(phone.locator(".record")).to_be_visible()
    phone.wait_for_load_state()
    assert serious_violations(phone) == []

    phone.locator("a.marker").first.click()
    expect(phone.locator("mark.highlight").last).to_contain_text("put the filter back")
    expect(phone.locator(".stepper")).to_be_hidden()  # All the steps are one quote.

    phone.goto(f"/search?q=leave&collection={sample.rpartition('/')[2]}")
    phone.locator(".citation").first.click()
    expect(phone.locator(".stepper")).to_contain_text("Source 1 of")
    first = phone.url
    phone.get_by_label("Next citation").click()
    expect(phone.locator(".stepper")).to_contain_text("Source 2 of")
    assert phone.url != first
    phone.get_by_label("Previous citation").click()
    expect(phone).to_have_url(first)
    assert serious_violations(phone) == []


def test_a_search_can_be_narrowed_while_a_source_is_open(page, sample):
    page.goto(f"/search?q=leave&collection={sample.rpartition('/')[2]}")
    page.locator(".citation").first.click()
    expect(page.locator("#source")).to_be_visible()
    page.get_by_role("link", name="Narrow").click()
    page.locator("#narrowing a", has_text="Facilities").click()
    expect(page.locator(".citation bdi")).to_have_text(["Coffee machine.md"])
    expect(page.locator(".snippet mark")).to_have_text(["leave"])


def test_axe_finds_nothing_serious_and_no_page_is_wider_than_a_phone(page, new_page, sample):
    document = page.get_by_role("link", name="Staff handbook.pdf", exact=True).get_attribute("href")
    phone = new_page(width=360)
    phone.emulate_media(color_scheme="dark")
    found = []
    for address in ("/search?q=days+of+leave", "/collections", sample, f"{sample}/settings", document):
        phone.goto(address)
        found += serious_violations(phone)
        assert phone.evaluate("document.documentElement.scrollWidth") == 360, address
    for address in ("/search?q=days+of+leave", sample):
        page.goto(address)
        found += serious_violations(page)
    stranger = new_page(signed_in=False)
    stranger.goto("/")
    assert found + serious_violations(stranger) == []


def test_the_admin_and_the_api_reference_work_under_the_security_policy(page, sample):
    page.goto("/admin/ingestion/document/")
    page.locator("#action-toggle").check()
    expect(page.locator("tr.selected").first).to_be_visible()
    page.get_by_role("link", name="Coffee machine.md").click()
    expect(page.get_by_label("Metadata")).to_be_editable()

    page.goto("/api/v1/docs")
    page.locator(".opblock-summary-path[data-path='/api/v1/collections']").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("unauthorized")
