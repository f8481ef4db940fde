import csv
import io

import lxml.html

ORDERS = "Carrier,Product,Revenue\nRapid,Valve,200\n=cmd(),<b>Hose</b>,-50\nRapid,Clamp,400"


def page(client, owner, address):
    client.force_login(owner)
    return lxml.html.fromstring(client.get(address).content)


def test_a_grouped_result_has_a_table_a_chart_and_a_csv_of_text(
    add, ask, api, api_as, stranger, client, owner
):
    add("orders.csv", ORDERS)
    answer = ask("total revenue by carrier")
    table = answer["claims"][0]["table"]
    assert (table["columns"], table["computed"]) == (["Carrier", "Total of Revenue"], True)
    shown = page(client, owner, f"/conversations/{answer['conversation']}")
    assert [(bar.get("x"), bar.get("width")) for bar in shown.xpath("//figure//rect")] == [
        ("7.7%", "92.3%"),
        ("0.0%", "7.7%"),
    ]
    assert "|" not in shown.find_class("citations")[0].text_content() and not shown.xpath("//td/b")
    address = f"/answers/{answer['id']}/claims/0/csv"
    content = api.get(f"/api/v1{address}").content
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1:] == [
        ["Rapid", "600"],
        ["'=cmd()", "-50"],
    ]
    assert client.get(address).content == content
    assert api_as(stranger).get(f"/api/v1{address}").status_code == 404


def test_the_rows_that_were_used_open_highlighted(add, ask, client, owner):
    add("orders.csv", ORDERS)
    table = ask("What is the total revenue of Rapid?")["claims"][0]["table"]
    for url, numbers in ((table["url"], ["2", "4"]), (table["rows"][1]["url"], ["4"])):
        assert page(client, owner, url).xpath("//tr[@class='quoted']/th/text()") == numbers


def test_a_declined_question_shows_the_rows_that_match(add, ask, client, owner):
    add("orders.csv", ORDERS)
    answer = ask("How many orders of Rapid were cancelled?")
    assert answer["status"] == "not_found"
    [rows, *_] = page(client, owner, f"/conversations/{answer['conversation']}").find_class("quoted-rows")
    assert rows.xpath(".//td[2]/text()") == ["Product", "Valve", "Clamp"]
