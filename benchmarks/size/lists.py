"""How long the portal's and the admin's lists take beside the sign-in page, and how many queries they make.

python -m benchmarks.size.lists [--documents 100000] [--visits 15]

All the documents are in one collection. Requests go through Django's ASGI handler, as they do when served,
but not over a socket. Each visit is paired with one to the sign-in page, and times are medians.
"""

import argparse
import time
from statistics import median

from benchmarks.in_process import database

# isort: split

from asgiref.sync import async_to_sync
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import AsyncClient
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.shared import print_header, print_row
from benchmarks.size.made_up_rows import admin_lists, fill, portal_lists
from ingestion.corpus.editing import create_collection

FEW = 300  # Documents, at which queries are counted too.


def milliseconds(client: AsyncClient, address: str) -> float:
    started = time.perf_counter()
    response = async_to_sync(client.get)(address)
    assert response.status_code == 200, address
    return 1000 * (time.perf_counter() - started)


def queries(client: AsyncClient, address: str) -> int:
    milliseconds(client, address)  # A first visit fills Django's own caches.
    with CaptureQueriesContext(connection) as captured:
        milliseconds(client, address)
    return len(captured)


def signed_in(user: User) -> AsyncClient:
    client = AsyncClient()
    client.force_login(user)
    return client


def measure(documents: int, visits: int) -> None:
    owner, superuser = User.objects.create_user("owner"), User.objects.create_superuser("admin", password="-")
    collection = create_collection(owner, "Everything")
    portal, admin, nobody = signed_in(owner), signed_in(superuser), AsyncClient()
    on_demand = {
        "On demand: values of the filters": reverse("filters"),
        "On demand: one document by its name": f"{reverse('mentions')}?q=report+104.pdf",
    }
    pages = {name: (portal, address) for name, address in (portal_lists(collection) | on_demand).items()}
    pages |= {name: (admin, address) for name, address in admin_lists(superuser).items()}
    fill(collection, range(FEW))
    with_few = {name: queries(*page) for name, page in pages.items()}
    fill(collection, range(FEW, documents))
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # As autovacuum would have by then.
    print_header("Page", "ms", "Sign-in, ms", "Ratio", f"Queries at {FEW}", f"Queries at {documents:,}")
    for name, page in pages.items():
        with_many = queries(*page)
        pairs = [(milliseconds(*page), milliseconds(nobody, reverse("sign_in"))) for _ in range(visits)]
        own, sign_in = map(median, zip(*pairs, strict=True))
        print_row([name, f"{own:.1f}", f"{sign_in:.1f}", f"{own / sign_in:.1f}", with_few[name], with_many])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--visits", type=int, default=15)
    arguments = parser.parse_args()
    settings.ALLOWED_HOSTS.append("testserver")
    with database():
        measure(arguments.documents, arguments.visits)


if __name__ == "__main__":
    main()
