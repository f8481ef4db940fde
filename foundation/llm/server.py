"""Which model server is in use: the one that an administrator chose, unless the environment says otherwise."""

from dataclasses import dataclass, field, fields
from typing import Any

from cachetools.func import ttl_cache
from django.conf import settings

from foundation.database.connection import briefly_connected
from foundation.llm.models import ModelServer
from foundation.llm.usage import Usage


@dataclass(frozen=True)
class Server:
    address: str = ""
    key: str = field(default="", repr=False)
    model: str = ""  # Empty if no LLM is set up.
    trusted: bool = False
    window: int | None = None
    input_price: float = 0
    output_price: float = 0

    def usage(self, prompt_tokens: int, completion_tokens: int) -> Usage:
        cost = prompt_tokens * self.input_price + completion_tokens * self.output_price
        return Usage(prompt_tokens, completion_tokens, cost / 1e6)


def current_server() -> Server:
    """Read afresh, so that a change applies to every process's next question."""
    _saved.cache_clear()
    return recent_server()


def recent_server() -> Server:
    """For what is asked too often to cost a query each time, such as the size of a passage."""
    return server_of(None if settings.LLM_MODEL else _saved())


def server_of(chosen: ModelServer | None) -> Server:
    fixed = fixed_by_environment()
    # A key and trust were given to one server, and never pass to another.
    if chosen is None or fixed.get("address", chosen.address) != chosen.address:
        return Server(**fixed)
    return Server(**{one.name: getattr(chosen, one.name) for one in fields(Server)} | fixed)


def fixed_by_environment() -> dict[str, Any]:
    given = {
        "address": settings.LLM_BASE_URL,
        "key": settings.LLM_BASE_URL and settings.LLM_API_KEY,  # It goes to no address but the operator's.
        "model": settings.LLM_MODEL,
        "window": settings.LLM_CONTEXT,
        "input_price": settings.LLM_INPUT_PRICE,
        "output_price": settings.LLM_OUTPUT_PRICE,
    }
    trust = {} if settings.LLM_TRUSTED is None else {"trusted": settings.LLM_TRUSTED}
    return {name: value for name, value in given.items() if value} | trust


@ttl_cache(maxsize=1, ttl=10)
def _saved() -> ModelServer | None:
    with briefly_connected():
        return ModelServer.objects.first()
