"""Real processes that share only Postgres and a bucket, with a TLS proxy in front of one."""

import http.client
import json
import re
import ssl
import subprocess
from contextlib import closing

import httpx2
import pytest

from benchmarks.stress.cluster import cluster
from benchmarks.stress.processes import PATIENCE_SECONDS, wait_for
from tests.browser.proxy import proxy_to
from tests.fake_llm import FakeLLM, Reply
from tests.files import typed_pdf

HOST = "footnote.example"  # Only ever a header: every connection goes to the loopback address.
SITE = f"https://{HOST}"
FACT = "The ferry leaves at noon."
QUESTION = "When does the ferry leave?"
PASSWORD = "a long way across"


@pytest.fixture(scope="module")
def model_server():
    with FakeLLM() as server:
        yield server


@pytest.fixture(scope="module")
def machines(model_server):
    settings = model_server.environment() | {"RAG_PUBLIC_URL": SITE, "RAG_LLM_TRUSTED": "true"}
    with cluster(webs=2, workers=1, settings=settings) as started:
        yield started


@pytest.fixture(scope="module")
def proxied(machines, tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "both.pem"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    options += " -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", "req", *options.split(), "-keyout", pem, "-out", pem], check=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem)
    with proxy_to(machines.webs[0].port, tls) as port:
        trusting = ssl.create_default_context(cafile=pem)
        yield lambda **headers: client(
            f"https://127.0.0.1:{port}", {"Host": HOST, **headers}, verify=trusting
        )


def client(address, headers, **options):
    return httpx2.Client(
        base_url=address, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, **options
    )


@pytest.fixture(scope="module")
def set_up_links(machines):
    return [web.printed_line().split()[-1] for web in machines.webs]


@pytest.fixture(scope="module")
def signed_in(proxied, set_up_links):
    """The response that creates the first administrator, through the link that the other process printed."""
    path, browser = set_up_links[1].removeprefix(SITE), proxied(Origin=SITE)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(path).text)[1]
    form = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD, "csrfmiddlewaretoken": token}
    response = browser.post(path, data=form)
    assert response.status_code == 302, response.text
    return response


@pytest.fixture(scope="module")
def cookie(signed_in):
    return {"Cookie": f"sessionid={signed_in.cookies['sessionid']}"}


@pytest.fixture(scope="module")
def key(machines, signed_in):
    return {"Authorization": f"Bearer {machines.webs[0].command('apikey', 'ada')}"}


@pytest.fixture(scope="module")
def uploads(proxied, key):
    collection = proxied(**key).post("/api/v1/collections", json={"name": "Boats"}).json()
    return f"/api/v1/collections/{collection['id']}/documents"


@pytest.fixture(scope="module")
def document(proxied, key, uploads):
    api = proxied(**key)
    # Longer than a stranger may send.
    added = api.post(uploads, files={"file": ("ferry.pdf", typed_pdf(FACT) + b"\n" * 2**22)}).json()
    wait_for(
        lambda: api.get(f"/api/v1/documents/{added['id']}").json()["status"] in ("ready", "failed"), "it"
    )
    return added


def test_links_and_sessions_hold_on_every_machine(machines, set_up_links, cookie):
    assert set_up_links[0] == set_up_links[1] and set_up_links[0].startswith(f"{SITE}/setup/")
    assert client(machines.webs[1].url, cookie).get("/admin/").status_code == 200


def test_cookies_are_only_for_tls(signed_in):
    cookies = signed_in.headers.get_list("Set-Cookie")
    assert {cookie.split("=")[0] for cookie in cookies} == {"csrftoken", "sessionid"}
    assert all("; Secure" in cookie for cookie in cookies)


def test_another_host_name_is_refused(proxied):
    assert proxied(Host="other.example").get("/sign-in").status_code == 400


def test_a_file_that_one_machine_took_and_another_read_is_shown_by_a_third(
    machines, proxied, key, cookie, document
):
    [passage] = proxied(**key).post("/api/v1/search", json={"query": QUESTION}).json()["passages"]
    assert passage["url"].startswith(f"{SITE}/")
    third = client(machines.webs[1].url, cookie)
    page = third.get(passage["url"].removeprefix(SITE))
    assert (
        third.get(re.search(r'"(/sources/\d+/pages/1)"', page.text)[1]).headers["Content-Type"][:6]
        == "image/"
    )
    assert not any((one.data_dir / "originals").exists() for one in [*machines.webs, *machines.workers])
    wait_for(machines.workers[0].heartbeat_file.exists, "the worker's sign of life")


def test_events_pass_the_proxy_while_the_model_is_still_silent(
    machines, model_server, proxied, key, document
):
    model_server.script(Reply(f"{FACT} [1]", pause_after=3))
    lines = []
    with proxied(**key).stream(
        "POST", "/api/v1/ask", json={"question": QUESTION, "stream": True}
    ) as response:
        for line in filter(None, response.iter_lines()):
            lines.append(line)
            if line == ": heartbeat" and model_server.requests:
                model_server.resume()
    assert response.headers["X-Accel-Buffering"] == "no"
    answer = json.loads(lines[-1].removeprefix("data: "))
    assert answer["citations"][0]["url"].startswith(f"{SITE}/")
    elsewhere = client(machines.webs[1].url, key).get(f"/api/v1/answers/{answer['id']}/events")
    assert FACT in elsewhere.text


@pytest.mark.parametrize(
    ("kind", "megabytes", "credential", "status"),
    [
        ("application/json", 3, "key", 413),
        ("multipart/form-data; boundary=x", 502, "key", 413),
        ("multipart/form-data; boundary=x", 3, None, 401),
        ("multipart/form-data; boundary=x", 3, "key", 100),
        ("multipart/form-data; boundary=x", 3, "cookie", 100),
    ],
)
def test_a_long_body_is_judged_before_any_of_it_is_sent(
    request, machines, kind, megabytes, credential, status
):
    headers = {"Content-Type": kind, "Content-Length": str(megabytes * 2**20), "Expect": "100-continue"}
    headers |= request.getfixturevalue(credential) if credential else {"Authorization": "Bearer wrong"}
    with closing(
        http.client.HTTPConnection("127.0.0.1", machines.webs[0].port, PATIENCE_SECONDS)
    ) as connection:
        connection.request("POST", "/api/v1/search", headers=headers)
        assert int(connection.sock.recv(100).split()[1]) == status
