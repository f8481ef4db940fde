"""Slack on loopback: the Web API over HTTP, and events over a web socket, as in socket mode."""

import itertools
import json
import queue
import threading
import uuid

from flask import Flask, request
from websockets.sync.server import serve
from werkzeug.serving import make_server

BOT_TOKEN, APP_TOKEN, BOT = "xoxb-test", "xapp-test", "UBOT"
PATIENCE = 120
LONGEST_BLOCKS = 12_000


class Posted(dict):
    @property
    def elements(self):
        return [element for part in self["blocks"][0]["elements"] for element in part["elements"]]

    @property
    def words(self):
        return "".join(element["text"] for element in self.elements)

    @property
    def links(self):
        return [element["url"] for element in self.elements if element["type"] == "link"]


class FakeSlack:
    def __init__(self):
        self.channels, self.posted, self.throttled = {}, queue.Queue(), 0
        self._sockets, self._acknowledged, self._times = queue.Queue(), queue.Queue(), itertools.count(1)
        self._socket = None
        (app := Flask(__name__)).post("/api/<method>")(self._call)
        self._http, self._events = make_server("127.0.0.1", 0, app), serve(self._listen, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._http.port}/api/"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        threading.Thread(target=self._events.serve_forever, daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._events.shutdown()

    def write(self, user, text, **more):
        """A direct message. Returns its event."""
        return self._say({"type": "message", "channel_type": "im", "channel": f"D{user}"}, user, text, more)

    def mention(self, channel, text, **more):
        return self._say({"type": "app_mention", "channel": channel}, "U9", f"<@{BOT}> {text}", more)

    def _say(self, event, user, text, more):
        self.deliver(
            event := event | {"user": user, "text": text, "ts": f"1700000000.{next(self._times):06}"} | more
        )
        return event

    def deliver(self, event):
        self._send("events_api", {"type": "event_callback", "team_id": "T1", "event": event})

    def press(self, posted, number, channel=None):
        place = {
            "channel": {"id": channel or posted["channel"]},
            "message": {"thread_ts": posted["thread_ts"]},
        }
        action = posted["blocks"][-1]["elements"][number]
        self._send(
            "interactive", {"type": "block_actions", "user": {"id": "U9"}, "actions": [action]} | place
        )

    def reply(self):
        return self.posted.get(timeout=PATIENCE)

    def _send(self, kind, payload):
        self._socket = self._socket or self._sockets.get(timeout=PATIENCE)
        envelope = str(uuid.uuid4())
        self._socket.send(json.dumps({"envelope_id": envelope, "type": kind, "payload": payload}))
        assert self._acknowledged.get(timeout=PATIENCE) == envelope

    def _listen(self, socket):
        socket.send(json.dumps({"type": "hello"}))
        self._sockets.put(socket)
        for message in socket:
            self._acknowledged.put(json.loads(message)["envelope_id"])

    def _call(self, method):
        """Slack answers a failure with status 200, but for 429."""
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        arguments = request.get_json(silent=True) or request.values
        if request.headers["Authorization"] != f"Bearer {token}":
            return {"ok": False, "error": "invalid_auth"}
        if method == "apps.connections.open":
            return {"ok": True, "url": f"ws://127.0.0.1:{self._events.socket.getsockname()[1]}/link?ticket=1"}
        if method == "auth.test":
            return {"ok": True, "team_id": "T1", "user_id": BOT, "bot_id": "BBOT"}
        if method == "conversations.info":
            about = self.channels.get(arguments["channel"])
            return {"ok": True, "channel": about} if about else {"ok": False, "error": "channel_not_found"}
        if self.throttled:
            self.throttled -= 1
            return {"ok": False, "error": "ratelimited"}, 429, {"Retry-After": "0"}
        posted = Posted(arguments, method=method)
        if len(posted.words) > LONGEST_BLOCKS or not all(element["text"] for element in posted.elements):
            return {"ok": False, "error": "invalid_blocks"}
        self.posted.put(posted)
        return {"ok": True}
