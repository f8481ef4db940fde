"""Runs models: compiled ones here, spreading texts over the cores, or else on the operator's server."""

import functools
import os
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Protocol

import numpy as np
from django.conf import settings
from tokenizers import Encoding, Tokenizer

from foundation import jobs
from foundation.inference.graph import fastest_graph
from foundation.inference.spec import TOKENIZER_FILE, Role, Spec
from foundation.inference.store import ModelUnavailable, compiled_folder, is_compiled

BACKGROUND_NICENESS, SMALL_WORK_NICENESS = 15, 3
REMOTE, LATE = "remote:", "late:"  # Before an embedder's name: it is on a server, or it chunks late.
_loading = threading.Lock()
_loaded: dict[tuple[Role, str], "LocalModel"] = {}
_last_run_at = 0.0


class Remote(Protocol):
    def embed(self, model: str, texts: Sequence[str]) -> list[np.ndarray]: ...

    def rerank(self, question: str, texts: Sequence[str]) -> list[float] | None:
        """None where the local model has to."""


# Only `foundation.remote_models.permission` sets it. Masking needs the local models, so it stands above them.
remote: ContextVar[Remote | None] = ContextVar("remote", default=None)


class LocalModel:
    def __init__(self, role: Role, name: str) -> None:
        folder = compiled_folder(role, name)
        self.spec = Spec.load(folder)
        self.graph = fastest_graph(folder, self.spec.max_tokens)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def vocabulary(self) -> set[str]:
        return set(self._tokenizer.get_vocab())

    def windows(
        self, text: str, question: str | None = None, max_tokens: int = 0, overlap: int = 0
    ) -> list[Encoding]:
        """The whole text as inputs that fit the model, each after the question if there is one."""
        room = min(max_tokens or self.spec.max_tokens, self.spec.max_tokens)
        room -= self._tokenizer.num_special_tokens_to_add(is_pair=question is not None)
        body = self._tokenizer.encode(text, add_special_tokens=False)
        lead = None if question is None else self._lead(question, room // 3)
        body.truncate(room - len(lead or ()), stride=overlap)
        # One by one, because the tokenizer's template gives token types only to the first of a text's windows.
        frame = self._tokenizer.post_process
        return [frame(part) if lead is None else frame(lead, part) for part in [body, *body.overflowing]]

    def pair(self, first: str, second: str) -> Encoding:
        """One input for two texts. If they are too long together, the first loses its end."""
        room = self.spec.max_tokens - self._tokenizer.num_special_tokens_to_add(is_pair=True)
        last = self._lead(second, room * 3 // 4)
        return self._tokenizer.post_process(self._lead(first, room - len(last)), last)

    def _lead(self, question: str, most_tokens: int) -> Encoding:
        lead = self._tokenizer.encode(question, add_special_tokens=False)
        if len(lead) > most_tokens:
            return self._tokenizer.encode(question[: lead.offsets[most_tokens][0]], add_special_tokens=False)
        return lead

    def run(self, inputs: Sequence[Encoding], background: bool = False) -> list[np.ndarray]:
        """One output for each input. Background work gives way to questions, and large work to small."""
        if len(inputs) == 1 and not background:
            return [self._run_one(inputs[0])]
        niceness = SMALL_WORK_NICENESS if jobs.is_small() else BACKGROUND_NICENESS
        return list(_threads(niceness if background else 0).map(self._run_one, inputs))

    def _run_one(self, encoding: Encoding) -> np.ndarray:
        global _last_run_at
        _last_run_at = time.monotonic()
        ids = np.array([encoding.ids], dtype=np.int64)
        types = np.array([encoding.type_ids], dtype=np.int64)
        return self.graph.run(
            {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        )


def local_model(role: Role, name: str) -> LocalModel:
    """This process's one copy of a model."""
    compiled_folder(role, name)  # Outside the lock, so that a download holds up no other model.
    with _loading:
        if (role, name) not in _loaded:
            _loaded[role, name] = LocalModel(role, name)
        return _loaded[role, name]


def last_run_at() -> float:
    return _last_run_at


def unload_models() -> None:
    """One that is in use stays until it is done."""
    with _loading:
        _loaded.clear()


def loaded_models() -> list[LocalModel]:
    with _loading:
        return list(_loaded.values())


def is_at_hand(embedder_name: str) -> bool:
    """Whether it can embed a question without a download first."""
    return embedder_name.startswith(REMOTE) or is_compiled(Role.EMBEDDER, embedder_name.removeprefix(LATE))


def embed_query(model_name: str, query: str) -> np.ndarray:
    if model_name.startswith(REMOTE):
        return _embed_remotely(model_name, [query])[0]
    model = local_model(Role.EMBEDDER, model_name.removeprefix(LATE))
    return unit(model.run(model.windows(model.spec.query_prefix + query)[:1])[0])


def embed_short_texts(model_name: str, texts: Sequence[str]) -> list[np.ndarray]:
    """Unit vectors, for someone who is waiting."""
    model = local_model(Role.EMBEDDER, model_name)
    return [unit(vector) for vector in model.run([model.windows(text)[0] for text in texts])]


def embed_passages(model_name: str, texts: Sequence[str]) -> list[np.ndarray]:
    """Unit vectors. A text that is too long for the model gets the mean of its windows, and is never cut."""
    if model_name.startswith(REMOTE):
        return _embed_remotely(model_name, texts)
    model = local_model(Role.EMBEDDER, model_name)
    windows = [model.windows(model.spec.passage_prefix + text) for text in texts]
    outputs = iter(model.run([window for group in windows for window in group], background=True))
    return [unit(np.sum([len(w) * unit(next(outputs)) for w in group], axis=0)) for group in windows]


def _embed_remotely(model_name: str, texts: Sequence[str]) -> list[np.ndarray]:
    if not (server := remote.get()):
        raise ModelUnavailable(f"The embedder {model_name} is on a server, to which this text may not go.")
    return server.embed(model_name.removeprefix(REMOTE), texts)


def relevance(model_name: str, question: str, texts: Sequence[str], max_tokens: int = 0) -> list[float]:
    """A reranker's logit for each text. Above 0, it probably answers. One on a server may stand in."""
    server = remote.get()
    logits = server.rerank(question, texts) if server and texts else None
    return logits or local_relevance(model_name, question, texts, max_tokens)


def local_relevance(model_name: str, question: str, texts: Sequence[str], max_tokens: int = 0) -> list[float]:
    """From the best of each text's windows."""
    model = local_model(Role.RERANKER, model_name)
    windows = [model.windows(text, question, max_tokens) for text in texts]
    outputs = iter(model.run([window for group in windows for window in group]))
    return [max([float(next(outputs)[-1]) for _ in group]) for group in windows]


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


@functools.cache
def _threads(niceness: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(settings.CORES, "model", initializer=_give_way, initargs=(niceness,))


def _give_way(niceness: int) -> None:
    if sys.platform == "linux":  # Elsewhere, priority belongs to the process and not to the thread.
        current = os.getpriority(os.PRIO_PROCESS, 0)
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(current, niceness))
