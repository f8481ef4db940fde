"""The names that a program can rely on: calls, their fields, commands, options and settings."""

import re


def api_names(openapi):
    """Such as "POST /api/v1/ask" and "POST /api/v1/ask gives citations.url"."""
    schemas = openapi["components"]["schemas"]

    def fields(schema, seen=()):
        if name := schema.get("$ref", "").rpartition("/")[2]:
            yield from () if name in seen else fields(schemas[name], (*seen, name))
        for part in filter(None, [*schema.get("anyOf", ()), *schema.get("allOf", ()), schema.get("items")]):
            yield from fields(part, seen)
        for name, part in schema.get("properties", {}).items():
            yield name
            yield from (f"{name}.{inner}" for inner in fields(part, seen))

    def fields_of(*bodies):
        contents = [content for body in bodies for content in body.get("content", {}).values()]
        return [name for content in contents for name in fields(content.get("schema", {}))]

    for path, methods in openapi["paths"].items():
        for method, call in methods.items():
            yield (name := f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}")
            query = [part["name"] for part in call.get("parameters", ()) if part["in"] == "query"]
            yield from (f"{name} takes {field}" for field in query + fields_of(call.get("requestBody", {})))
            yield from (f"{name} gives {field}" for field in fields_of(*call["responses"].values()))


def is_documented(name, manual):
    """Every call is. A field is, if the manual has each of its parts as code."""
    parts = name.split()[3].split(".") if len(name.split()) > 2 else []
    return all(re.search(rf'[`"?&]{re.escape(part)}[`"=]', manual) for part in parts)


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text))


def settings_in(text):
    return set(re.findall(r"\bRAG_[A-Z0-9_]+|DATABASE_URL", text))


def examples_in(docs):
    """Each page's examples in one language, as one script."""
    return {
        f"{page} {language}": "\n".join(
            re.findall(rf"```{language}\n(.*?)```", (docs / page).read_text(), re.DOTALL)
        )
        for page in ("api.md", "bots.md")
        for language in ("sh", "python")
    }
