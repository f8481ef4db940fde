"""Reads a server's error. Servers agree on no codes, so this goes by the status and by their wording."""

import re
from collections.abc import Iterable

import openai

from foundation.llm.errors import (
    ContextTooLong,
    ModelServerError,
    ModelServerTimeout,
    ModelServerUnavailable,
    UnusableReply,
)

FILTERED = "The model server's content filter blocked this. Reword the question, or have the filter adjusted."

_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context|maximum model length"
    r"|prompt (?:is )?too long|exceeds? [^.]{0,40}context"
    r"|context (?:length|window|size)[^.]{0,40}(?:exceed|only)",
    re.I,
)
_WINDOW = re.compile(
    r"(?:n_ctx'?|context (?:length|window|size)|model length|limit)(?: is| of| only|[:= (])*(\d[\d,]{2,10})",
    re.I,
)
# How errors speak of each part of a request that can be left out.
_MENTIONS = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "stream_options": r"stream_options|include_usage",
    "response_format": r"response.format|json.schema|structured.output|grammar",
    "stream": r"\bstream(?:ing)?\b",
    "system": r"system'? (?:role|message|prompt)|role.{0,40}system|developer instruction",
}
_ADVICE = {
    401: "The model server refused the key. Check RAG_LLM_API_KEY.",
    403: "The model server denied access. Check RAG_LLM_API_KEY, and that the key may use RAG_LLM_MODEL.",
    404: "The model server has no such model or path. Check RAG_LLM_MODEL and RAG_LLM_BASE_URL (…/v1).",
}


def status_of(error: openai.APIError) -> int:
    return error.status_code if isinstance(error, openai.APIStatusError) else 0


def blamed_part(error: openai.APIError, sent: Iterable[str]) -> str | None:
    """The part of the request that the server will not take, if it names one."""
    parts = [part for part in _MENTIONS if part in sent]
    if error.param in parts:
        return error.param
    return next((part for part in parts if re.search(_MENTIONS[part], str(error.body), re.I)), None)


def explained(error: openai.APIError) -> ModelServerError:
    status, words = status_of(error), str(error.body)
    if isinstance(error, openai.APITimeoutError) or status in (408, 504):
        return ModelServerTimeout()
    if isinstance(error, openai.APIConnectionError):
        return ModelServerUnavailable()
    if status == 413 or (status != 429 and _TOO_LONG.search(words)):
        stated = _WINDOW.search(words)
        return ContextTooLong(int(stated[1].replace(",", "")) if stated else None)
    if error.code == "content_filter":
        return UnusableReply(FILTERED)
    if error.code == "insufficient_quota" or status == 402:
        return ModelServerError("The account at the model server has run out of credit. Add credit there.")
    if status == 429:
        return ModelServerUnavailable("The model server's rate limit was reached. Try again in a minute.")
    if status in (0, 409) or status >= 500:
        detail = f"with status {status}" if status else "while it replied"
        return ModelServerUnavailable(f"The model server failed {detail}. Try again; its own log says why.")
    if 300 <= status < 400:
        return ModelServerError(
            "The model server redirects elsewhere. Set RAG_LLM_BASE_URL to its final address."
        )
    unknown = f"The model server rejected the request with status {status}. Its own log says why."
    return ModelServerError(_ADVICE.get(status, unknown))
