"""Shows whether a server works, for the admin's Test button and for `doctor`."""

import time

from django.conf import settings

from foundation.llm.habits import limits_of
from foundation.llm.prompt import Prompt
from foundation.llm.server import Server

LONGEST_SECONDS = 120  # A local server may have to load its model first.


def try_out(server: Server) -> str:
    """Raises what a question would. Only a real call shows that the key may use the model."""
    from foundation.llm.wire.call import Call

    limits_of.cache_clear()  # Whoever tests may just have changed the server's own settings.
    started = time.monotonic()
    prompt = Prompt("Reply with one word.", "Ready?", max_tokens=16)  # It has nothing to mask.
    list(Call(server, prompt, started + min(settings.LLM_TIMEOUT, LONGEST_SECONDS)).pieces())
    seconds, limits = time.monotonic() - started, limits_of(server)
    sources = {server.window: "as it is set", limits.stated.tokens: "as the server states"}
    source = sources.get(limits.window, "which is a guess, because the server states none")
    return f"{server.model} answered in {seconds:.1f} s. Its context window is {limits.window:,} tokens, {source}."
