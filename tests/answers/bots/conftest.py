"""The site on a loopback port, for the real clients that cannot use Django's test client."""

import socket
import threading

import pytest
import uvicorn
from django.core.asgi import get_asgi_application

from accounts.keys import issue_key
from accounts.models import ApiKey
from ingestion.models import Collection


@pytest.fixture(scope="package")
def _server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(
            uvicorn.Config(get_asgi_application(), lifespan="off", ws="none", log_config=None)
        )
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def site(_server, transactional_db):
    return _server


@pytest.fixture
def new_key(owner):
    return lambda user=owner, **limits: issue_key(ApiKey(user=user, **limits))


@pytest.fixture
def ovens(add):
    add("oven-a.md", "# Oven A\n\nOven A costs $500. The warranty of oven A is 2 years.", tags=["old"])
    return add("oven-b.md", "# Oven B\n\nOven B costs $700. The warranty of oven B is 5 years.")


@pytest.fixture
def gates(add, owner):
    """A document in a second collection."""
    other = Collection.objects.create(name="Site / Gates", owner=owner)
    return add("gates.md", "The code for the side gate is 4471.", into=other)
