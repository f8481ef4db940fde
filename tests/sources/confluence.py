"""Confluence on loopback, as Cloud or as Data Center. It gives only the fields that a call asks to expand."""

import base64
import re
import threading
from dataclasses import dataclass, field
from urllib.parse import urlencode

from flask import Flask, abort, redirect, request
from werkzeug.serving import make_server

USER, TOKEN = "reader@example.org", "wiki-token"
BATCH = 2  # Confluence may give fewer than it is asked for.


@dataclass
class Item:
    title: str
    body: str = "<p>Text.</p>"
    parent: str = ""
    type: str = "page"
    space: str = "HR"
    version: int = 1
    labels: list = field(default_factory=list)
    viewers: dict = field(default_factory=dict)  # Names, under "user" or "group".
    is_hidden: bool = False  # From the source's account.
    media_type: str = "text/plain"


class Confluence:
    def __init__(self, is_cloud):
        self.is_cloud, self.items, self.fetched, self.throttled = is_cloud, {}, [], 0
        app, context = Flask(__name__), "/wiki" if is_cloud else "/confluence"
        app.before_request(self._admit)
        api = f"{context}/rest/api/content"
        app.get(f"{api}/search")(self._search)
        app.get(f"{api}/<key>")(self._page)
        app.get(f"{api}/<key>/restriction/byOperation/read")(self._restrictions_of)
        if is_cloud:
            app.get(f"{api}/<page>/child/attachment/<key>/download")(
                lambda page, key: redirect(f"/media/{key}")
            )
        app.get("/media/<key>" if is_cloud else f"{context}/download/attachments/<key>")(self._file)
        self.server = make_server("127.0.0.1", 0, app)
        self.url = f"http://wiki.test:{self.server.port}{context}"
        self.credentials = {"username": USER if is_cloud else "", "secret": TOKEN}
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, key, title, body="<p>Text.</p>", **settings):
        self.items[key] = Item(title, body, **settings)

    def _admit(self):
        basic = "Basic " + base64.b64encode(f"{USER}:{TOKEN}".encode()).decode()
        if request.headers.get("Authorization") != (basic if self.is_cloud else f"Bearer {TOKEN}"):
            abort(401)
        if self.throttled:
            self.throttled -= 1
            return {}, 429, {"Retry-After": "0"}
        return None

    def _search(self):
        space, kind = re.fullmatch(
            r'space = "(.+)" and type = (\w+) order by created', request.args["cql"]
        ).groups()
        keys = [k for k, i in self.items.items() if (i.space, i.type) == (space, kind) and not i.is_hidden]
        start = int(request.args.get(place := "cursor" if self.is_cloud else "start", 0))
        following = f"/rest/api/content/search?{urlencode(dict(request.args) | {place: start + BATCH})}"
        links = {"next": following} if keys[start + BATCH :] else {}
        return {"results": [self._content(key) for key in keys[start : start + BATCH]], "_links": links}

    def _content(self, key):
        item, expand = self.items[key], request.args.get("expand", "")
        parts = {
            "version": {"number": item.version, "when": "2025-03-14T09:30:00.000+01:00"},
            "metadata": {"labels": {"results": [{"prefix": "global", "name": name} for name in item.labels]}},
            "ancestors": self._ancestors(item),
            "container": {"id": item.parent},
            "restrictions": {"read": self._restrictions(item, expand)},
            "body": {"storage": {"value": item.body}} if "body.storage" in expand else {},
        }
        asked = {name.partition(".")[0] for name in expand.split(",")}
        content = {"id": key, "type": item.type, "title": item.title} | {n: parts[n] for n in asked}
        if item.type == "attachment":
            content["extensions"] = {"mediaType": item.media_type, "fileSize": len(item.body.encode())}
            content["_links"] = {"download": f"/download/attachments/{key}?version={item.version}&api=v2"}
        return content

    def _ancestors(self, item):
        parent = self.items.get(item.parent)
        return [*self._ancestors(parent), {"id": item.parent, "title": parent.title}] if parent else []

    def _restrictions(self, item, expand):
        """Its own only: no call gives those that a page inherits."""
        kinds = [kind for kind in ("user", "group") if f"restrictions.{kind}" in expand]
        named = {kind: {"results": [{"name": name} for name in item.viewers.get(kind, [])]} for kind in kinds}
        return {"operation": "read", "restrictions": named}

    def _restrictions_of(self, key):
        item = self.items[key]
        return abort(404) if item.is_hidden else self._restrictions(item, request.args["expand"])

    def _page(self, key):
        self.fetched.append(key)
        return self._content(key)

    def _file(self, key):
        self.fetched.append(key)
        return self.items[key].body
