"""What this process has learned about the model server, so that each lesson costs one request."""

import functools
from dataclasses import dataclass, field

from django.conf import settings

SMALLEST_GUESSED_WINDOW = 1024
PLACEHOLDER_TOKENS = 7


@dataclass
class Habits:
    rejected: set[str] = field(default_factory=set)  # Parameters, and "system" for that role.
    reasons_at_length: bool = False  # Reasoning counts towards a token limit, and has used one up.
    reasons_untagged: bool = False  # Its template opens the reasoning, so only the closing tag arrives.
    learned_window: int | None = None
    placeholder_allowance: int = 1  # Tokens for each capitalized word. In most texts, few are names.

    @property
    def window(self) -> int:
        return min(settings.LLM_CONTEXT, self.learned_window or settings.LLM_CONTEXT)

    def allow_for_more_placeholders(self) -> None:
        self.placeholder_allowance = min(self.placeholder_allowance * 2 + 1, PLACEHOLDER_TOKENS)

    def shrink_window(self, stated: int | None, refused_tokens: int) -> None:
        """Goes below the refused size even if that should have fitted: then our count was too low."""
        if stated and stated < refused_tokens:
            window = stated
        else:
            window = max(int(refused_tokens * (0.8 if stated else 0.6)), SMALLEST_GUESSED_WINDOW)
        self.learned_window = min(window, stated or window, self.window)


def habits() -> Habits:
    return _habits_of(settings.LLM_BASE_URL, settings.LLM_MODEL)


@functools.cache
def _habits_of(base_url: str, model: str) -> Habits:
    return Habits()
