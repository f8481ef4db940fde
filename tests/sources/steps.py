"""What an administrator does with a source, through the API."""

from foundation import jobs
from ingestion.models import Document
from tests.library import run_jobs

JSON = "application/json"


class Followed:
    """Documents are only queued for reading, unless a test runs the other jobs."""

    def __init__(self, api, source_id):
        self.api, self.id, self.url = api, source_id, f"/api/v1/sources/{source_id}"
        self.last = self._finish()

    def sync(self):
        assert self.api.post(f"{self.url}/sync").status_code == 202
        return self._finish()

    def change(self, **settings):
        response = self.api.patch(self.url, settings, JSON)
        assert response.status_code == 200, response.text
        return self._finish()

    def confirm(self):
        response = self.api.post(f"{self.url}/confirm", {"count": self.last["held_count"]}, JSON)
        assert response.status_code == 202, response.text
        return self._finish()

    def take_again(self, path):
        assert self.api.post(f"{self.url}/files/{self.files()[path]['id']}/take").status_code == 202
        return self._finish()

    def files(self):
        return {file["path"]: file for file in self.api.get(f"{self.url}/files").json()["items"]}

    def errors(self):
        return {path: file["error"]["code"] for path, file in self.files().items() if file["error"]}

    def document(self, path):
        return Document.objects.get(id=self.files()[path]["document_id"])

    def _finish(self):
        run_jobs(jobs.LONG_RUNNING)
        self.last = self.api.get(self.url).json()
        return self.last


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def notes(count):
    return {f"{number}.txt": f"Note {number}" for number in range(count)}


def names_in_use():
    return sorted(Document.objects.filter(trashed_at=None).values_list("name", flat=True))


def content(document):
    return (document.pending or document.current).file.read().decode()


def found(api, query):
    return [p["text"] for p in api.post("/api/v1/search", {"query": query}, JSON).json()["passages"]]
