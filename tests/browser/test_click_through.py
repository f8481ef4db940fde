import io
import re
from urllib.parse import urlsplit

import openpyxl
from playwright.sync_api import expect

from tests.browser.proxy import proxy_to
from tests.browser.steps import PASSWORD, USERNAME, ask, prepare_to_ask, words_under_highlight
from tests.files import scanned_pdf, typed_pdf

# Puts what follows it so low on the page that it is out of sight until the viewer scrolls.
LOW = "General notes come first." + "\n" * 38


def test_a_citation_opens_on_its_words_on_native_and_scanned_pages(page):
    leave, gate = "Employees receive 28 days of paid leave.", "The gate code is 4471."
    files = {
        "handbook.pdf": typed_pdf("Welcome to the company.", f"{LOW}Rest matters. {leave} Plan ahead."),
        "notice.pdf": scanned_pdf(f"{LOW}Visitors sign in. {gate} Drive slowly."),
    }
    prepare_to_ask(page, "Company", files)

    ask(page, "How many days of paid leave do employees receive?").locator("a.marker").click()
    assert words_under_highlight(page) == leave
    expect(page.get_by_alt_text("Page 2")).to_be_visible()
    expect(page.locator(".claims")).to_be_in_viewport()

    ask(page, "What is the gate code?").locator("a.marker").click()
    expect(page.locator(".viewer-name")).to_contain_text("notice.pdf")
    assert words_under_highlight(page) == gate

    page.go_back()
    expect(page.locator("#source")).to_be_hidden()
    expect(page.locator(".claims")).to_have_count(2)


def test_through_a_proxy_a_citation_to_an_oddly_named_file_opens_and_can_be_shared(new_page, product):
    launch = "The launch takes place on 14 September."
    with proxy_to(product.port) as port:
        page = new_page(port)
        prepare_to_ask(
            page, "Plans", {"Q3 plan #2.pdf": typed_pdf("Goals come first.", "Costs fall.", LOW + launch)}
        )
        ask(page, "When does the launch take place?").locator(".citation").first.click()
        assert words_under_highlight(page) == launch
        expect(page.get_by_alt_text("Page 3")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.suggested_filename == "Q3 plan #2.pdf"

        page.get_by_role("button", name="Copy link").click()
        expect(page.get_by_text("Copied.")).to_be_visible()
        link = page.evaluate("navigator.clipboard.readText()")
        assert link == page.url and urlsplit(link).port == port

        phone = new_page(port, signed_in=False, width=390)
        phone.goto(link)
        phone.get_by_label("Username").fill(USERNAME)
        phone.get_by_label("Password").fill(PASSWORD)
        phone.get_by_role("button", name="Sign in").click()
        assert words_under_highlight(phone) == launch


def test_a_citation_of_a_sheet_opens_at_its_row(page, product):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Nothing is kept on this sheet."])
    stock = book.create_sheet("Stock")
    stock.append(["Part", "Lead time"])
    for row in range(2, 301):
        stock.append(["Copper gasket", "17 days"] if row == 280 else [f"Bracket {row}", "5 days"])
    book.save(file)

    def cite_the_row(request):
        number = re.findall(r"<passage (\d+)>", request.user.partition("| Copper gasket")[0])[-1]
        return f"The lead time of the copper gasket is 17 days [{number}]."

    product.llm.script(cite_the_row)
    prepare_to_ask(page, "Warehouse", {"stock.xlsx": file.getvalue()}, allow_llm=True)

    turn = ask(page, "What is the lead time of the copper gasket?")
    expect(turn.locator(".record")).to_be_visible()
    assert "sheet Stock, row 280" in turn.inner_text()
    turn.locator("a.marker").click()
    expect(page.locator("tr.quoted > *")).to_have_text(["280", "Copper gasket", "17 days"])
    expect(page.locator("mark", has_text="17 days")).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("columnheader", name="Lead time")).to_be_in_viewport()
