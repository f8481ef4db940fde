"""Web addresses, in one spelling each."""

import mimetypes
from pathlib import PurePosixPath

import httpx2

LONGEST_URL = 2000
_DOCUMENT_SUFFIXES = {
    *(".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".odt", ".ods", ".odp", ".epub", ".csv", ".txt", ".md"),
    *(".doc", ".rtf", ".ppt"),
}
_DECORATION_SUFFIXES = {".css", ".js", ".mjs", ".map", ".woff", ".woff2", ".ico", ".webp", ".rss", ".atom"}
_DOWNLOAD_SUFFIXES = {
    ".exe",
    ".msi",
    ".dmg",
    ".pkg",
    ".deb",
    ".rpm",
    ".iso",
    ".apk",
    ".gz",
    ".tgz",
    ".xz",
    ".7z",
}


def normalized(link: str, base: str = "") -> str:
    """The full address without its fragment and tracking parameters, or "" if it is not one of the web's."""
    try:
        url = httpx2.URL(base).join(link.strip()) if base else httpx2.URL(link.strip())
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 65535:
            return ""
        path, _, query = url.raw_path.partition(b"?")
        query = b"&".join(part for part in query.split(b"&") if not part.startswith(b"utm_"))
        text = str(url.copy_with(fragment=None, raw_path=path + b"?" + query if query else path))
    except (httpx2.InvalidURL, ValueError):
        return ""
    return text if len(text) <= LONGEST_URL else ""


def site_of(url: str) -> tuple[str, int | None]:
    """The same with and without TLS or "www.", since sites redirect between those."""
    parsed = httpx2.URL(url)
    return parsed.host.removeprefix("www."), parsed.port


def path_of(url: str) -> str:
    return httpx2.URL(url).path


def suffix_of(url: str) -> str:
    return PurePosixPath(path_of(url)).suffix.lower()


def folder_of(url: str) -> str:
    """/help, /help/ and /help/index.html all stand for /help/."""
    path = path_of(url)
    is_file = suffix_of(url)[1:].isalpha() and not path.endswith("/")
    return f"{path.rpartition('/')[0] if is_file else path.rstrip('/')}/"


def is_document(url: str) -> bool:
    return suffix_of(url) in _DOCUMENT_SUFFIXES


def is_unreadable(url: str) -> bool:
    """Whether its name says that it is a picture, a film, a style sheet or a program."""
    suffix = suffix_of(url)
    return suffix in _DECORATION_SUFFIXES | _DOWNLOAD_SUFFIXES or is_media(
        mimetypes.types_map.get(suffix, "")
    )


def is_media(content_type: str) -> bool:
    return content_type.startswith(("image/", "audio/", "video/", "font/"))
