"""Runs a page's scripts in Chromium, which has no network of its own: the fetcher answers what it asks for."""

import asyncio
import io
import logging
import os
import shutil
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings

from foundation.errors import FootnoteError
from sources.errors import NeedsJavaScript
from sources.places.network import AGENT
from sources.places.web.fetching import Fetcher, download
from sources.places.web.pages import FEWEST_CHARACTERS
from sources.web_addresses import normalized

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Playwright, Request, Route

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
RENDER_SECONDS = 60.0
MOST_REQUESTS = 300
LARGEST_RESOURCE = 50 * 2**20
# What is not intercepted, such as web sockets, WebRTC and prefetching, is sent to a proxy that cannot be found.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
    "--disable-quic",
    "--disable-gpu",
]
_NEEDED = ("script", "xhr", "fetch", "stylesheet")  # Bundlers wait for style sheets before they draw.
_PASSED_ON = ("accept", "content-type", "x-requested-with")

logger = logging.getLogger(__name__)


def installed_browser() -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


class Browser:
    """Starts with the first page that needs it. Its event loop runs only during a call, or Django would refuse
    to query."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None

    def render(self, url: str, path: Path, content_type: str) -> None:
        """Replaces the downloaded page with what its scripts make of it."""
        if not (program := installed_browser()) or not find_spec("playwright"):
            raise NeedsJavaScript(
                "This page is empty without JavaScript. To have it rendered, install Chromium on the server, "
                'and run .venv/bin/pip install --editable ".[browser]" in Footnote’s folder.'
            )
        from playwright.async_api import Error

        try:
            chromium = self._runner.run(self._started(program))
            rendering = _Rendering(self._fetcher, path.read_bytes(), content_type).markup(chromium, url)
            markup = self._runner.run(asyncio.wait_for(rendering, RENDER_SECONDS))
        except (Error, TimeoutError) as error:
            cause = "took too long" if isinstance(error, TimeoutError) else "failed"
            raise NeedsJavaScript(
                f"This page is empty without JavaScript, and rendering it {cause}."
            ) from error
        # The byte order mark overrules whatever encoding the page declares.
        path.write_text(markup, encoding="utf-8-sig", errors="replace")

    def close(self) -> None:
        if self._playwright:
            self._runner.run(self._playwright.stop())  # This ends its Chromium too.
        self._runner.close()

    async def _started(self, program: str) -> "Chromium":
        from playwright.async_api import Error, async_playwright

        self._playwright = self._playwright or await async_playwright().start()
        if not (self._chromium and self._chromium.is_connected()):
            # The worker's other variables hold the keys to the database and the model server.
            environment = {
                name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ
            }
            options: dict[str, Any] = {"executable_path": program, "args": _NO_NETWORK, "env": environment}
            launch = partial(self._playwright.chromium.launch, **options)
            try:
                self._chromium = await launch(chromium_sandbox=not settings.BROWSER_WITHOUT_SANDBOX)
            except Error as error:
                logger.warning("Chromium did not start: %s", error)
                raise NeedsJavaScript(
                    "This page is empty without JavaScript, and Chromium did not start. Its sandbox needs an "
                    "ordinary user and user namespaces. If you trust the sites that you sync, set "
                    "RAG_BROWSER_WITHOUT_SANDBOX=true."
                ) from error
        return self._chromium


class _Rendering:
    def __init__(self, fetcher: Fetcher, page: bytes, content_type: str) -> None:
        self._fetcher, self._page, self._content_type = fetcher, page, content_type
        self._requests = 0

    async def markup(self, chromium: "Chromium", url: str) -> str:
        from playwright.async_api import TimeoutError as StillBusy

        options: dict[str, Any] = {"service_workers": "block", "accept_downloads": False, "user_agent": AGENT}
        async with await chromium.new_context(**options) as context:
            await context.route("**/*", self._answer)
            page = await context.new_page()
            await page.goto(url, wait_until="commit")
            with suppress(StillBusy):  # Some pages never fall silent, and some have little to say.
                await page.wait_for_load_state("networkidle", timeout=20_000)
                has_text = f"() => document.body?.innerText.trim().length >= {FEWEST_CHARACTERS}"
                await page.wait_for_function(has_text, timeout=3000)
            return await page.content()

    async def _answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        self._requests += 1
        with suppress(Error):  # The page has been closed meanwhile.
            if self._requests == 1:
                await route.fulfill(body=self._page, content_type=self._content_type)
            elif self._requests <= MOST_REQUESTS and (reply := await self._reply_to(route.request)):
                await route.fulfill(**reply)
            else:
                await route.abort("aborted")  # With any other reason, a refused navigation blanks the page.

    async def _reply_to(self, request: "Request") -> dict[str, Any] | None:
        if request.resource_type not in _NEEDED or not (url := normalized(request.url)):
            return None
        headers = {name: value for name, value in request.headers.items() if name in _PASSED_ON}
        try:
            return await asyncio.to_thread(
                self._fetch, request.method, url, headers, request.post_data_buffer
            )
        except (FootnoteError, UnicodeError):
            return None

    def _fetch(self, method: str, url: str, headers: dict[str, str], data: bytes | None) -> dict[str, Any]:
        response, body = self._fetcher.request(method, url, headers, data), io.BytesIO()
        download(response, body, LARGEST_RESOURCE)
        content_type = response.headers.get("Content-Type")
        return {"status": response.status_code, "content_type": content_type, "body": body.getvalue()}
