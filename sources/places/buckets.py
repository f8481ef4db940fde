"""A prefix in an S3 bucket."""

import gzip
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import boto3
import botocore.session
import httpx2
import urllib3
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.parsers import ResponseParserError
from django.conf import settings

from sources.errors import Refused, StillBeingWritten, Unreachable
from sources.models import S3_LOCATION, Source
from sources.places.listing import Listing, exclusion, file_entry
from sources.places.network import guarded_client, network_edge, save

LONGEST_LISTING = 16 * 2**20  # One page of it, which has at most 1,000 keys.


@contextmanager
def open_bucket(source: Source) -> Iterator[Listing]:
    location = S3_LOCATION.fullmatch(source.location)
    assert location
    # As a folder, so that "hr" does not take in "hr-private".
    bucket, prefix = location["bucket"], f"{(location['prefix'] or '').rstrip('/')}/".lstrip("/")
    listing, is_left_out = Listing(metadata_path=source.metadata_file), exclusion(source)
    with guarded_client() as http:
        with _s3_edge():
            client = _client(source, http)
            for item in _objects(client, bucket, prefix):
                key, path = item["Key"], item["Key"].removeprefix(prefix)
                if not key.endswith("/") and not is_left_out(path):
                    fingerprint = f"{item['Size']} {item.get('ETag') or item['LastModified']}"
                    origin = f"s3://{bucket}/{key}".replace("\0", "")
                    copy = partial(_copy, client, bucket, item)
                    listing.add_file(file_entry(source, path, origin, fingerprint, copy), item["Size"])
        yield listing


def _client(source: Source, http: httpx2.Client) -> Any:
    """Signs with the source's own key or not at all. The server's keys, profiles and role are not for lending.

    Without keys, or with the "auto" defaults, boto would ask the instance-metadata address.
    """
    if source.username and not source.secret:
        raise Refused("The access key has no secret. Enter it again.")
    nowhere = (None, None, os.devnull, None)
    variables = {"profile": (None, None, None, None), "config_file": nowhere, "credentials_file": nowhere}
    config = Config(
        signature_version="s3v4" if source.username else botocore.UNSIGNED,
        defaults_mode="legacy",
        ignore_configured_endpoint_urls=True,
        retries={"mode": "standard", "total_max_attempts": 3},
        s3={"addressing_style": "path" if source.endpoint else "auto"},
    )
    client = boto3.Session(botocore_session=botocore.session.Session(variables)).client(
        "s3",
        region_name=source.region or "us-east-1",
        endpoint_url=source.endpoint or None,
        aws_access_key_id=source.username,
        aws_secret_access_key=source.secret,
        config=config,
    )
    client.meta.events.register("before-send", partial(_send, http))
    return client


def _send(http: httpx2.Client, request: AWSPreparedRequest, **_: object) -> AWSResponse:
    """Takes the place of boto's own connection, so that the address guard holds here too."""
    headers = {"Accept-Encoding": "identity"} | dict(request.headers.items())
    body = tempfile.SpooledTemporaryFile(2**20)  # noqa: SIM115  It lives as long as the response.
    with (
        network_edge(httpx2.URL(request.url).host),
        http.stream(request.method, request.url, headers=headers) as response,
    ):
        is_object = request.stream_output and response.is_success
        save(response.iter_raw(), body, settings.MAX_FILE_BYTES if is_object else LONGEST_LISTING)
    body.seek(0)
    raw = urllib3.HTTPResponse(body, preload_content=False)
    return AWSResponse(request.url, response.status_code, dict(response.headers), raw)


def _objects(client: Any, bucket: str, prefix: str) -> Iterator[dict[str, Any]]:
    for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
        if "IsTruncated" not in page:  # Boto reads any XML at all as an empty bucket.
            raise Unreachable("The answer is not the list of a bucket. Check the endpoint.")
        yield from page.get("Contents", [])


def _copy(client: Any, bucket: str, item: dict[str, Any], target: Path) -> None:
    with _s3_edge(), target.open("wb") as copy:
        response = client.get_object(Bucket=bucket, Key=item["Key"])
        with response["Body"]:
            if response.get("ETag", "").strip('"') != item.get("ETag", "").strip('"'):
                raise StillBeingWritten
            is_packed = "gzip" in response.get("ContentEncoding", "").lower()
            body = gzip.GzipFile(fileobj=response["Body"], mode="rb") if is_packed else response["Body"]
            try:
                save(iter(partial(body.read, 2**20), b""), copy, settings.MAX_FILE_BYTES)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise Refused("This object is marked as gzip-encoded, and is not. Store it again.") from error


@contextmanager
def _s3_edge() -> Iterator[None]:
    """The server's own words are left out, since they may quote the key and the signature."""
    try:
        yield
    except ClientError as error:
        code = re.sub(r"\W", "", error.response.get("Error", {}).get("Code") or "")[:40]
        if error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500) >= 500:
            raise Unreachable(f"The S3 server is failing ({code}).") from None
        if code == "InvalidObjectState":
            raise Refused(
                "This object is archived, as in Glacier. Restore it in S3 to have it synced."
            ) from None
        raise Refused(f"The S3 server refused ({code}). Check the bucket, the region and the key.") from None
    except (BotoCoreError, ResponseParserError) as error:
        raise Unreachable(f"The S3 request failed ({type(error).__name__}). Check the endpoint.") from None
