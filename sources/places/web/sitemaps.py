"""The addresses in a sitemap, in any form at sitemaps.org: XML, an index of others, a feed, text, or gzipped."""

import gzip
import io
import zlib
from typing import NamedTuple

from lxml import etree

from sources.errors import Refused, SourceError
from sources.places.network import check_size
from sources.places.web.fetching import Fetcher, download
from sources.web_addresses import normalized, site_of

LARGEST_SITEMAP = 50 * 2**20  # The protocol's own limit.
MOST_SITEMAPS = 1000
_PLACES = {  # By the root element.
    "urlset": "*/{*}loc",
    "sitemapindex": "*/{*}loc",
    "rss": "channel/item/link",
    "RDF": "{*}item/{*}link",
    "feed": "{*}entry/{*}link",
}


class _Sitemap(NamedTuple):
    addresses: list[str]
    is_index: bool


def addresses_in(fetcher: Fetcher, start: str, limit: int) -> tuple[list[str], bool, list[str]]:
    """Those on the sitemap's own site, whether they fit the limit, and which sitemaps of an index failed."""
    sitemaps, site = [start], site_of(start)
    pages: dict[str, None] = {}
    failures: list[str] = []
    for count, url in enumerate(sitemaps):
        if len(pages) > limit or count == MOST_SITEMAPS:
            return list(pages), False, failures
        try:
            sitemap = _read(fetcher, url)
        except SourceError as error:
            if url == start:
                raise
            failures.append(f"The sitemap {url.partition('?')[0]} was passed over. {error.message}")
            continue
        own = dict.fromkeys(a for a in map(normalized, sitemap.addresses) if a and site_of(a) == site)
        if sitemap.addresses and not own:
            raise Refused("The sitemap lists only addresses of other sites. Give one from the site itself.")
        if sitemap.is_index:
            known = set(sitemaps)
            sitemaps += [address for address in own if address not in known][:MOST_SITEMAPS]
        else:
            pages |= own
    return list(pages), True, failures


def _read(fetcher: Fetcher, url: str) -> _Sitemap:
    body = io.BytesIO()
    download(fetcher.get(url).response, body, LARGEST_SITEMAP)
    try:
        return _parse(_unpacked(body.getvalue()))
    except (etree.XMLSyntaxError, ValueError, OSError, EOFError, zlib.error) as error:
        raise Refused(f"{url.partition('?')[0]} is not a valid sitemap. Check the address.") from error


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LARGEST_SITEMAP + 1)
        check_size(len(data), LARGEST_SITEMAP)
    return data.removeprefix(b"\xef\xbb\xbf").strip()


def _parse(data: bytes) -> _Sitemap:
    if data.startswith(b"http"):
        return _Sitemap(data.decode().split(), is_index=False)
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    kind = etree.QName(root).localname
    if kind not in _PLACES:
        raise ValueError(kind)
    places = (place for place in root.iterfind(_PLACES[kind]) if place.get("rel", "alternate") == "alternate")
    return _Sitemap([place.get("href") or place.text or "" for place in places], kind == "sitemapindex")
