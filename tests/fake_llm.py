"""A scriptable OpenAI-compatible server on loopback, and the `llm` fixture that points the settings at it.

    llm.script("Text", Reply("cut", cut_after=2), Failure(429), lambda request: "…")

Each request takes the next reply, and the last one repeats. A dict or a list is sent as JSON.
"""

import itertools
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

MODEL = "fake-model"
API_KEY = "sk-fake-0123456789"
_serials = itertools.count()


@dataclass
class Reply:
    text: str = ""
    finish_reason: str = "stop"
    piece_size: int = 12  # Characters in each streamed chunk.
    stall: float = 0  # Seconds of silence before the first byte.
    pause_after: int | None = None  # After this many characters, wait until `llm.resume()`.
    keep_alive: bool = False  # Send comments while paused.
    cut_after: int | None = None  # After this many characters, end without a finish reason.
    drop: bool = False  # With `cut_after`: break the connection, where otherwise the stream ends cleanly.
    usage: bool = True
    counts: dict = field(default_factory=dict)  # In place of the usage that is counted here.
    first_events: list = field(default_factory=list)  # Raw chunks to send before the text.
    last_events: list = field(default_factory=list)  # And after it.


@dataclass
class Failure:
    status: int
    message: str = "Something failed."
    details: dict = field(default_factory=dict)  # More fields of the error, such as code and param.
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})
    body: object = None  # In place of OpenAI's form of an error.


@dataclass
class Request:
    path: str
    headers: dict  # With names in lower case.
    body: dict

    @property
    def system(self):
        return self._text_of("system")

    @property
    def user(self):
        return self._text_of("user")

    @property
    def text(self):
        return f"{self.system}\n{self.user}"

    @property
    def tokens(self):
        return len(self.text) // 4

    def _text_of(self, role):
        contents = [message["content"] for message in self.body["messages"] if message["role"] == role]
        return "\n".join(text if isinstance(text, str) else text[0]["text"] for text in contents)


def delta(**fields):
    """A raw chunk, for `first_events` and `last_events`."""
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": None}]}


class FakeLLM:
    def __init__(self, settings=None):
        self.requests = []
        self.rejected = set()  # Parameters that get a 400.
        self.window = None  # In tokens of four characters. A request that needs more gets a 400.
        self.pages = {"/v1/models": {"data": [{"id": MODEL}]}}  # What a GET finds.
        self.resumed = threading.Event()
        self._script = ["NOT FOUND"]
        self._settings = settings
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.llm = self
        # The client remembers a server's habits by its address, and ports are used again.
        self.url = f"http://127.0.0.1:{self._server.server_port}/{next(_serials)}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.resume()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._script = list(replies)

    def resume(self):
        self.resumed.set()

    def distrust(self):
        """Turns masking on, as it is by default in the product."""
        self._settings.LLM_TRUSTED = False

    def environment(self, trusted=True):
        """The variables for a product that runs as a separate process."""
        address = {"RAG_LLM_MODEL": MODEL, "RAG_LLM_BASE_URL": self.url, "RAG_LLM_API_KEY": API_KEY}
        return address | {"RAG_LLM_TRUSTED": str(trusted)}

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            if refusal := self._refusal(request):
                return refusal
            reply = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, dict | list):
            reply = json.dumps(reply, ensure_ascii=False)
        return Reply(reply) if isinstance(reply, str) else reply

    def _refusal(self, request):
        for name in sorted(self.rejected & request.body.keys()):
            message = f"Unsupported parameter: '{name}' is not supported with this model."
            return Failure(400, message, {"param": name, "code": "unsupported_parameter"})
        needed = request.tokens + request.body.get("max_tokens", request.body.get("max_completion_tokens", 0))
        if self.window and needed > self.window:
            message = f"This model's maximum context length is {self.window} tokens. You requested {needed}."
            return Failure(400, message, {"code": "context_length_exceeded"})
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        page = self.server.llm.pages.get("/" + self.path.split("/", 2)[2].partition("?")[0], Failure(404))
        self._fail(page) if isinstance(page, Failure) else self._send(200, page, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply = self.server.llm.reply_to(request)
        with suppress(ConnectionError):  # The client may have given up.
            if isinstance(reply, Failure):
                self._fail(reply)
                return
            self.server.llm.resumed.wait(reply.stall)
            usage = {
                "prompt_tokens": request.tokens,
                "completion_tokens": len(reply.text) // 4,
            } | reply.counts
            if body.get("stream"):
                self._stream(reply, usage if reply.usage and "stream_options" in body else None)
            else:
                choice = {"message": {"content": reply.text}, "finish_reason": reply.finish_reason}
                self._send(200, {"choices": [choice], "usage": usage if reply.usage else None}, {})

    def _fail(self, failure):
        body = failure.body or {"error": {"message": failure.message, **failure.details}}
        self._send(failure.status, body, failure.headers)

    def _send(self, status, body, headers):
        content = json.dumps(body).encode()
        self._start(status, {"Content-Type": "application/json", "Content-Length": len(content), **headers})
        self.wfile.write(content)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def _stream(self, reply, usage):
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        text = reply.text[: reply.cut_after]
        self._events(reply.first_events)
        self._text(text[: reply.pause_after], reply.piece_size)
        if reply.pause_after is not None:
            self._pause(reply.keep_alive)
            self._text(text[reply.pause_after :], reply.piece_size)
        self._events(reply.last_events)
        if reply.cut_after is None:
            self._events([{"choices": [{"index": 0, "delta": {}, "finish_reason": reply.finish_reason}]}])
            self._events([{"choices": [], "usage": usage}] if usage else [])
            self._chunk("data: [DONE]\n\n")
        if not reply.drop:
            self._chunk("")

    def _pause(self, keep_alive):
        give_up = time.monotonic() + 60
        while not self.server.llm.resumed.wait(0.02) and time.monotonic() < give_up:
            if keep_alive:
                self._chunk(": still here\n\n")

    def _text(self, text, size):
        self._events(delta(content=text[start : start + size]) for start in range(0, len(text), size))

    def _events(self, events):
        for event in events:
            self._chunk(f"data: {json.dumps(event)}\n\n")

    def _chunk(self, text):
        self.wfile.write(f"{len(text):x}\r\n{text}\r\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def llm(db, settings):
    with FakeLLM(settings) as server:
        settings.LLM_MODEL, settings.LLM_BASE_URL, settings.LLM_API_KEY = MODEL, server.url, API_KEY
        settings.LLM_TRUSTED = True
        yield server
