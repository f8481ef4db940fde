"""What a person does in the portal."""

import io

import pytesseract
from PIL import Image, ImageOps
from playwright.sync_api import expect

USERNAME, PASSWORD = "admin", "tall-green-door"
PATIENCE = 90_000  # Milliseconds.


def create_collection(page, name, allow_llm=False):
    page.goto("/collections")
    page.get_by_label("Name of a new collection").fill(name)
    page.get_by_role("button", name="Create").click()
    if not allow_llm:
        page.get_by_role("link", name="Settings").click()
        page.get_by_label("Allow the LLM").uncheck()
        page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Drop files or folders here")).to_be_visible()
    page.wait_for_load_state()


def choose_files(page, files):
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.get_by_label("Choose files").set_input_files(chosen)


def prepare_to_ask(page, name, files, allow_llm=False):
    create_collection(page, name, allow_llm)
    choose_files(page, files)
    expect(page.locator(".status.ready")).to_have_count(len(files))
    page.get_by_role("link", name="Ask this collection").click()
    page.wait_for_load_state()


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.get_by_label("Question").press("Enter")
    turn = page.locator(".turn", has_text=question)
    expect(turn).to_be_visible()
    return turn


def words_under_highlight(page):
    """Reads the page image itself where the highlight is drawn, once that is in sight."""
    highlight, image = page.locator("rect.highlight"), page.locator(".sheet img")
    expect(highlight).to_be_in_viewport(ratio=0.99)
    expect(image).to_have_js_property("complete", True)
    picture = Image.open(io.BytesIO(page.request.get(image.get_attribute("src")).body()))
    box, frame = highlight.bounding_box(), image.bounding_box()
    across, down = picture.width / frame["width"], picture.height / frame["height"]
    left, top = (box["x"] - frame["x"]) * across, (box["y"] - frame["y"]) * down
    strip = picture.crop((left, top, left + box["width"] * across, top + box["height"] * down))
    return pytesseract.image_to_string(ImageOps.expand(strip, 20, "white"), config="--psm 6").strip()


def press(page, name):
    """A button that leads to another page, whose scripts then have run."""
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def visit(page, *links):
    for name in links:
        with page.expect_navigation():
            page.get_by_role("link", name=name).first.click()


def posts_from(page):
    """The addresses that it posts to from now on."""
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    return sent


def send_twice(page, button):
    """The second click comes when the first request is under way, and before the next page is there."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).evaluate(
            "button => { button.click(); setTimeout(() => button.click(), 15); }"
        )


def is_too_wide(page):
    """Whether the page, or a list in it, has to be scrolled sideways."""
    return page.evaluate(
        """[document.documentElement, ...document.querySelectorAll(".card.flush:not(:has(.trials))")]
        .some(box => box.scrollWidth > box.clientWidth)"""
    )
