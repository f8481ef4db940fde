"""Reads a server's error. Servers agree on no codes, so this goes by the status and by their wording."""

import re
from collections.abc import Iterable
from typing import Any

import httpx2
import openai

from foundation.llm.errors import (
    SEE_ADMIN,
    AccountRefused,
    ContextTooLong,
    ModelServerError,
    ModelServerTimeout,
    ModelServerUnavailable,
    UnusableReply,
)
from foundation.llm.server import Server

FILTERED = "The model server's content filter blocked this. Reword the question, or have the filter adjusted."
ADDRESS = "the model server's address, which usually ends in /v1 (in Administration, or RAG_LLM_BASE_URL)"
_KEY = "the key (in Administration, or RAG_LLM_API_KEY)"
_LONGEST_WORDS = 500
_QUOTED_WORDS = 3  # So many of the prompt's words in a row are taken to be a quotation.

_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context|maximum model length"
    r"|prompt (?:is )?too long|exceeds? [^.]{0,40}context|input token count[^.]{0,20}exceeds"
    r"|context (?:length|window|size)[^.]{0,40}(?:exceed|only)",
    re.I,
)
_WINDOW = re.compile(
    r"(?:n_ctx'?|context (?:length|window|size)|model length|limit|tokens allowed|tokens >)"
    r"(?: is| of| only|[:= (])*(\d[\d,]{2,10})",
    re.I,
)
# Gemini and xAI answer a bad key with 400, as Anthropic does an empty account.
_BAD_KEY = re.compile(r"api[ _-]?key", re.I)
_NO_CREDIT = re.compile(r"insufficient[ _](?:quota|balance|credit|funds)|credit balance|billing_", re.I)
_LIMIT_SPENT = re.compile(r"output limit was reached", re.I)
# How errors speak of each part of a request that can be left out.
_MENTIONS = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "reasoning_effort": r"reasoning|\bthink",
    "temperature": r"temperature",
    "top_p": r"top_p",
    "stream_options": r"stream_options|include_usage",
    "stream": r"\bstream(?:ing)?\b",
    "system": r"system'? (?:role|message|prompt)|role.{0,40}system|developer instruction",
}


def status_of(error: openai.APIError) -> int:
    return error.status_code if isinstance(error, openai.APIStatusError) else 0


def is_spent_limit(error: openai.APIError) -> bool:
    """OpenAI and Azure may answer so, and not with `length`, when reasoning has used up the token limit."""
    return bool(_LIMIT_SPENT.search(str(error.body)))


def blamed_part(error: openai.APIError, sent: Iterable[str]) -> str | None:
    """The part of the request that the server will not take, if it names one."""
    parts = [part for part in _MENTIONS if part in sent]
    if error.param in parts:
        return error.param
    return next((part for part in parts if re.search(_MENTIONS[part], str(error.body), re.I)), None)


def explained(error: openai.APIError, server: Server, prompt: str = "") -> ModelServerError:
    failure = kind_of(error)
    failure.server_answered = not isinstance(error, openai.APIConnectionError)
    words = _message_in(_json_of(error)) if failure.server_answered else str(error.__cause__ or "")
    if server.key:
        words = words.replace(server.key, "[the key]")
    words = re.sub(r"[\w-]*\*{3,}[\w-]*", "[the key]", words[: 4 * _LONGEST_WORDS])  # OpenAI shows its ends.
    failure.server_words = "".join(filter(str.isprintable, _unquoted(words, prompt)))[:_LONGEST_WORDS]
    return failure


def kind_of(error: openai.APIError) -> ModelServerError:
    status, words = status_of(error), str(error.body)
    if isinstance(error, openai.APITimeoutError) or status in (408, 504):
        return ModelServerTimeout()
    if isinstance(error, openai.APIConnectionError):
        return ModelServerUnavailable(
            f"The model server cannot be reached. Check that it runs, and {ADDRESS}."
        )
    if status == 413 or (status != 429 and _TOO_LONG.search(words)):
        stated = _WINDOW.search(words)
        return ContextTooLong(int(stated[1].replace(",", "")) if stated else None)
    if error.code == "content_filter":
        return UnusableReply(FILTERED)
    if status == 402 or _NO_CREDIT.search(words):
        return AccountRefused("The account at the model server has run out of credit. Add credit there.")
    if status == 401 or (status == 400 and _BAD_KEY.search(words)):
        return AccountRefused(f"The model server refused the key. Check {_KEY}.")
    if status == 429:
        return ModelServerUnavailable("The model server's rate limit was reached. Try again in a minute.")
    if status in (0, 409) or status >= 500:
        detail = f"with status {status}" if status else "while it replied"
        return ModelServerUnavailable(f"The model server failed {detail}. Try again. {SEE_ADMIN}")
    if status == 403:
        return AccountRefused(f"The model server denied access. Check {_KEY}, and that it may use the model.")
    if status == 404:
        return ModelServerError(
            f"The model server has no such model or path. Check the model's name (RAG_LLM_MODEL) and {ADDRESS}."
        )
    if status < 400:
        return ModelServerError(f"The model server redirects elsewhere. Check {ADDRESS}.")
    return ModelServerError(f"The model server rejected the request with status {status}. {SEE_ADMIN}")


def _json_of(error: openai.APIError) -> Any:
    """The SDK's own `body` is text both for a web page and for `{"error": "text"}`."""
    try:
        return error.response.json() if isinstance(error, openai.APIStatusError) else {"error": error.body}
    except (ValueError, httpx2.ResponseNotRead):
        return None


def _message_in(body: Any) -> str:
    """Only from an error in JSON. Any other page at the address is not Footnote's to show."""
    if isinstance(body, list) and body:  # Gemini's, and a list of faults.
        return _message_in(body[0])
    if not isinstance(body, dict):
        return ""
    inner = next((body[name] for name in ("message", "error", "detail", "msg") if body.get(name)), "")
    return inner if isinstance(inner, str) else _message_in(inner)


def _unquoted(words: str, prompt: str) -> str:
    """Some servers repeat the request in their error, and a document's text must not outlive it there."""
    pieces = words.replace("\\n", " ").split()
    spaced_prompt = f" {' '.join(map(_bare, prompt.split()))} "
    quoted: set[int] = set()
    for start in range(len(pieces) - _QUOTED_WORDS + 1):
        if f" {' '.join(map(_bare, pieces[start : start + _QUOTED_WORDS]))} " in spaced_prompt:
            quoted.update(range(start, start + _QUOTED_WORDS))
    kept = ("…" if place in quoted else piece for place, piece in enumerate(pieces))
    return re.sub(r"…(?: …)+", "…", " ".join(kept))


def _bare(word: str) -> str:
    return re.sub(r"\W", "", word)
