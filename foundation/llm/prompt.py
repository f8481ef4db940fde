"""What is sent, once it has been masked."""

import json
from dataclasses import dataclass
from typing import Any

from foundation.llm.tokens import estimate_tokens


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    max_tokens: int | None = None
    schema: dict[str, Any] | None = None
    image_url: str = ""

    @property
    def tokens(self) -> int:
        return estimate_tokens(self._rules) + estimate_tokens(self.user)

    @property
    def fewest_tokens(self) -> int:
        """No tokenizer makes less of it: a token seldom spans two words, and averages four characters."""
        text = f"{self.system} {self.user}"
        return int(0.85 * min(len(text.split()), len(text) / 4))

    @property
    def response_format(self) -> dict[str, Any] | None:
        if not self.schema:
            return None
        return {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": _strict(self.schema)},
        }

    def messages(self, system_role: bool) -> list[dict[str, Any]]:
        text = self.user if system_role else f"{self._rules}\n\n{self.user}"
        parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": self.image_url}}]
        user = {"role": "user", "content": parts if self.image_url else text}
        return [{"role": "system", "content": self._rules}, user] if system_role else [user]

    @property
    def _rules(self) -> str:
        """The schema is spelled out, because some servers enforce it unseen and others ignore it."""
        if not self.schema:
            return self.system
        return f"{self.system}\n\nReply with JSON only, in this form: {json.dumps(_outline(self.schema))}"


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAI enforces a schema only if every object requires all its properties and allows no others."""
    if "items" in schema:
        return schema | {"items": _strict(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {name: _strict(value) for name, value in schema["properties"].items()}
    return schema | {"properties": properties, "required": list(properties), "additionalProperties": False}


def _outline(schema: dict[str, Any]) -> Any:
    """A sample of the shape, which takes a third of the tokens of the schema itself."""
    if "items" in schema:
        return [_outline(schema["items"])]
    if "properties" in schema:
        return {name: _outline(value) for name, value in schema["properties"].items()}
    return (
        " or ".join(map(str, schema.get("enum", ())))
        or f"<{schema.get('description') or schema.get('type')}>"
    )
