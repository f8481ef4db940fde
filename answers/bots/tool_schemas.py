"""A tool's arguments in the small part of JSON Schema that every client's model accepts."""

from typing import Any

from pydantic import BaseModel

# Gemini refuses a whole list of tools for one keyword that it does not know. Calls are validated in full anyway.
_KEPT = ("type", "description", "enum", "required", "minimum", "maximum")
_FORMATS = {"date": "As YYYY-MM-DD.", "uuid": "An id."}


def plain_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    schema = arguments.model_json_schema()
    return _plain(schema, schema.get("$defs", {}))


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in schema:  # Null means the same as leaving it out.
        schema = next(choice for choice in schema["anyOf"] if choice.get("type") != "null") | schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain = {keyword: schema[keyword] for keyword in _KEPT if keyword in schema}
    if form := _FORMATS.get(schema.get("format", "")):
        plain["description"] = f"{form} {schema.get('description', '')}".strip()
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        properties = {name: _plain(one, definitions) for name, one in schema["properties"].items()}
        # Nor does it take an object whose keys are free.
        plain["properties"] = {
            name: one for name, one in properties.items() if one["type"] != "object" or "properties" in one
        }
    return plain
