"""An owner, an editor and a viewer at work in one collection. Each test walks through many small things."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    PASSWORD,
    PATIENCE,
    ask,
    choose_files,
    create_collection,
    is_too_wide,
    posts_from,
    press,
    send_twice,
    visit,
)
from tests.browser.test_use_the_portal import serious_violations
from tests.files import locked_pdf, scanned_pdf, typed_pdf

DEPOT = "Depot " + "X" * 150
LONG_FILE = "y" * 180 + ".txt"
PARTS = "Part,Description,Stock\n" + "".join(
    f"FX-{1000 + n},{['Hex bolt', 'Washer', 'Steel bracket'][n % 3]},{n}\n" for n in range(120)
)
_team = {}  # The collection's address and its members' cookies. Making them takes too long to repeat.


@pytest.fixture
def team(page, new_page, product):
    if not _team:
        create_collection(page, DEPOT)
        address = page.url
        # Early, since a sync waits for a file that has just been written.
        (product.shared_folder / "torn.pdf").write_bytes(b"%PDF-1.7 torn")
        page.goto("/people")
        page.get_by_label("E-mail addresses").fill("editor@example.org viewer@example.org")
        press(page, "Invite")
        links = page.locator(".secret code").all_inner_texts()
        page.reload()
        expect(page.get_by_text("their links still work")).to_be_visible()
        for role, link in zip(("editor", "viewer"), links, strict=True):
            _team[role] = join(new_page(signed_in=False), link)
            page.goto(f"{address}/sharing")
            page.get_by_label("Person or group").select_option(label=role)
            page.get_by_label("Role").select_option(role)
            press(page, "Share")
        _team["address"] = address

    def as_member(role, **options):
        member = new_page(signed_in=False, **options)
        member.context.add_cookies(_team[role])
        member.goto(_team["address"])
        return member

    page.goto(_team["address"])
    return as_member


def join(page, link):
    page.goto(link)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    sent = posts_from(page)
    send_twice(page, "Create account")
    expect(page.get_by_role("heading", name="Nothing to ask about yet")).to_be_visible()
    assert len(sent) == 1
    return page.context.cookies()


def row(page, name):
    return page.locator("tbody tr", has_text=name)


def upload(page, files):
    choose_files(page, files)
    for name in files:
        expect(row(page, name).locator(".status:is(.ready, .failed)")).to_be_visible()


def test_an_editor_keeps_the_list_in_order(team):
    editor = team("editor")
    address, names = editor.url, editor.locator("td.main > a")
    old, new = typed_pdf("The forklift limit is 5 km/h.", author="Quill"), b"The forklift limit is 8 km/h."
    broken = {f"broken-{n}.pdf": b"%PDF-1.7 " + bytes([65 + n]) for n in range(3)}
    upload(
        editor, {"limits.pdf": old, "speeds.txt": new, LONG_FILE: b"Gloves are kept by the gate.", **broken}
    )

    visit(editor, "Failed 3")
    editor.get_by_label("Select all on this page").check()
    editor.evaluate("htmx.trigger(document.body, 'uploaded')")  # As while files are read.
    expect(editor.locator("#documents.htmx-request")).to_have_count(0)
    expect(editor.get_by_text("3 selected")).to_be_visible()
    press(editor, "Trash")
    send_twice(editor, "Move to the trash")
    expect(editor.get_by_text("Moved 3 documents to the trash.")).to_be_visible()

    editor.goto(address)
    choose_files(editor, {"copy.txt": new, "broken-0.pdf": broken["broken-0.pdf"]})
    expect(editor.get_by_text("copy.txt: already here as speeds.txt")).to_be_visible()
    expect(editor.get_by_text("broken-0.pdf: back from the trash")).to_be_visible()
    visit(editor, re.compile("^Document$"))
    expect(names).to_have_text(["broken-0.pdf", "limits.pdf", "speeds.txt", LONG_FILE])
    for name in ("limits.pdf", "speeds.txt"):
        editor.get_by_label(f"Select {name}").check()
    press(editor, "Change details")
    editor.get_by_label("Tags").fill("x" * 501)
    press(editor, "Change")
    expect(editor.locator(".errorlist")).to_have_text(
        "This cannot be saved: it can have at most 500 characters."
    )
    editor.get_by_label("Tags").fill("safety")
    press(editor, "Change")
    editor.get_by_label("Find by name or any detail").fill("safety quill")
    expect(names).to_have_text(["limits.pdf"])
    visit(editor, "Rename or edit limits.pdf")
    editor.get_by_label("Name", exact=True).first.fill("Old limits")
    press(editor, "Save")
    expect(editor.get_by_role("heading", name="Old limits.pdf")).to_be_visible()

    visit(editor, "Replace")
    editor.get_by_label("The new file").set_input_files(
        {"name": "l.pdf", "mimeType": "", "buffer": locked_pdf("x")}
    )
    press(editor, "Replace")
    expect(editor.get_by_text("Version 1 still answers")).to_be_visible()
    phone = team("editor", width=360)
    phone.get_by_label("Select speeds.txt").check()
    assert not is_too_wide(phone) and serious_violations(phone) == []
    press(editor, "Discard version 2")
    expect(editor.locator(".status.ready")).to_be_visible()

    editor.goto(address)
    visit(editor, re.compile("^speeds.txt"), "Change")
    with editor.expect_navigation():
        editor.locator(".offer", has_text="Old limits.pdf").get_by_role("button", name="Supersede it").click()
    editor.goto(address)
    visit(editor, "Delete speeds.txt")
    expect(editor.locator(".notice.warn")).to_contain_text("answers again: Old limits.pdf")
    create_collection(editor, "Spares", allow_llm=True)
    editor.goto(address)
    editor.get_by_label("Select broken-0.pdf").check()
    press(editor, "Read again")
    editor.get_by_label("Select broken-0.pdf").check()
    press(editor, "Move")
    editor.get_by_label("To", exact=True).select_option(
        label=editor.locator("option", has_text="Spares").inner_text()
    )
    press(editor, "Move")
    expect(editor.get_by_text("Moved 1 document.")).to_be_visible()
    for path in ("/trash", "/collections", "/review", "/duplicates", "/keys"):
        phone.goto(path)
        assert not is_too_wide(phone), path


def test_two_editors_correct_one_scan(team, page):
    editor, images = team("editor"), []
    upload(editor, {"gate.pdf": scanned_pdf("The gate code is 4471 from today.")})
    editor.route("**/pages/1", lambda route: images.append(route))
    editor.get_by_role("link", name="gate.pdf", exact=True).click(no_wait_after=True)
    editor.wait_for_url("**/documents/*", wait_until="domcontentloaded")
    expect(editor.locator(".sheet")).to_be_visible()
    expect(editor.locator(".sheet svg")).to_be_hidden()
    editor.unroute("**/pages/1")
    expect(editor.locator(".sheet svg")).to_be_visible()

    visit(editor, "Correct its text")
    page.goto(editor.url)
    editor.locator("#text").fill("")
    press(editor, "Accept this text")
    expect(editor.get_by_role("alert")).to_contain_text("cannot be emptied")
    for person, code in ((page, "1111"), (editor, "2222")):
        person.locator("#text").fill(f"The gate code is {code}.")
        press(person, "Accept this text")
    expect(editor.locator(".theirs")).to_have_text("The gate code is 1111.")
    expect(editor.locator("#text")).to_have_value("The gate code is 2222.")
    press(editor, "Accept this text")
    expect(editor.get_by_text("Page 1 was corrected.")).to_be_visible()


def test_a_viewer_searches_and_reports_and_the_team_follows_it_up(team, page):
    editor, viewer = team("editor"), team("viewer")
    upload(editor, {"parts.csv": PARTS.encode()})
    viewer.goto("/search?q=FX-1077")
    visit(viewer, "English")
    expect(viewer.locator(".snippet mark")).to_have_text(["FX-1077"])
    viewer.locator(".citation").click()
    expect(viewer.locator("tr.quoted")).to_have_text(re.compile(r"FX-1077\s*Steel bracket\s*77"))
    viewer.goto("/search?q=FX-9077")
    expect(viewer.get_by_text("“FX-9077” occurs nowhere")).to_be_visible()

    question = "When does the sauna open?"
    viewer.goto("/")
    sent = posts_from(viewer)
    viewer.get_by_label("Question").fill(question)
    # Enter comes again just when the first question has been taken.
    viewer.evaluate("addEventListener('htmx:afterRequest', e => setTimeout(() => e.target.requestSubmit()))")
    viewer.keyboard.press("Enter")
    expect(viewer.locator(".verdict")).to_be_visible()
    expect(viewer.get_by_label("Question")).to_be_focused()
    assert len(sent) == 1
    viewer.get_by_role("button", name="Show this question to the owner").click()
    viewer.get_by_role("button", name="Show it").click()
    expect(viewer.get_by_role("button", name="Take back")).to_be_focused()
    viewer.reload()
    expect(viewer.get_by_text(f"to admin, who owns {DEPOT}")).to_be_visible()
    viewer.get_by_role("button", name="Not helpful").click()
    visit(viewer, "Make it a golden question")
    viewer.get_by_label("Right answers").fill("six")
    press(viewer, "Save")

    upload(editor, {"sauna.txt": b"The sauna opens at six in the evening."})
    visit(page, "Unanswered", "Ask again")
    press(page, "Ask")
    expect(page.locator(".claims")).to_contain_text("six")
    expect(page.locator(".working")).to_have_count(0)
    page.goto(f"/?collection={editor.url.rpartition('/')[2]}")
    ask(page, "Who tunes the piano?").get_by_role("button", name="Show this question").click()
    page.get_by_role("button", name="Show it").click()
    expect(page.get_by_role("button", name="Take back")).to_be_visible()
    page.goto(f"{editor.url}/unanswered")
    expect(page.locator("td.main bdi")).to_have_text(["Who tunes the piano?"])
    press(page, "Dismiss")
    expect(page.get_by_text("No gaps to show")).to_be_visible()

    editor.reload()
    visit(editor, "1 to approve")
    press(editor, "Approve")
    visit(editor, "Write a question")
    editor.get_by_label("Question", exact=True).fill("How many of FX-1077 are in stock?")
    editor.get_by_label("Document", exact=True).fill("parts.csv")
    editor.get_by_label("Quote").fill("FX-1077")
    press(editor, "Save")
    visit(editor, "Runs")
    press(editor, "Start")
    expect(editor.get_by_role("row", name="hit@5 1.000")).to_be_visible()
    visit(editor, "Runs")
    editor.get_by_text("Switch parts of search off").click()
    editor.get_by_label("rerank").check()
    press(editor, "Start")
    visit(editor, "Compare with the run before")
    expect(editor.get_by_role("row", name="Switched off nothing rerank")).to_be_visible()
    assert serious_violations(editor) == []
    phone = team("editor", width=360)
    for tab in ("golden", "runs", "inspector?question=sauna"):
        phone.goto(f"{_team['address']}/{tab}")
        assert not is_too_wide(phone), tab


def test_a_newcomer_waits_for_documents_and_finds_an_old_conversation(page, new_page):
    page.goto("/people")
    page.get_by_label("E-mail addresses").fill("newcomer@example.org")
    press(page, "Invite")
    join(new_page(signed_in=False), page.locator(".secret code").inner_text())
    newcomer = new_page(signed_in=False)
    newcomer.goto("/")
    newcomer.get_by_label("Username or e-mail address").fill("NewComer@Example.org")
    newcomer.get_by_label("Password").fill(PASSWORD)
    press(newcomer, "Sign in")
    token = {"csrfmiddlewaretoken": newcomer.locator("[name=csrfmiddlewaretoken]").first.input_value()}
    oldest, *_ = (
        newcomer.request.post("/questions", form=token | {"question": f"{n}?"}).url for n in range(41)
    )
    newcomer.goto(oldest)
    expect(newcomer.get_by_label("Delete this conversation")).to_be_visible()

    create_collection(newcomer, "Scans")
    choose_files(newcomer, {"slow.pdf": scanned_pdf("The lift is serviced in May.")})
    expect(newcomer.get_by_text("1 uploaded")).to_be_visible()
    newcomer.goto("/")
    expect(newcomer.get_by_text("Your documents are being read")).to_be_visible()
    expect(ask(newcomer, "When is the lift serviced?")).to_contain_text("May")


def test_an_administrator_manages_people_and_sources(team, page, product):
    page.goto("/keys")
    page.get_by_label("Name").fill("Reloaded")
    press(page, "Create key")
    page.reload()
    expect(row(page, "Reloaded")).to_have_count(1)

    page.goto("/people")
    visit(page, re.compile("^admin$"))
    page.get_by_label("Active").uncheck()
    press(page, "Save")
    expect(page.get_by_text("Nobody else could administer")).to_be_visible()
    page.goto("/admin/auth/group/add/")
    page.get_by_label("Name").fill("Crew")
    page.get_by_role("option", name="viewer", exact=True).dblclick()
    send_twice(page, "Save")
    expect(row(page, "Crew").locator(".field-members")).to_have_text("1")

    for _ in range(2):
        page.goto("/admin/sources/source/add/")
        page.get_by_label("Name:", exact=True).fill("Share")
        page.locator("#id_collection").select_option(
            label=page.locator("option", has_text=DEPOT).inner_text()
        )
        page.get_by_label("Kind").select_option("folder")
        page.get_by_label("Location").fill(str(product.shared_folder))
        press(page, "Save")
    expect(page.locator(".errorlist")).to_contain_text("brings these files into this collection already")
    page.goto(_team["address"])
    for _ in range(PATIENCE // 500):
        if row(page, "torn.pdf").locator(".status.failed").count():
            break
        page.wait_for_timeout(500)
        page.reload()
    page.goto("/admin/operations/deadletter/")
    expect(row(page, "torn.pdf").locator(".field-collection")).to_contain_text("Depot")
    page.goto("/admin/sources/sourcefile/")
    expect(row(page, "torn.pdf").locator(".field-status")).to_have_text("Failed")

    page.goto(_team["address"])
    visit(page, "Ask this collection")
    ask(page, "Where is the gate?")
    expect(page.locator(".alert-banner")).to_be_visible()
    expect(page.get_by_role("button", name="Ask", exact=True)).to_be_in_viewport(ratio=1)

    page.goto("/people")
    visit(page, re.compile("^editor$"))
    page.get_by_label("Administrator").check()
    press(page, "Save and continue editing")
    assert team("editor").goto("/admin/auth/user/").ok
    page.get_by_label("Administrator").uncheck()
    press(page, "Save")
