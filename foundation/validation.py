"""Says what is wrong with a value in a person's words, where the libraries would use a programmer's."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.postgres.forms import SimpleArrayField

# By how the type of pydantic's error starts.
_PROBLEMS = {
    "value_error": "{error}",
    "missing": "it is missing",
    "extra_forbidden": "there is no such field",
    "json_invalid": "it is not valid JSON",
    "too_long": "it can have at most {max_length:,} {units}",
    "too_short": "it is empty",
    "type": "write it as text",
    "int_": "write a whole number",
    "greater_than_equal": "it must be {ge} or more",
    "less_than_equal": "it must be {le} or less",
    "less_than": "it must be less than {lt}",
    "list_type": "write it as a list",
    "dict_type": "write it as an object with names and values",
    "model_type": "write it as an object with names and values",
    "uuid_": "it is not an id",
}


def problem_of(fault: Mapping[str, Any]) -> str:
    """One of pydantic's errors, as a clause that can follow the name of its field."""
    for kind, wording in _PROBLEMS.items():
        if fault["type"].removeprefix("string_").startswith(kind):
            units = "characters" if isinstance(fault["input"], str) else "values"
            return wording.format_map({"units": units} | fault.get("ctx", {}))
    return fault["msg"][0].lower() + fault["msg"][1:]


class CommaListField(SimpleArrayField):
    """Takes a list as people type it: a stray comma or a space is no error."""

    def to_python(self, value: Any) -> Any:
        entries = value if isinstance(value, list) else (value or "").split(self.delimiter)
        kept = [entry.strip() for entry in entries if entry.strip()]
        longest = getattr(self.base_field, "max_length", None)
        for entry in kept:
            if (longest and len(entry) > longest) or "\x00" in entry:
                raise forms.ValidationError(
                    f"Each entry is text of at most {longest} characters. Shorten “{entry[:40]}”."
                )
        return super().to_python(kept)
