"""The checks on a source's settings, for the admin and the API alike."""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from django import forms

from foundation.database.locks import lock
from foundation.errors import FootnoteError
from foundation.validation import CommaListField
from ingestion.corpus.metadata import parse_metadata
from ingestion.forms import offer_collections
from ingestion.models import Collection
from sources.models import S3_LOCATION, Kind, Source
from sources.places.confluence.client import base_of
from sources.places.folders import allowed_folder
from sources.places.rclone import allowed_location
from sources.sync.metadata_file import field_name
from sources.web_addresses import normalized, path_of, site_of

FIXED = ["collection", "kind"]  # Once the source exists.
_WEB_ADDRESS = "Give a full address that starts with http:// or https://, without a user name or password."


class SourceForm(forms.ModelForm):
    secret = forms.CharField(
        label="Secret key, password or token",
        required=False,
        max_length=4000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="It is never shown again. Leave it empty to keep the stored one.",
    )
    forget_secret = forms.BooleanField(label="Forget the stored secret", required=False)

    class Meta:
        model = Source
        fields = [
            *("name", "collection", "kind", "location", "every_minutes", "exclude"),
            *("metadata", "folder_fields", "metadata_file", "link_base"),
            *("depth", "max_pages", "pause_seconds", "spaces", "endpoint", "region", "username", "secret"),
        ]
        field_classes = dict.fromkeys(["exclude", "folder_fields", "spaces"], CommaListField)
        widgets = {"metadata": forms.Textarea(attrs={"rows": 3})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._before = {name: self.instance.serializable_value(name) for name in SourceForm.Meta.fields}
        self.initial.pop("secret", None)
        offer_collections(self.fields["collection"], Collection.objects.filter(trashed_at=None))
        for name in FIXED:
            self.fields[name].disabled = not self.instance._state.adding

    def changed_settings(self) -> list[str]:
        return [name for name, old in self._before.items() if self.instance.serializable_value(name) != old]

    def clean_location(self) -> str:
        kind, location = self.cleaned_data.get("kind"), self.cleaned_data["location"]
        if kind in (Kind.FOLDER, Kind.RCLONE):
            try:
                # A folder that is gone for now must not keep its other settings from being changed.
                if location != self._before["location"]:
                    (allowed_folder if kind == Kind.FOLDER else allowed_location)(location)
            except FootnoteError as error:
                raise forms.ValidationError(error.message) from error
        elif kind == Kind.S3:
            if not S3_LOCATION.fullmatch(location):
                raise forms.ValidationError("Write it as s3://bucket or s3://bucket/prefix.")
        elif kind == Kind.CONFLUENCE:
            return base_of(_web_address(location))
        elif kind:
            return _web_address(location)
        return location

    def clean_spaces(self) -> list[str]:
        if self.cleaned_data.get("kind") == Kind.CONFLUENCE and not self.cleaned_data["spaces"]:
            raise forms.ValidationError("Name at least one space, by its key.")
        return list(dict.fromkeys(self.cleaned_data["spaces"]))

    def clean_metadata(self) -> dict[str, Any]:
        try:
            return parse_metadata(json.dumps(self.cleaned_data["metadata"] or {})).as_json()
        except FootnoteError as error:
            raise forms.ValidationError(error.message) from error

    def clean_folder_fields(self) -> list[str]:
        if "date" in map(field_name, self.cleaned_data["folder_fields"]):
            raise forms.ValidationError("A folder’s name is no date. Use a key of your own, such as year.")
        return self.cleaned_data["folder_fields"]

    def clean_metadata_file(self) -> str:
        path, location = self.cleaned_data["metadata_file"], self.cleaned_data.get("location")
        if not path or not location:
            return path
        if self.cleaned_data.get("kind") == Kind.CONFLUENCE:
            raise forms.ValidationError("Confluence takes no CSV file. Its labels become tags.")
        if Source(kind=self.cleaned_data.get("kind", "")).has_files:
            inside = PurePosixPath(path.removeprefix(f"{location.rstrip('/')}/").replace("\\", "/"))
            if not inside.is_absolute() and ".." not in inside.parts:
                return str(inside)
        elif (url := normalized(path, location)) and site_of(url) == site_of(location):
            return path
        raise forms.ValidationError("Give a path inside the source, such as metadata.csv.")

    def clean_link_base(self) -> str:
        return self.cleaned_data["link_base"] and _web_address(self.cleaned_data["link_base"])

    def clean_endpoint(self) -> str:
        return self.cleaned_data["endpoint"] and _web_address(self.cleaned_data["endpoint"]).rstrip("/")

    def clean_region(self) -> str:
        if not re.fullmatch(r"[a-z0-9-]*", self.cleaned_data["region"], re.IGNORECASE):
            raise forms.ValidationError("A region looks like eu-central-1.")
        return self.cleaned_data["region"]

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        data = self.cleaned_data
        has_moved = any(data[name] != self._before[name] for name in ("location", "spaces"))
        if has_moved and (other := self._overlapping(data)):
            fault = f"The source “{other}” brings these files into this collection already. Change that one instead."
            self.add_error("location", fault)
            return
        keeps_secret = self._before["secret"] and not (data["secret"] or data["forget_secret"])
        # Whoever may edit the source must not be able to have its secret sent to a server of their own.
        if keeps_secret and _recipient(data) != _recipient(self._before):
            self.add_error("secret", "The server has changed. Enter the secret again, or forget it.")
            return
        data["secret"] = self.instance.secret = self._before["secret"] if keeps_secret else data["secret"]
        self._check_credentials(data["kind"], data["username"], data["secret"])

    def _overlapping(self, data: dict[str, Any]) -> Source | None:
        """Call in the transaction that saves, so that of two that are added at once, one sees the other."""
        lock(f"sources of {data['collection'].id}")
        new = Source(**{name: data[name] for name in ("kind", "location", "endpoint", "exclude", "spaces")})
        others = data["collection"].sources.exclude(id=self.instance.id)
        return next((other for other in others if _covers(other, new) or _covers(new, other)), None)

    def _check_credentials(self, kind: str, username: str, secret: str) -> None:
        in_header = username if kind == Kind.S3 else "" if username else secret
        if kind in (Kind.FOLDER, Kind.RCLONE) and (username or secret):
            self.add_error("secret", "A folder or a drive takes no user name or secret.")
        elif kind == Kind.S3 and bool(username) != bool(secret):
            self.add_error(
                "secret", "Give both the access key and its secret or, for a public bucket, neither."
            )
        elif not (in_header.isascii() and in_header.isprintable()):
            self.add_error("secret", "An access key or a token has only ASCII letters, digits and signs.")


def _covers(outer: Source, inner: Source) -> bool:
    """A folder covers those inside it, unless it leaves something out. A crawl may stop short of any other page."""
    if outer.kind == inner.kind == Kind.CONFLUENCE:
        return outer.location == inner.location and bool(set(outer.spaces) & set(inner.spaces))
    if outer.is_web and inner.is_web:
        places = {
            (site_of(one.location), path_of(one.location).rstrip("/"), urlsplit(one.location).query)
            for one in (outer, inner)
        }
        return len(places) == 1
    if (outer.kind, outer.endpoint) != (inner.kind, inner.endpoint):
        return False
    top, place = (
        Path(one.location).resolve()
        if one.kind == Kind.FOLDER
        else PurePosixPath(one.location.replace(":", ":/", 1))
        for one in (outer, inner)
    )
    return place == top or (place.is_relative_to(top) and not outer.exclude)


def _web_address(text: str) -> str:
    if url := normalized(text):
        return url
    raise forms.ValidationError(_WEB_ADDRESS)


def _recipient(settings: dict[str, Any]) -> list[str]:
    """The scheme and the host that get the secret."""
    return settings["endpoint" if settings["kind"] == Kind.S3 else "location"].split("/")[:3]
