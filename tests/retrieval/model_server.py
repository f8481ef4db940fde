"""An embedder and a reranker on loopback. The local models stand behind them, in other dimensions and scales."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from django.conf import settings

from foundation.inference.runtime import embed_passages, local_relevance

KEY = "sk-embed-0123456789"
TURN = np.linalg.qr(np.random.default_rng(0).normal(size=(512, 512)))[0]


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies = []
        self.reply = None  # A status and a body, to give in place of the right ones.
        self.dimensions, self.longest_text = 512, 10_000
        self.style = "cohere"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def seen(self):
        return json.dumps(self.bodies, ensure_ascii=False)

    def answer(self, path, body):
        self.bodies.append(body)
        texts = body.get(
            "input" if path == "/v1/embeddings" else "texts" if self.style == "tei" else "documents"
        )
        if self.reply or not texts:
            return self.reply or (422, {"error": "missing field"})
        if max(map(len, texts)) > self.longest_text:
            return 500, {"error": {"message": "input is too large to process"}}
        if path == "/v1/embeddings":
            vectors = 3 * np.array(embed_passages(settings.EMBEDDER, texts)) @ TURN[:384, : self.dimensions]
            data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors.tolist())]
            return 200, {"data": data[::-1]}
        logits = np.array(local_relevance(settings.RERANKER, body["query"], texts))
        scores = logits / 2 + 1 if self.style == "llama.cpp" else 1 / (1 + np.exp(-logits / 2))
        name = "score" if self.style == "tei" else "relevance_score"
        ranks = [{"index": int(index), name: scores[index]} for index in np.argsort(-scores)]
        return 200, ranks if self.style == "tei" else {"results": ranks}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        has_key = self.headers["Authorization"] == f"Bearer {KEY}"
        status, reply = self.server.answer(self.path, body) if has_key else (401, {})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass
