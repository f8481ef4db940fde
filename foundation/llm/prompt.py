"""What is sent, once it has been masked."""

from dataclasses import dataclass
from typing import Any

from foundation.llm.tokens import estimate_tokens


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    max_tokens: int | None = None
    image_url: str = ""

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.system) + estimate_tokens(self.user)

    @property
    def fewest_tokens(self) -> int:
        """No tokenizer makes less of it: a token seldom spans two words, and averages four characters."""
        text = f"{self.system} {self.user}"
        return int(0.85 * min(len(text.split()), len(text) / 4))

    def messages(self, system_role: bool) -> list[dict[str, Any]]:
        text = self.user if system_role else f"{self.system}\n\n{self.user}"
        parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": self.image_url}}]
        user = {"role": "user", "content": parts if self.image_url else text}
        return [{"role": "system", "content": self.system}, user] if system_role else [user]
