import pytest

from ingestion.errors import NestedTooDeep, PasswordProtected
from tests.ingestion.formats.files import zipped


def test_navigation_scripts_and_cookie_banners_are_left_out(read):
    reading = read(
        "a.html",
        """<html><head><title>Leave</title><style>p {}</style></head><body class="cookie-consent">
        <nav>Home</nav><ul class="menu"><li><a href="/">Shop</a></ul><script>track()</script>
        <div id="cookie-box">We use cookies. <button>OK</button></div><p hidden>Draft</p>
        <main><p>You get <b>25</b>
        days.</p></main><footer>Call 555 0100</footer></body></html>""",
    )
    assert [block.text for block in reading.blocks] == ["You get 25 days.", "Call 555 0100"]
    assert reading.properties.title == "Leave"
    assert reading.notes == ["Left out a cookie banner.", "Left out navigation."]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('<section id="cookies"><p>We keep cookies a year.</p></section>', "We keep cookies a year."),
        ('<div class="menu">Soup costs 4.</div>', "Soup costs 4."),
        ('<div role="tabpanel" hidden>Sizes</div>', "Sizes"),
        ("<html><body>One</body></html><p>Two</p>", "One\n\nTwo"),
        ("<p>10<sup>3</sup> litres</p>", "10³ litres"),
        ('<ol type="a" start="2"><li>Rent<ul><li>Monthly</ul><li>Fees</ol>', "b. Rent\n- Monthly\nc. Fees"),
        ("<dl><dt>Port<dd>80<dt>Host<dd>db</dl>", "Port 80\nHost db"),
        ('<p><input type="checkbox" checked>Paid <input value="40"></p>', "☒ Paid 40"),
        ("<table><tr><td><h1>News</h1><p>One</p></td><td>Two</td></tr></table>", "# News\n\nOne\n\nTwo"),
        (
            "<table>Prices<tr><td>a<td>b</tr><tr><td>1<td>2</table>",
            "Prices\n\n| a | b |\n|---|---|\n| 1 | 2 |",
        ),
        ("<table><tr><th>a<th>b<tr><td colspan=99>c</table>", "| a | b |\n|---|---|\n| c | c |"),
        ("<noscript>Turn scripts on.</noscript><p>Hello</p>", "Hello"),
        ("<p>" + "<font>" * 1500 + "Old page", "Old page"),
    ],
)
def test_what_a_reader_sees_is_kept(text, source, shown):
    assert text("a.html", source) == shown


def test_merged_cells_are_repeated_under_a_header_of_two_rows(read):
    caption, table = read(
        "a.html",
        """<table><caption>Sales</caption><tr><th rowspan=2>Town<th colspan=2>Year<tr><th>2024<th>2025
        <tr><td>York<td>4<td>6</table>""",
    ).blocks
    assert caption.text == "Sales"
    assert table.text == "| Town | Year | Year |\n|---|---|---|\n| Town | 2024 | 2025 |\n| York | 4 | 6 |"
    assert table.header_rows == 2


def test_a_page_too_deep_to_read_whole_is_refused(read):
    with pytest.raises(NestedTooDeep):
        read("a.html", "<div>" * 5000 + "Lost")


def book(**extra):
    page = '<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body>{}</body></html>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
            "book/index.opf": """<package><metadata><title>Pumps</title></metadata><manifest>
                <item id="a" href="a.xhtml"/><item id="b" href="b%201.xhtml"/><item id="c" href="c.xhtml"/>
                </manifest><spine><itemref idref="b"/><itemref idref="a"/><itemref idref="c"/></spine></package>""",
            "book/a.xhtml": page.format("<p>Café</p>"),
            "book/b 1.xhtml": page.format("<h1>First</h1>"),
            **extra,
        }
    )


def test_a_book_is_read_in_its_reading_order_and_names_a_missing_chapter(read):
    reading = read("a.epub", book())
    assert [block.text for block in reading.blocks] == ["First", "Café"]
    assert reading.properties.title == "Pumps"
    assert "c.xhtml" in reading.warnings[0]


def test_a_copy_protected_book_is_refused(read):
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/a.xhtml"/></encryption>'}
    with pytest.raises(PasswordProtected, match="DRM"):
        read("a.epub", book(**lock))
