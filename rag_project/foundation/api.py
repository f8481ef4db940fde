"""What the apps' API routes share."""

from typing import Annotated

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Schema
from pydantic import AfterValidator, ConfigDict


def storable(text: str) -> str:
    """Postgres holds neither NUL nor half a surrogate pair."""
    return text.replace("\x00", "").encode(errors="ignore").decode().strip()


Text = Annotated[str, AfterValidator(storable)]


class ApiRequest(HttpRequest):
    auth: User


class Body(Schema):
    """A misspelled field is an error, since ignoring it could widen a search unnoticed."""

    model_config = ConfigDict(extra="forbid")
