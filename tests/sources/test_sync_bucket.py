import gzip
import uuid

import boto3
import pytest
from moto.server import ThreadedMotoServer

from sources.models import SourceFile
from sources.places import buckets
from tests.sources.steps import content, names_in_use

KEY = {"username": "key", "secret": "secret"}


@pytest.fixture(scope="module")
def port():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture
def endpoint(port, names, own_ports, settings):
    own_ports.add(port)
    settings.SOURCE_PRIVATE_HOSTS = ["127.0.0.1"]
    return f"http://127.0.0.1:{port}"


@pytest.fixture
def bucket(endpoint):
    session = boto3.Session("key", "secret", region_name="us-east-1")
    return session.resource("s3", endpoint_url=endpoint).create_bucket(Bucket=uuid.uuid4().hex)


def put(bucket, objects):
    for key, text in objects.items():
        bucket.put_object(Key=key, Body=text.encode())


def test_a_prefix_is_followed_as_a_folder_is(bucket, endpoint, follow, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")  # So that the listing has several pages.
    put(bucket, {"hr/a.txt": "a", "hr/b.txt": "b", "hr/c.txt": "c", "hr/Leave/größe +1.txt": "d"})
    put(bucket, {"hr/Leave/": "", "hr-private/x.txt": "x", "hr/index.csv": "file,title\na.txt,First"})
    settings = {"endpoint": endpoint, "folder_fields": ["doc_type"], "metadata_file": "index.csv"}
    source = follow("s3", f"s3://{bucket.name}/hr", **settings, **KEY)
    assert names_in_use() == ["a.txt", "b.txt", "c.txt", "größe +1.txt"]
    assert source.document("Leave/größe +1.txt").given == {"doc_type": "Leave"}
    first = source.document("a.txt")
    assert (first.origin, first.title) == (f"s3://{bucket.name}/hr/a.txt", "First")

    put(bucket, {"hr/a.txt": "A", "hr/moved.txt": "b"})
    bucket.Object("hr/b.txt").delete()
    bucket.Object("hr/c.txt").delete()
    assert source.sync()["counts"] == {"updated": 1, "renamed": 1, "withdrawn": 1, "unchanged": 1}
    assert content(source.document("a.txt")) == "A"

    monkeypatch.setattr(buckets, "_copy", lambda *_: pytest.fail("An object was downloaded."))
    assert source.sync()["counts"] == {"unchanged": 3}


def test_a_bucket_that_is_gone_withdraws_nothing(bucket, endpoint, follow):
    put(bucket, {"a.txt": "a"})
    source = follow("s3", f"s3://{bucket.name}", endpoint=endpoint, **KEY)
    bucket.objects.delete()
    bucket.delete()
    assert "NoSuchBucket" in source.sync()["error"]["message"] and names_in_use() == ["a.txt"]


def test_the_servers_own_keys_are_not_lent_and_a_web_page_is_no_empty_bucket(site, follow, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "own")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "own")
    site.page("/bucket?list-type=2&prefix=&encoding-type=url")
    assert follow("s3", "s3://bucket", endpoint=site.url).last["error"]["code"] == "unreachable"
    assert {(request.status, request.headers.get("Authorization")) for request in site.requests} == {
        (200, None)
    }


def test_a_private_endpoint_is_refused(new_site, follow):
    inside = new_site("inside.test")
    assert follow("s3", "s3://bucket", endpoint=inside.url, **KEY).last["error"]["code"] == "not_allowed"
    assert inside.requests == []


def test_a_gzip_encoded_object_is_read_and_an_archived_one_says_so(bucket, endpoint, follow):
    bucket.put_object(
        Key="packed.txt", Body=gzip.compress(b"The ferry leaves at noon."), ContentEncoding="gzip"
    )
    bucket.put_object(Key="cold.txt", Body=b"Old news.", StorageClass="GLACIER")
    source = follow("s3", f"s3://{bucket.name}", endpoint=endpoint, **KEY)
    assert content(source.document("packed.txt")) == "The ferry leaves at noon."
    assert "archived" in SourceFile.objects.get(path="cold.txt").error_message
