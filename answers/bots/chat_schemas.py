"""The part of OpenAI's chat API that a collection can serve."""

from typing import Literal, Self

from pydantic import BaseModel, model_validator

from foundation.api import Text
from retrieval.filters import AsOf, Filters

_MEANT_TO_NARROW = {"filter", "collection", "collections", *Filters.model_fields}


class Part(BaseModel):
    type: str
    text: Text = ""


class Message(BaseModel):
    role: str
    content: Text | list[Part] | None = None

    @property
    def text(self) -> str:
        parts = (
            self.content if isinstance(self.content, list) else [Part(type="text", text=self.content or "")]
        )
        return "\n".join(part.text for part in parts).strip()

    @property
    def has_attachment(self) -> bool:
        return isinstance(self.content, list) and any(part.type != "text" for part in self.content)


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class ResponseFormat(BaseModel):
    type: Literal["text"]


class ChatIn(BaseModel, extra="allow"):
    """Clients send many options for sampling, which mean nothing here and are ignored."""

    model: Text
    messages: list[Message]
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1
    response_format: ResponseFormat | None = None
    user: str | None = None
    safety_identifier: str | None = None  # OpenAI's newer name for `user`.
    filters: Filters | None = None
    as_of: AsOf = None

    @model_validator(mode="after")
    def _can_be_answered_as_meant(self) -> Self:
        if misplaced := _MEANT_TO_NARROW & set(self.model_extra or ()):
            raise ValueError(
                f"“{min(misplaced)}” would be ignored; narrow a question with “model” and “filters”"
            )
        if not self.messages or self.messages[-1].role != "user":
            raise ValueError("the last message is the question, so its role must be “user”")
        if self.messages[-1].has_attachment:
            raise ValueError("a question is text only; upload files and images to the collection")
        return self
