"""Asks a site politely: within its robots.txt, at a steady pace, and only for what has changed."""

import base64
import io
import re
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import IO, NamedTuple

import httpx2
from protego import Protego

from sources.errors import Gone, Refused, Unreachable
from sources.models import Source
from sources.places.network import AGENT, check_size, network_edge, save
from sources.web_addresses import normalized, site_of

MOST_REDIRECTS = 10
LONGEST_PAUSE = 60
LONGEST_ROBOTS_FILE = 5 * 2**20
RETRY_SECONDS = (2, 10)
_BUSY = (429, 502, 503, 504)


class Answer(NamedTuple):
    url: str  # The last address on the way that belongs to the site.
    left_site_for: str  # The host that answered, if it is another site's.
    response: httpx2.Response  # Still open.


class Fetcher:
    def __init__(self, source: Source, client: httpx2.Client) -> None:
        self._source, self._client = source, client
        self._robots: dict[str, Protego] = {}
        self._asked_at = 0.0

    def get(self, url: str, conditions: Callable[[str], Mapping[str, str]] = lambda url: {}) -> Answer:
        """A success or a 304. `conditions` gives the headers that ask whether an address has changed."""
        site, own = site_of(url), url
        for _ in range(MOST_REDIRECTS):
            own = url if site_of(url) == site else own
            response = self._get_politely(url, conditions(own))
            if not response.has_redirect_location:
                _check_status(response)
                return Answer(own, "" if own == url else response.url.host, response)
            url = _redirect_target(response)
        raise Refused("This address redirects in a circle.")

    def request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> httpx2.Response:
        """An open response, at once and whatever its status: for robots.txt, and for a page's scripts."""
        for _ in range(MOST_REDIRECTS):
            response = self._send(method, url, headers, body)
            if not response.has_redirect_location:
                return response
            url = _redirect_target(response)
            if response.status_code not in (307, 308):
                method, body = "GET", None
        raise Refused("This address redirects in a circle.")

    def _pause_before(self, url: str) -> float:
        robots = self._robots_of(url)
        if not robots.can_fetch(url, AGENT):
            raise Gone(f"The site’s robots.txt forbids this address. Ask its owner to allow “{AGENT}”.")
        return min(max(self._source.pause_seconds, robots.crawl_delay(AGENT) or 0), LONGEST_PAUSE)

    def _get_politely(self, url: str, headers: Mapping[str, str]) -> httpx2.Response:
        pause = self._pause_before(url)
        for retry_seconds in (*RETRY_SECONDS, None):
            time.sleep(max(self._asked_at + pause - time.monotonic(), 0))
            response = self._send("GET", url, headers)
            self._asked_at = time.monotonic()
            if response.status_code not in _BUSY or retry_seconds is None:
                break
            response.close()
            asked_for = response.headers.get("Retry-After", "")
            time.sleep(min(float(asked_for), LONGEST_PAUSE) if asked_for.isdecimal() else retry_seconds)
        return response

    def _robots_of(self, url: str) -> Protego:
        """As RFC 9309 has it: without the file all is allowed, and while it cannot be had nothing is."""
        address = normalized("/robots.txt", url)
        if address not in self._robots:
            text = io.BytesIO()
            with closing(self.request("GET", address, {}, None)) as response:
                if response.is_server_error or response.status_code == 429:
                    _check_status(response)
                if response.is_success:
                    download(response, text, LONGEST_ROBOTS_FILE)
            self._robots[address] = _rules_in(text.getvalue().decode("utf-8-sig", errors="replace"))
        return self._robots[address]

    def _send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> httpx2.Response:
        with network_edge(httpx2.URL(url).host):
            headers = {**headers, **self._credentials_for(httpx2.URL(url))}
            request = self._client.build_request(method, url, headers=headers, content=body)
            return self._client.send(request, stream=True)

    def _credentials_for(self, url: httpx2.URL) -> dict[str, str]:
        """Only the source's own host gets them, and never with less protection than its location has."""
        source, home = self._source, httpx2.URL(self._source.location)
        if not source.secret or url.netloc != home.netloc or url.scheme not in (home.scheme, "https"):
            return {}
        pair = base64.b64encode(f"{source.username}:{source.secret}".encode()).decode()
        return {"Authorization": f"Basic {pair}" if source.username else f"Bearer {source.secret}"}


def _rules_in(robots: str) -> Protego:
    """RFC 9309 matches an agent's whole name, where the library takes any start of it."""
    starts = "|".join(AGENT[:length] for length in range(1, len(AGENT)))
    return Protego.parse(
        re.sub(rf"(?im)^(\s*user[ -]?agent\s*:\s*)(?:{starts})(?![\w*-])", r"\1another", robots)
    )


def download(response: httpx2.Response, target: IO[bytes], limit: int) -> None:
    with closing(response), network_edge(response.url.host):
        if (length := response.headers.get("Content-Length", "")).isdecimal():
            check_size(int(length), limit)
        save(response.iter_bytes(), target, limit)


def _redirect_target(response: httpx2.Response) -> str:
    response.close()
    if target := normalized(response.headers["Location"], str(response.url)):
        return target
    raise Refused("This address redirects to something that is not a web address.")


def _check_status(response: httpx2.Response) -> None:
    status = response.status_code
    if status in (200, 203, 304):
        return
    response.close()
    answer = f"{response.url.host} answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()
    if status in (404, 410):
        raise Gone(f"{answer}. Check the address.")
    if status >= 500 or status == 429:
        raise Unreachable(f"{answer}. The next sync tries again.")
    raise Refused(f"{answer}. Check the source’s user name and secret, and that the site admits Footnote.")
