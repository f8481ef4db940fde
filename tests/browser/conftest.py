"""The real product, started once as a user starts it, and a real browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import PASSWORD, PATIENCE, USERNAME
from tests.fake_llm import FakeLLM

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=PATIENCE)


@dataclass
class Product:
    port: int
    set_up_link: str
    llm: FakeLLM
    shared_folder: Path  # That sources may read.


@pytest.fixture(scope="package")
def product(tmp_path_factory):
    shared_folder = tmp_path_factory.mktemp("shared")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", "serve", "--port", str(port)]
    with FakeLLM() as llm, tempfile.TemporaryDirectory(prefix="footnote-browser-") as folder:
        environment = (
            os.environ | llm.environment() | {"RAG_DATA_DIR": folder, "RAG_SOURCE_ROOTS": str(shared_folder)}
        )
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"http\S+/setup/\w+", line) for line in server.stdout)
                yield Product(port, next(filter(None, links))[0], llm, shared_folder)
            finally:
                server.terminate()


# Not for the whole session: while Playwright's event loop runs, Django refuses to query.
@pytest.fixture(scope="package")
def browser():
    # The shell draws no window around a page, which takes most of the whole browser's time.
    # Without a Chromium on the path, Playwright's own serves.
    programs = map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])
    chromium = next(filter(None, programs), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="package")
def session(browser, product):
    """The cookies of the first administrator, who is created through the printed link."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(product.set_up_link)
        page.get_by_label("Username").fill(USERNAME)
        page.get_by_label("E-mail address").fill("admin@example.org")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create administrator").click()
        expect(page.get_by_text("Create your first collection")).to_be_visible()
        return context.storage_state()


@pytest.fixture
def new_page(browser, product, session):
    """Fails the test on an error in a script, a request to elsewhere, or anything that the policy had to block."""
    contexts, faults = [], []

    def open_page(port=product.port, signed_in=True, width=1280):
        site = f"http://127.0.0.1:{port}"
        context = browser.new_context(
            base_url=site,
            storage_state=session if signed_in else None,
            viewport={"width": width, "height": 640},
            permissions=["clipboard-read", "clipboard-write"],
        )
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda to: to.url.startswith((site, "data:", "blob:")) or faults.append(to.url))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
