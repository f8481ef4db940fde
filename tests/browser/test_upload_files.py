from playwright.sync_api import expect

from tests.browser.steps import create_collection
from tests.files import locked_pdf


def drop(page, *paths):
    """As from the desktop, which a script inside the page cannot imitate for a folder."""
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 260, "data": data})


def test_a_dropped_folder_is_read_and_each_bad_file_fails_alone(page, tmp_path):
    (tmp_path / "folder" / "inner").mkdir(parents=True)
    files = {
        "folder/inner/pumps.md": b"# Pumps\n\nThey hum.",
        "folder/locked.pdf": locked_pdf("Secret"),
        "folder/empty.txt": b"",
        "folder/.DS_Store": b"clutter",
        "valves.txt": b"Valves leak.",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    create_collection(page, "Plant", allow_llm=True)
    page.get_by_text("Set a type, tags or other details").click()
    page.get_by_label("Document type").fill("Manual")
    drop(page, tmp_path / "folder", tmp_path / "valves.txt")

    expect(page.get_by_text("3 uploaded, 1 refused")).to_be_visible()
    expect(page.locator(".upload-notes")).to_contain_text("empty.txt: This file is empty.")
    expect(page.locator("tr", has_text="locked.pdf")).to_contain_text("Upload an unlocked copy.")
    expect(page.locator("tr", has_text="Manual").locator(".status.ready")).to_have_count(2)

    page.get_by_label("Find by name or any detail").fill("pump")
    expect(page.locator("td.main a")).to_have_text(["pumps.md"])
