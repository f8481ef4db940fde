from playwright.sync_api import expect

from tests.browser.steps import ask, prepare_to_ask
from tests.fake_llm import Failure, Reply

QUESTION = "What are the rent and the deposit?"
FACTS = ["The rent is 900 euros a month.", "The deposit is 1800 euros."]


def test_after_an_error_a_retry_streams_claims_that_survive_a_reload(page, product):
    prepare_to_ask(page, "Leases", {"lease.txt": " ".join(FACTS).encode()}, allow_llm=True)
    product.llm.script(Failure(401))
    expect(ask(page, QUESTION)).to_contain_text("could not be answered")

    reply = " ".join(f"{fact} [1]" for fact in FACTS)
    product.llm.resumed.clear()
    paused = Reply(reply, pause_after=reply.index("deposit"))
    product.llm.script(paused)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".claim")).to_contain_text(FACTS[:1])
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)
    expect(page.get_by_label("Question")).to_be_focused()
    asked = len(product.llm.requests)
    page.reload()
    expect(page.locator(".claim")).to_have_count(1)
    expect(page.locator(".working")).to_be_visible()
    product.llm.resume()
    expect(page.locator(".working")).to_have_count(0)
    expect(page.locator(".claim")).to_contain_text(FACTS)
    expect(page.locator(".turn")).to_have_count(1)
    assert len(product.llm.requests) == asked

    page.get_by_role("button", name="Not helpful").click()
    page.get_by_label("Comment").fill("The rent has gone up.")
    page.get_by_role("button", name="Send comment").click()
    expect(page.get_by_text("Comment sent")).to_be_visible()
    expect(page.get_by_role("button", name="Not helpful")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert f"{FACTS[0]} [1]" in page.evaluate("navigator.clipboard.readText()")
