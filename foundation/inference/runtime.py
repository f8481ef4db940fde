"""Runs compiled models, spreading texts over the cores."""

import functools
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from django.conf import settings
from tokenizers import Encoding, Tokenizer

from foundation import jobs
from foundation.inference.graph import fastest_graph
from foundation.inference.spec import TOKENIZER_FILE, Role, Spec
from foundation.inference.store import compiled_folder

BACKGROUND_NICENESS, SMALL_WORK_NICENESS = 15, 3
_loading = threading.Lock()


class LocalModel:
    def __init__(self, role: Role, name: str) -> None:
        folder = compiled_folder(role, name)
        self.spec = Spec.load(folder)
        self._graph = fastest_graph(folder)
        self.device = self._graph.device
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
        leads = [] if question is None else [self._lead(question, room // 3)]
        body.truncate(room - sum(map(len, leads)), stride=overlap)
        # One by one, because the tokenizer's template gives token types only to the first of a text's windows.
        return [self._tokenizer.post_process(*leads, part) for part in [body, *body.overflowing]]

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
        ids = np.array([encoding.ids], dtype=np.int64)
        types = np.array([encoding.type_ids], dtype=np.int64)
        return self._graph.run(
            {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        )


def local_model(role: Role, name: str) -> LocalModel:
    """This process's one copy of a model."""
    compiled_folder(role, name)  # Outside the lock, so that a download holds up no other model.
    with _loading:
        return _load(role, name)


@functools.cache
def _load(role: Role, name: str) -> LocalModel:
    return LocalModel(role, name)


def embed_query(model_name: str, query: str) -> np.ndarray:
    model = local_model(Role.EMBEDDER, model_name)
    return _unit(model.run(model.windows(model.spec.query_prefix + query)[:1])[0])


def embed_passages(model_name: str, texts: Sequence[str]) -> list[np.ndarray]:
    """Unit vectors. A text that is too long for the model gets the mean of its windows, and is never cut."""
    model = local_model(Role.EMBEDDER, model_name)
    windows = [model.windows(model.spec.passage_prefix + text) for text in texts]
    outputs = iter(model.run([window for group in windows for window in group], background=True))
    return [_unit(np.sum([len(w) * _unit(next(outputs)) for w in group], axis=0)) for group in windows]


def relevance(model_name: str, question: str, texts: Sequence[str], max_tokens: int = 0) -> list[float]:
    """A reranker's logit for each text, from the best of its windows. Above 0, it probably answers."""
    model = local_model(Role.RERANKER, model_name)
    windows = [model.windows(text, question, max_tokens) for text in texts]
    outputs = iter(model.run([window for group in windows for window in group]))
    return [max([float(next(outputs)[-1]) for _ in group]) for group in windows]


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


@functools.cache
def _threads(niceness: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(settings.CORES, "model", initializer=_give_way, initargs=(niceness,))


def _give_way(niceness: int) -> None:
    if sys.platform == "linux":  # Elsewhere, priority belongs to the process and not to the thread.
        current = os.getpriority(os.PRIO_PROCESS, 0)
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(current, niceness))
