"""Outside servers, on loopback."""

import socketserver
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy


class MailServer(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.lower().startswith(b"data"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(message_from_bytes(content, policy=policy.default))
            self.wfile.write(b"250 ok\r\n")


@contextmanager
def serving(handler):
    with socketserver.TCPServer(("127.0.0.1", 0), handler) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", server.received
        server.shutdown()
