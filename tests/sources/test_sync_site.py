import gzip
import sys
from types import SimpleNamespace

import pytest
from django.urls import reverse

from ingestion.models import Version
from sources.places.web import browser, fetching
from tests.library import run_jobs
from tests.sources.site import html
from tests.sources.steps import content, found, names_in_use

SHELL = '<!doctype html><html><body><div id="root"></div><script src="/app.js"></script></body></html>'


def paths(source, site):
    return {url.removeprefix(site.url) for url, file in source.files().items() if file["state"] == "synced"}


def sitemap(*addresses, index=False):
    root, item = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    items = "".join(f"<{item}><loc>\n{address}\n</loc></{item}>" for address in addresses)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def test_a_page_becomes_a_searchable_document_that_links_back(site, follow, api, client, owner):
    site.put("/fares", html("A ferry ticket costs 7 euros.", "/other"))
    source = follow("page", f"{site.url}/fares#top")
    run_jobs()
    assert found(api, "ferry") == ["A ferry ticket costs 7 euros."]
    document = source.document(f"{site.url}/fares")
    assert api.get(f"/api/v1/documents/{document.id}").json()["origin"] == f"{site.url}/fares"
    client.force_login(owner)
    assert f'href="{site.url}/fares"' in client.get(reverse("document", args=[document.id])).text
    assert site.asked() == ["/fares"]


def test_a_crawl_keeps_to_its_folder_its_depth_and_robots_txt(site, new_site, follow):
    other = new_site("other.test")
    site.put("/robots.txt", "User-agent: *\nDisallow: /help/private", content_type="text/plain")
    links = "a?utm_source=x#part", "private", "index.html", "logo.png", "/blog/", "/files/terms.txt"
    site.page("/help/", *links, f"{other.url}/help/", "mailto:help@example.org")
    site.replies["/help/index.html"] = site.replies["/help/"]
    site.page("/help/a", "b", "/help/")
    site.page("/help/b", "c")
    site.put("/files/terms.txt", "The terms.", content_type="text/plain")
    source = follow("site", f"{site.url}/help/", depth=2)
    assert paths(source, site) == {"/help/", "/help/a", "/help/b", "/files/terms.txt"}
    assert sorted(site.asked()) == sorted([*paths(source, site), "/help/index.html"])
    assert other.requests == []


@pytest.mark.parametrize(("status", "cause"), [(200, "robots.txt forbids"), (503, "answered 503")])
def test_nothing_is_fetched_where_robots_txt_forbids_it_or_cannot_be_had(site, follow, status, cause):
    site.put("/robots.txt", "User-agent: footnote\nDisallow: /", status)
    site.page("/")
    assert cause in follow("site", site.url).last["error"]["message"]
    assert site.asked() == []


def test_the_page_limit_is_reported_and_withdraws_nothing(site, follow):
    site.page("/", "/a", "/b")
    site.page("/a")
    site.page("/b")
    source = follow("site", site.url)
    site.requests.clear()
    assert "limit of 2" in source.change(max_pages=2)["warnings"][0]
    assert site.asked() == ["/", "/a"] and len(names_in_use()) == 3


def test_requests_keep_the_pace_that_the_site_asks_for(site, follow, monkeypatch):
    pauses = []
    monkeypatch.setattr(fetching, "time", SimpleNamespace(monotonic=lambda: 1000, sleep=pauses.append))
    site.page("/", "/a")
    site.page("/a")
    source = follow("site", site.url, pause_seconds=2)
    assert pauses == [0, 2]
    site.put("/robots.txt", "User-agent: *\nCrawl-delay: 5")
    site.put("/a", status=429, Retry_After="30")
    source.sync()
    assert pauses[2:] == [0, 5, 30, 5, 30, 5]


def test_an_unchanged_site_is_asked_conditionally_and_sends_nothing(site, follow):
    site.page("/", "/a")
    site.put("/a", html("Dated"), ETag="", Last_Modified="Fri, 14 Mar 2025 10:00:00 GMT")
    source = follow("site", site.url)
    site.requests.clear()
    assert source.sync()["counts"] == {"unchanged": 2}
    assert [(request.path, request.status) for request in site.requests[1:]] == [("/", 304), ("/a", 304)]


def test_only_a_change_of_text_makes_a_version(site, follow):
    site.put("/", html("Open at nine.") + "<!-- 1 -->")
    source = follow("page", site.url)
    site.put("/", html("Open at nine.") + "<!-- 2 -->")
    assert source.sync()["counts"] == {"unchanged": 1}
    site.put("/", html("Open at ten."))
    assert source.sync()["counts"] == {"updated": 1}


def test_a_page_that_is_gone_is_withdrawn_but_not_one_that_fails_or_lies_behind_that(site, follow):
    site.page("/", "/gone", "/failing", "/moved")
    for path in ("/gone", "/behind", "/moved"):
        site.page(path)
    site.page("/failing", "/behind")
    source = follow("site", site.url)
    del site.replies["/gone"]
    site.put("/failing", status=500)
    site.replies["/new"] = site.replies["/moved"]
    site.redirect("/moved", "/new")
    assert source.sync()["counts"] == {"unchanged": 2, "renamed": 1, "failed": 1, "withdrawn": 1}
    assert names_in_use() == ["Home page.html", "behind.html", "failing.html", "new.html"]
    site.put("/", status=503)
    assert source.sync()["state"] == "failed" and len(names_in_use()) == 4 and Version.objects.count() == 5


def test_a_sitemap_may_be_an_index_of_gzipped_and_plain_ones(site, follow):
    site.put("/sitemap.xml", sitemap(f"{site.url}/1.xml.gz", f"{site.url}/2.txt", index=True))
    site.put("/1.xml.gz", gzip.compress(sitemap(f"{site.url}/a", "http://other.test/x").encode()))
    site.put("/2.txt", f"{site.url}/b\r\n")
    site.page("/a", "/unlisted")
    site.page("/b")
    source = follow("sitemap", f"{site.url}/sitemap.xml")
    assert paths(source, site) == {"/a", "/b"} and "/unlisted" not in site.asked()
    site.put("/2.txt", html("Down for maintenance"))
    assert "not a valid sitemap" in source.sync()["warnings"][0] and len(names_in_use()) == 2


def test_a_missing_part_of_a_sitemap_index_does_not_fail_the_rest_and_feeds_are_sitemaps(site, follow):
    site.put("/sitemap.xml", sitemap(*(f"{site.url}/{name}" for name in ("gone", "rss", "atom")), index=True))
    site.put(
        "/rss",
        f"<rss><channel><link>{site.url}/</link><item><link>{site.url}/a</link></item></channel></rss>",
    )
    links = f'<link rel="edit" href="{site.url}/edit"/><link href="{site.url}/b"/>'
    site.put("/atom", f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{links}</entry></feed>')
    for path in ("/", "/a", "/b", "/edit"):
        site.page(path)
    source = follow("sitemap", f"{site.url}/sitemap.xml")
    assert paths(source, site) == {"/a", "/b"} and "/gone was passed over" in source.last["warnings"][0]


@pytest.mark.parametrize(("agent", "binds"), [("foot", False), ("footnotes", False), ("FOOTNOTE", True)])
def test_robots_rules_bind_only_under_our_whole_name(site, follow, agent, binds):
    site.put("/robots.txt", f"User-agent: {agent}\nDisallow: /")
    site.page("/")
    assert bool(follow("page", site.url).last["error"]) == binds


def test_a_download_over_the_limit_and_a_redirect_loop_fail_alone(site, follow, settings):
    settings.MAX_FILE_BYTES = 1000
    site.page("/", "/big.txt", "/loop")
    site.put("/big.txt", gzip.compress(b"x" * 5000), content_type="text/plain", Content_Encoding="gzip")
    site.redirect("/loop", "/loop")
    errors = follow("site", site.url).errors()
    assert errors == {f"{site.url}/big.txt": "file_too_large", f"{site.url}/loop": "refused"}


def test_the_secret_goes_only_to_the_sources_own_host(site, new_site, follow, settings):
    downloads = new_site("downloads.test")
    settings.SOURCE_PRIVATE_HOSTS = [".test"]
    site.redirect("/terms.txt", f"{downloads.url}/1")
    downloads.put("/1", "The terms.", content_type="text/plain")
    follow("page", f"{site.url}/terms.txt", secret="token")
    assert names_in_use() == ["terms.txt"]
    assert {request.headers.get("Authorization") for request in site.requests} == {"Bearer token"}
    assert {request.headers.get("Authorization") for request in downloads.requests} == {None}


def test_a_page_that_needs_javascript_is_rendered_within_the_address_guard(site, new_site, follow, settings):
    settings.BROWSER_WITHOUT_SANDBOX = True  # Containers seldom allow it.
    inside = new_site("inside.test")
    site.put("/", SHELL)
    site.put("/text", "A ferry ticket costs 7 euros on every day of the week.", content_type="text/plain")
    script = f"""
        const socket = new WebSocket("ws://127.0.0.1:{inside.server_port}/");
        const closed = new Promise((done) => (socket.onclose = done));
        Promise.allSettled([closed, fetch("{inside.url}/"), fetch("http://127.0.0.1:{inside.server_port}/")])
          .then(() => fetch("/text")).then((reply) => reply.text()).then((text) => (root.textContent = text));
    """
    site.put("/app.js", script, content_type="text/javascript")
    source = follow("page", site.url)
    assert source.last["error"] is None
    assert "costs 7 euros" in content(source.document(f"{site.url}/"))
    assert inside.requests == []


def test_chromium_never_drops_its_sandbox_by_itself(site, follow, monkeypatch, tmp_path):
    program = tmp_path / "chromium"
    program.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/starts\nexit 1')
    program.chmod(0o700)
    monkeypatch.setattr(browser, "PROGRAMS", [str(program)])
    site.put("/", SHELL)
    assert "RAG_BROWSER_WITHOUT_SANDBOX" in follow("page", site.url).last["error"]["message"]
    assert "--no-sandbox" not in (tmp_path / "starts").read_text()


@pytest.mark.parametrize("lacking", ["Chromium", "[browser]"])
def test_without_a_browser_such_a_page_fails_with_that_cause(site, follow, monkeypatch, lacking):
    if lacking == "Chromium":
        monkeypatch.setattr(browser, "PROGRAMS", ())
    else:
        monkeypatch.setitem(sys.modules, "playwright", None)
    site.put("/", SHELL)
    error = follow("page", site.url).last["error"]
    assert error["code"] == "needs_javascript" and lacking in error["message"]
