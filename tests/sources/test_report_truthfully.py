from tests.library import run_jobs
from tests.sources.steps import names_in_use, write


def test_a_file_that_was_taken_but_not_read_has_failed(folder, follow, admin_api, client, administrator):
    write(folder, {"fares.txt": "A ticket costs 7 euros.", "broken.pdf": "%PDF-1.7 and no more"})
    source = follow("folder", folder)
    run_jobs()
    write(folder, {"fares.txt": "... --- ..."})
    source.sync()
    run_jobs()
    files = source.files()
    assert {file["state"] for file in files.values()} == {"failed"}
    assert [path for path, file in files.items() if "still answers" in file["error"]["message"]] == [
        "fares.txt"
    ]
    assert admin_api.get(source.url).json()["failed_count"] == 2
    client.force_login(administrator)
    assert "An earlier version still answers" in client.get("/admin/sources/sourcefile/?state=failed").text

    write(folder, {"fares.txt": "A ticket costs 8 euros."})
    source.sync()
    run_jobs()
    assert (source.files()["fares.txt"]["state"], list(source.errors())) == ("synced", ["broken.pdf"])


def test_a_source_whose_files_another_brings_is_refused(folder, post_source):
    for name in ("inner", "inner-2"):
        (folder / name).mkdir()
    assert post_source("folder", folder / "inner").status_code == 201
    for same in (f"{folder}/inner/", f"{folder}/inner-2/../inner", folder):
        assert "already" in post_source("folder", same).json()["message"]
    assert post_source("folder", folder / "inner-2").status_code == 201
    assert post_source("folder", folder, exclude=["inner*", " "]).status_code == 201
    assert post_source("site", "https://wiki.test/help/").status_code == 201
    assert post_source("page", "http://www.wiki.test/help#top").status_code == 422
    assert post_source("page", "https://wiki.test/help?page=2").status_code == 201


def test_a_sites_first_page_is_named_by_its_title(site, follow):
    site.put(
        "/", "<!doctype html><title>Help / Ferries</title><p>A ferry ticket costs 7 euros, all year round."
    )
    follow("page", site.url)
    assert names_in_use() == ["Help - Ferries.html"]
