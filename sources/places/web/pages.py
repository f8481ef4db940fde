"""What a crawl needs to know of an HTML page. This parses it, so it runs in a reader child."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from ingestion.errors import parser_edge
from ingestion.readers.common.decoding import decode
from ingestion.readers.common.package import Element
from ingestion.readers.textual import html
from ingestion.text.blocks import as_markdown
from sources.web_addresses import normalized, site_of

FEWEST_CHARACTERS = 30
LONGEST_SHELL = 500  # The header and footer around the place that a script fills.
_EMPTY_PLACES = (
    "//*[self::main or self::app-root or @id='root' or @id='app' or @id='__next' or @id='__nuxt']"
    "[string-length(normalize-space()) < $fewest]"
)
_REFRESH = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


class Survey(NamedTuple):
    fingerprint: str  # Of its text, since tokens in the markup change with every request. Empty without text.
    links: list[str]  # Within its site.
    needs_script: bool
    title: str = ""


def survey(path: Path, url: str) -> Survey:
    with parser_edge():
        reading, root = html.read(path), html.parse(decode(path.read_bytes()))
        text = as_markdown(reading.blocks)
        digest = hashlib.sha256(f"{reading.properties}\n{text}".encode(errors="replace")).hexdigest()
        return Survey(
            digest if text.strip() else "",
            _links(root, url),
            _needs_script(root, text),
            reading.properties.title,
        )


def _links(root: Element, url: str) -> list[str]:
    base, site = normalized(root.xpath("string(//base/@href)"), url) or url, site_of(url)
    written = root.xpath("//a/@href | //area/@href | //frame/@src | //iframe/@src")
    written += [
        link for value in root.xpath("//meta[@http-equiv]/@content") for link in _REFRESH.findall(value)
    ]
    links = dict.fromkeys(normalized(link, base) for link in dict.fromkeys(written))
    return [link for link in links if link and site_of(link) == site]


def _needs_script(root: Element, text: str) -> bool:
    if len(text) > LONGEST_SHELL or not root.xpath("//script[not(contains(@type, 'json'))]"):
        return False
    has_empty_place = bool(root.xpath(_EMPTY_PLACES, fewest=FEWEST_CHARACTERS))
    asks_for_it = re.search(r"(enable|requires?|needs?|turn on) javascript", text, re.IGNORECASE)
    return len(text) < FEWEST_CHARACTERS or has_empty_place or bool(asks_for_it)
