"""A reverse proxy on loopback, which hands requests to the product as they come."""

import http.client
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.upstream)) as upstream:
            headers = dict(self.headers) | {"X-Forwarded-Proto": self.server.scheme}
            upstream.request(self.command, self.path, body, headers)
            response = upstream.getresponse()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            with suppress(ConnectionError):
                self.end_headers()
                while piece := response.read1():
                    self.wfile.write(piece)

    do_POST = do_GET


@contextmanager
def proxy_to(port, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.upstream, server.scheme = port, "https" if tls else "http"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
