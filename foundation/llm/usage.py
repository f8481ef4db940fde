"""What calls to the model server took."""

from dataclasses import dataclass

from django.conf import settings


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0  # In the currency of the prices in the settings.

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.cost + other.cost,
        )


def priced(prompt_tokens: int, completion_tokens: int) -> Usage:
    cost = prompt_tokens * settings.LLM_INPUT_PRICE + completion_tokens * settings.LLM_OUTPUT_PRICE
    return Usage(prompt_tokens, completion_tokens, cost / 1e6)
