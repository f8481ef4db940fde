"""A web site on loopback that records what it is asked."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    status: int


def html(text, *links):
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    return f"<!doctype html><html><body><p>{text}</p>{anchors}</body></html>"


class Site(ThreadingHTTPServer):
    def __init__(self, host):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.replies, self.requests = {}, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, path, body="", status=200, content_type="text/html", **headers):
        body = body.encode() if isinstance(body, str) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        self.replies[path] = status, {"Content-Type": content_type, "ETag": tag} | headers, body

    def page(self, path, *links):
        self.put(path, html(f"This is the page at {path}.", *links))

    def redirect(self, path, target):
        self.put(path, status=302, Location=target)

    def asked(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.replies.get(self.path, (404, {}, b""))
        headers = {name: value for name, value in headers.items() if value}
        conditions = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        if status == 200 and any(self.headers[a] == headers.get(b, "") for a, b in conditions.items()):
            status, body = 304, b""
        self.server.requests.append(Request(self.path, dict(self.headers), status))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
