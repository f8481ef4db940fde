"""Uses a release as its users do, and stores what it leaves, for every later release to open.

    python -m tests.upgrades.store_release CLONE

The data folder's database is stored as SQL, which is small, and the same on every processor.
"""

import json
import sys
import tempfile
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks import product
from tests.files import locked_pdf, scanned_pdf, typed_pdf
from tests.upgrades import interface
from tests.upgrades.installations import (
    PASSWORD,
    RELEASES,
    USER,
    WIKI_SECRET,
    WIKI_USER,
    Api,
    run_on_database,
    wiki_page,
)

SETTINGS = {
    "RAG_LOG_LEVEL": "warning",
    "RAG_SOURCE_PRIVATE_HOSTS": "127.0.0.1",
    "DJANGO_SUPERUSER_PASSWORD": PASSWORD,
}
QUESTIONS = [
    "What does a day ticket for the ferry cost?",
    "How long may a visiting boat stay at the quay?",
    "What is the boathouse code?",
    "What is the depth of berth Heron?",
]


def upload(api, collection, name, content, **fields):
    return api.post(f"/collections/{collection}/documents", files={"file": (name, content)}, data=fields)


def use(api, wiki):
    collection = api.post("/collections", {"name": "Harbour"})["id"]
    files = {
        "rules.pdf": typed_pdf(
            "Swimming is forbidden.", "A visiting boat may stay at the quay for 3 nights."
        ),
        "boathouse.pdf": scanned_pdf("The boathouse code is 4471 from today."),
        "berths.csv": "Berth,Length,Depth\nGull,12,2.5\nHeron,18,3.5\nTern,9,1.5\n",
        "locked.pdf": locked_pdf("Nobody reads this."),
    }
    for name, content in files.items():
        upload(api, collection, name, content)
    upload(api, collection, "fares.md", "# Fares\n\nA day ticket for the ferry costs 7 euros.", key="fares")
    source = {"name": "Wiki", "collection": collection, "kind": "page", "location": wiki, "pause_seconds": 0}
    api.post("/sources", source | {"every_minutes": None, "username": WIKI_USER, "secret": WIKI_SECRET})
    api.wait_for_jobs()
    answers = [api.post("/ask", {"question": question}) for question in QUESTIONS]
    assert all(answer["citations"] for answer in answers), answers
    answers.append(api.post("/ask", {"question": "Who won the chess cup?"}))
    api.post(f"/answers/{answers[0]['id']}/feedback", {"helpful": True, "comment": "«Naïve» 保証\t\\N"})
    upload(api, collection, "fares.md", "# Fares\n\nA day ticket for the ferry costs 9 euros.", key="fares")
    golden = {
        "question": QUESTIONS[1],
        "answers": ["3 nights"],
        "evidence": [{"document": "rules.pdf", "page": 2}],
    }
    api.post(f"/collections/{collection}/questions", golden)
    api.post(f"/collections/{collection}/runs", {"ask": True})
    api.wait_for_jobs()
    return collection, [answer["id"] for answer in answers]


def leave_work_waiting(api, collection):
    """With no worker. A cancelled job is a dead letter that a retry can finish."""
    upload(api, collection, "bicycles.txt", "Bicycles stay on the upper deck.")
    [job] = api.items("/jobs")
    api.post(f"/jobs/{job['id']}/cancel")
    upload(api, collection, "dogs.txt", "Dogs travel free on the lower deck.")
    api.post(f"/sources/{api.items('/sources')[0]['id']}/sync")
    api.post(f"/collections/{collection}/runs", {})
    assert len(api.items("/jobs")) == 3 and len(api.items("/dead-letters")) == 2


def documented(clone, server, api):
    manual = "\n".join(page.read_text() for page in sorted(clone.glob("docs/*.md")))
    commands = {path.stem for path in clone.glob("[!.]*/**/management/commands/[!_]*.py")}
    return {
        "api": sorted(
            {n for n in interface.api_names(api.get("/openapi.json")) if interface.is_documented(n, manual)}
        ),
        "commands": {
            name: sorted(interface.options_in(server.command(name, "--help")) & interface.options_in(manual))
            for name in sorted(commands)
        },
        "settings": sorted(interface.settings_in(manual)),
        "examples": interface.examples_in(clone / "docs"),
    }


def store_data_folder(data_dir, path):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=9) as archive:
        archive.writestr("database.sql", run_on_database(data_dir, "pg_dump"))
        files = [*data_dir.glob("originals/**/*"), *data_dir.glob("postgres/*/PG_VERSION")]
        for file in filter(Path.is_file, files):
            archive.write(file, file.relative_to(data_dir))


def main(clone):
    product.MANAGE[1] = str(clone / "manage.py")
    folder = RELEASES / tomllib.loads((clone / "pyproject.toml").read_text())["project"]["version"]
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as data, wiki_page() as wiki:
        with product.serving(Path(data), SETTINGS) as server:
            server.command(
                "createsuperuser", "--no-input", f"--username={USER}", "--email=keeper@example.org"
            )
            key = server.command("apikey", USER)
            collection, answers = use(Api(server, key), wiki)
        with product.serving(Path(data), SETTINGS, "web") as server:
            leave_work_waiting(api := Api(server, key), collection)
            seen = {
                "key": key,
                "collection": collection,
                "documents": api.items(f"/collections/{collection}/documents"),
                "dead_letters": api.items("/dead-letters"),
                "answers": [api.get(f"/answers/{answer}") for answer in answers],
                "receipt": api.get(f"/answers/{answers[1]}/receipt"),
            }
            for name, content in {"seen": seen, "documented": documented(clone, server, api)}.items():
                (folder / f"{name}.json").write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")
            server.command("export", str(folder / "export.zip"))
        store_data_folder(Path(data), folder / "data-folder.zip")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
