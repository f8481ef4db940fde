"""What a server says of its models."""

import json
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

import httpx2
import openai

from foundation.llm.errors import ModelServerError, UnusableReply
from foundation.llm.server import Server
from foundation.llm.wire import failures
from foundation.llm.wire.connection import BoundedBody, sdk_client

SECONDS = 10
# OpenAI's list has no such field. These are llama.cpp's, vLLM's, OpenRouter's, Groq's and Mistral's.
_WINDOW_FIELDS = ("n_ctx", "max_model_len", "context_length", "context_window", "max_context_length")


@dataclass(frozen=True)
class StatedWindow:
    tokens: int | None = None
    awaits_loading: bool = False  # Ollama chooses the window when it loads the model.
    unreachable: bool = False


def model_names(server: Server) -> list[str]:
    return sorted(str(model["id"]) for model in _listed(server, "/models", "data") if model.get("id"))


def stated_window(server: Server) -> StatedWindow:
    try:
        models = _listed(server, "/models", "data")
    except ModelServerError as error:
        return StatedWindow(unreachable=not error.server_answered)
    # llama.cpp has one model, and answers to any name.
    serves_any = len(models) == 1 and models[0].get("owned_by") == "llamacpp"
    if tokens := _window_in(models[0] if serves_any else _named(server.model, models, "id")):
        return StatedWindow(tokens)
    try:
        loaded = _listed(
            server, urljoin(f"{server.address.partition('?')[0].rstrip('/')}/", "../api/ps"), "models"
        )
    except ModelServerError:
        return StatedWindow()  # It is not Ollama.
    tokens = _window_in(_named(server.model, loaded, "name"))
    return StatedWindow(tokens, awaits_loading=not tokens)


def _named(name: str, models: list[dict[str, Any]], field: str) -> dict[str, Any]:
    return next((model for model in models if model.get(field) in (name, f"{name}:latest")), {})


def _window_in(model: dict[str, Any]) -> int | None:
    facts = model | model["meta"] if isinstance(model.get("meta"), dict) else model
    return next((size for size in map(facts.get, _WINDOW_FIELDS) if isinstance(size, int) and size > 0), None)


def _listed(server: Server, path: str, field: str) -> list[dict[str, Any]]:
    deadline = time.monotonic() + SECONDS
    try:
        stream = sdk_client(server).get(
            path, cast_to=object, options={"timeout": SECONDS}, stream=True, stream_cls=openai.Stream[object]
        )
        with stream:
            stream.response.stream = BoundedBody(stream.response.stream, deadline)  # type: ignore[arg-type]
            reply = json.loads(stream.response.read())
        return [dict(model) for model in (reply if isinstance(reply, list) else reply[field] or ())]
    except openai.APIError as error:
        raise failures.explained(error, server) from None
    except (httpx2.RequestError, ValueError, TypeError, LookupError):
        raise UnusableReply(f"The reply is not a list of models. Check {failures.ADDRESS}.") from None
