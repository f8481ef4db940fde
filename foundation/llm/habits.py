"""What this process has learned about a model server, so that each lesson costs one request."""

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cachetools.func import ttl_cache

from foundation.llm.server import Server

if TYPE_CHECKING:
    from foundation.llm.wire.catalog import StatedWindow

LOCAL_WINDOW = 4096  # Ollama's smallest default, beyond which it silently drops text.
HOSTED_WINDOW = 32_768  # A hosted model with less says so when it refuses a prompt.
SMALLEST_GUESSED_WINDOW = 1024
PLACEHOLDER_TOKENS = 7
LIMITS_SECONDS = 600


@dataclass
class Habits:
    """Of the model, which keeps them."""

    reasons: bool = False  # Reasoning counts towards a token limit, and may use it up.
    reasons_untagged: bool = False  # Its template opens the reasoning, so only the closing tag arrives.
    placeholder_allowance: int = 1  # Tokens for each capitalized word. In most texts, few are names.

    def allow_for_more_placeholders(self) -> None:
        self.placeholder_allowance = min(self.placeholder_allowance * 2 + 1, PLACEHOLDER_TOKENS)


@dataclass
class Limits:
    """Of the server. They are soon forgotten, because a refusal can pass and a server can be set up anew."""

    server: Server
    rejected: set[str] = field(default_factory=set)  # Parameters, and "system" for that role.
    learned_window: int | None = None
    _stated: "StatedWindow | None" = None

    @property
    def stated(self) -> "StatedWindow":
        from foundation.llm.wire.catalog import stated_window

        stated = self._stated = self._stated or stated_window(self.server)
        return stated

    @property
    def window(self) -> int:
        is_hosted = self.server.address.startswith("https:") and not self.stated.awaits_loading
        known = [size for size in (self.server.window, self.stated.tokens) if size]
        window = min(known, default=HOSTED_WINDOW if is_hosted else LOCAL_WINDOW)
        return min(window, self.learned_window or window)

    def note_reply(self) -> None:
        """The server is up and has the model loaded, so it may now say what it could not before."""
        if self._stated and (self._stated.awaits_loading or self._stated.unreachable):
            self._stated = None

    def shrink_window(self, stated: int | None, refused_tokens: int) -> None:
        """Goes below the refused size even if that should have fitted: then our count was too low."""
        if stated and stated < refused_tokens:
            window = stated
        else:
            window = max(int(refused_tokens * (0.8 if stated else 0.6)), SMALLEST_GUESSED_WINDOW)
        self.learned_window = min(window, stated or window, self.window)


@functools.lru_cache(maxsize=16)
def habits_of(server: Server) -> Habits:
    return Habits()


@ttl_cache(maxsize=16, ttl=LIMITS_SECONDS)
def limits_of(server: Server) -> Limits:
    return Limits(server)
