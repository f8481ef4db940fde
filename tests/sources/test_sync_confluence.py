import pytest
from django.contrib.auth.models import Group
from django.urls import reverse

from ingestion.models import Version
from ingestion.readers.textual import html
from sources.places.confluence.client import base_of
from sources.places.confluence.storage_format import as_html
from tests.library import run_jobs
from tests.portal.conftest import portal_as  # noqa: F401
from tests.portal.pages import find
from tests.sources.confluence import Confluence
from tests.sources.steps import JSON, content, names_in_use


@pytest.fixture
def wiki(request, site, own_ports):
    wiki = Confluence(is_cloud=getattr(request, "param", "cloud") == "cloud")
    own_ports.add(wiki.server.port)
    wiki.put("1", "Home", "")
    wiki.put("2", "Leave", "<h1>Days</h1><p>Staff get 27 days.</p>", parent="1", labels=["policy"])
    wiki.put("3", "Pay / Bonus", "<p>Bonuses are paid in March.</p>", parent="1")
    wiki.put("att4", "rates.txt", "Band A earns 100.", parent="3", type="attachment")
    wiki.put("att5", "logo.png", parent="3", type="attachment", media_type="image/png")
    wiki.put("6", "Secrets", space="ENG")
    yield wiki
    wiki.server.shutdown()


@pytest.fixture
def follow_wiki(wiki, follow):
    return lambda **settings: follow(
        "confluence", wiki.url, **wiki.credentials | {"spaces": ["HR"]} | settings
    )


@pytest.mark.parametrize("wiki", ["cloud", "data center"], indirect=True)
def test_pages_and_attachments_are_taken_and_only_changes_are_fetched(wiki, follow_wiki):
    wiki.throttled = 2
    source = follow_wiki()
    assert source.last["counts"] == {"added": 4}
    assert content(source.document("HR/Home/Pay ∕ Bonus/rates.txt")) == "Band A earns 100."
    leave = source.document("HR/Home/Leave.html")
    assert leave.given == {"tags": ["policy"], "date": "2025-03-14"}
    assert leave.origin == f"{wiki.url}/pages/viewpage.action?pageId=2"

    wiki.fetched.clear()
    wiki.items["2"].labels = ["policy", "2025"]
    assert source.sync()["counts"] == {"unchanged": 3, "described": 1} and wiki.fetched == []

    wiki.put("2", "Holidays", "<p>Staff get 30 days.</p>", parent="3", version=2)
    del wiki.items["att4"]
    assert source.sync()["counts"] == {"unchanged": 2, "updated": 1, "withdrawn": 1} and wiki.fetched == ["2"]
    assert source.document("HR/Home/Pay ∕ Bonus/Holidays.html") == leave
    assert names_in_use() == ["Holidays.html", "Home.html", "Pay ∕ Bonus.html"]


def test_a_passage_stands_under_its_pages_ancestors(follow_wiki, api):
    follow_wiki(exclude=["Pay*"])
    run_jobs("reading")
    assert names_in_use() == ["Home.html", "Leave.html"] and not Version.objects.filter(status="failed")
    passage = api.post("/api/v1/search", {"query": "27 days"}, JSON).json()["passages"][0]
    assert "Home › Leave" in passage["section"] and "Days" in passage["section"]


def test_restricted_pages_are_left_out_and_listed(wiki, follow_wiki):
    wiki.items["3"].viewers = {"group": ["managers"]}
    wiki.put("7", "Under pay", parent="3")
    for key, settings in {
        "10": {},
        "11": {"viewers": {"user": ["someone"]}},
        "12": {"is_hidden": True},
    }.items():
        wiki.put(key, f"Folder {key}", parent="1", type="folder", **settings)
        wiki.put(f"{key}0", f"In {key}", parent=key)
    source = follow_wiki()
    assert names_in_use() == ["Home.html", "In 10.html", "Leave.html"] and sorted(wiki.fetched) == [
        "1",
        "100",
        "2",
    ]
    left_out = {
        path.rpartition("/")[2] for path, file in source.files().items() if file["state"] == "restricted"
    }
    assert left_out == {"Pay ∕ Bonus.html", "rates.txt", "Under pay.html", "In 11.html", "In 12.html"}
    assert (source.last["counts"]["restricted"], source.last["failed_count"]) == (5, 0)


def test_what_becomes_restricted_goes_at_once_and_returns_when_it_is_opened(wiki, follow_wiki):
    source = follow_wiki()
    leave = source.document("HR/Home/Leave.html")
    wiki.put("9", "Board", viewers={"group": ["board"]})
    wiki.items["1"].parent = "9"
    assert source.sync()["counts"]["withdrawn"] == 4
    assert names_in_use() == [] and source.last["state"] == "synced"
    wiki.items["9"].viewers = {}
    source.sync()
    assert len(names_in_use()) == 5 and source.document("HR/Board/Home/Leave.html") == leave

    wiki.items["2"].viewers = {"user": ["someone"]}
    assert source.sync()["counts"]["withdrawn"] == 1 and "Leave.html" not in names_in_use()
    wiki.items["2"].viewers = {}
    assert source.sync()["counts"]["returned"] == 1


def test_a_reply_without_restrictions_is_not_taken_for_an_open_page(wiki, follow_wiki, monkeypatch):
    monkeypatch.setattr(wiki, "_restrictions", lambda *_: {"_expandable": {"restrictions": ""}})
    assert follow_wiki().last["error"]["code"] == "unreachable" and names_in_use() == []


def test_a_wrong_token_or_space_is_named_and_withdraws_nothing(wiki, follow_wiki):
    source = follow_wiki(spaces=["HR", "ENG"])
    wiki.items["6"].is_hidden = True
    [warning] = source.sync()["warnings"]
    assert "ENG" in warning and len(names_in_use()) == 5
    assert "401" in source.change(secret="expired")["error"]["message"] and len(names_in_use()) == 5


@pytest.mark.parametrize("spaces", [[], ['HR" or space = "ENG'], ["Human Resources"]])
def test_spaces_are_named_by_their_keys(post_source, wiki, spaces):
    assert "spaces:" in post_source("confluence", wiki.url, spaces=spaces).json()["message"]


@pytest.mark.parametrize(
    ("pasted", "base"),
    [
        ("https://team.atlassian.net/", "https://team.atlassian.net/wiki"),
        ("https://team.atlassian.net/wiki/spaces/HR/pages/12/Leave", "https://team.atlassian.net/wiki"),
        ("https://example.org/confluence/display/HR/Leave", "https://example.org/confluence"),
        ("https://example.org/pages/viewpage.action?pageId=12", "https://example.org"),
        ("https://pages/dashboard.action", "https://pages"),
    ],
)
def test_the_address_of_any_page_stands_for_the_wiki(pasted, base):
    assert base_of(pasted) == base


def test_the_form_says_who_will_read_it(collection, portal_as, administrator):  # noqa: F811
    collection.memberships.create(group=Group.objects.create(name="Staff"))
    page = portal_as(administrator).get(reverse("admin:sources_source_add"))
    assert find(page, "//option/@data-readers") == [
        "Today that is owner, the group Staff and all superusers."
    ]


def test_macros_links_and_tasks_read_as_they_are_shown(tmp_path):
    storage = """<p>Caf&eacute; &amp; bar&nbsp;open on <time datetime="2025-05-01" />, see
      <ac:link><ri:page ri:content-title="Hours" /></ac:link> and <ac:link><ri:page ri:content-title="No" />
      <ac:plain-text-link-body><![CDATA[the <menu>]]></ac:plain-text-link-body></ac:link>.</p>
    <ac:structured-macro ac:name="code"><ac:parameter ac:name="language">bash</ac:parameter>
      <ac:plain-text-body><![CDATA[echo "a &amp; b" < in]]></ac:plain-text-body></ac:structured-macro>
    <ac:structured-macro ac:name="expand"><ac:parameter ac:name="title">More</ac:parameter>
      <ac:rich-text-body><p>Inside.</p></ac:rich-text-body></ac:structured-macro>
    <ac:structured-macro ac:name="include"><ac:parameter ac:name=""><ac:link><ri:page ri:content-title="Salaries" />
      </ac:link></ac:parameter></ac:structured-macro>
    <ac:task-list><ac:task><ac:task-id>71</ac:task-id><ac:task-status>complete</ac:task-status>
      <ac:task-body>Order cups</ac:task-body></ac:task></ac:task-list>
    <p><ac:placeholder>Type here</ac:placeholder></p>"""
    (page := tmp_path / "page.html").write_bytes(as_html(storage, "A <b>", ["Home"]))
    assert [" ".join(block.text.split()) for block in html.read(page).blocks] == [
        "Home › A <b>",
        "Café & bar open on 2025-05-01, see Hours and the <menu>.",
        'echo "a &amp; b" < in',
        "More",
        "Inside.",
        "- ☑ Order cups",
    ]
