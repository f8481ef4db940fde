"""How long re-syncing a folder of unchanged files takes, beside their first ingestion. The target is under 2%.

python -m benchmarks.stress.resync [--files 10000]

The files are one sentence each. That is the hard case: larger ones slow the first ingestion, and not the re-sync.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.product import serving
from benchmarks.shared import print_header, print_row

TARGET = 0.02
RESYNCS = 3
STUCK_SECONDS = 300
QUIET_SECONDS = 10  # A sync waits until new files are this old, which must not count as ingestion.


def write_files(folder: Path, count: int) -> None:
    for number in range(count):
        path = folder / f"shelf {number // 100}" / f"note {number}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"The parcel with the number {number} is kept on shelf {number // 100} of the store.")


def call(api: httpx2.Client, method: str, path: str, **options: Any) -> Any:
    return api.request(method, path, **options).raise_for_status().json()


def wait_for_sync(api: httpx2.Client, source_id: str, counts: dict[str, int], pause: float) -> None:
    while (source := call(api, "GET", f"/sources/{source_id}"))["state"] in ("queued", "syncing"):
        time.sleep(pause)
    if source["counts"] != counts:
        raise SystemExit(f"The sync gave {source['counts']}, not {counts}. Its error: {source['error']}")


def wait_until_ready(api: httpx2.Client, collection_id: str, count: int) -> None:
    ready, progressed_at = 0, time.monotonic()
    while ready < count:
        page = call(api, "GET", f"/collections/{collection_id}/documents", params={"offset": ready})["items"]
        statuses = [document["status"] for document in page]
        if "failed" in statuses:
            raise SystemExit(f"A document failed: {page[statuses.index('failed')]['error']}")
        done = next((at for at, status in enumerate(statuses) if status != "ready"), len(page))
        if done:
            ready, progressed_at = ready + done, time.monotonic()
        elif time.monotonic() - progressed_at > STUCK_SECONDS:
            raise SystemExit(f"{page[0]['name']} is still {statuses[0]} after {STUCK_SECONDS} seconds.")
        time.sleep(1 if done < len(page) else 0)


def measure(api: httpx2.Client, folder: str, count: int) -> tuple[float, list[float]]:
    """Each time runs from the request until the API shows the end, so it includes the wait for a worker."""
    collection_id = call(api, "POST", "/collections", json={"name": "Notes"})["id"]
    source = {"name": "Notes", "collection": collection_id, "kind": "folder", "location": folder}
    start = time.perf_counter()
    source_id = call(api, "POST", "/sources", json=source | {"every_minutes": None})["id"]
    wait_for_sync(api, source_id, {"added": count}, pause=1)
    wait_until_ready(api, collection_id, count)
    first, resyncs = time.perf_counter() - start, []
    for _ in range(RESYNCS):
        start = time.perf_counter()
        call(api, "POST", f"/sources/{source_id}/sync")
        wait_for_sync(api, source_id, {"unchanged": count}, pause=0.1)
        resyncs.append(time.perf_counter() - start)
    return first, resyncs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    count = parser.parse_args().files
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), count)
        at_rest = time.monotonic() + QUIET_SECONDS
        with serving(settings={"RAG_SOURCE_ROOTS": folder}) as server:
            headers = {"Authorization": f"Bearer {server.new_key()}"}
            time.sleep(max(at_rest - time.monotonic(), 0))
            with httpx2.Client(
                base_url=f"{server.url}/api/v1", headers=headers, timeout=60, trust_env=False
            ) as api:
                first, resyncs = measure(api, folder, count)
    share = max(resyncs) / first
    print_header("Files", "First ingestion, s", f"Slowest of {RESYNCS} re-syncs, s", "Share", "Target")
    print_row([count, first, max(resyncs), f"{share:.2%}", "met" if share < TARGET else "missed"])


if __name__ == "__main__":
    main()
