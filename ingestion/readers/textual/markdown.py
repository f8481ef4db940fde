"""Markdown, read as it is rendered."""

import re
from itertools import pairwise, starmap
from pathlib import Path

from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ingestion.readers.common.decoding import decode
from ingestion.readers.common.outline import Outline
from ingestion.readers.common.properties import file_properties
from ingestion.readers.textual import html
from ingestion.readers.textual.plain import line_gaps
from ingestion.text.blocks import FRONT_MATTER_FENCE, Kind, Reading
from ingestion.text.function_words import FUNCTION_WORDS

_FRONT_MATTER = re.compile(r"---\n([\w-]+:.*\n(?:.*\n){0,200}?)(?:---|\.\.\.)(?:\n|\Z)")
_TAG = re.compile(r"</?([a-zA-Z][\w-]*+)[^<>]*>")
_BLOCK_TAGS = (html_tags | {"main", "picture", "mark", "svg", "path"}) - {"title"}
# In a sentence, any other tag is being talked about, and `<script>` would hide all that follows it.
_INLINE_TAGS = frozenset(
    "a abbr b br code del details div em font i img ins kbd li mark ol p s small span strong sub summary "  # noqa: SIM905
    "sup u ul".split()
)
# The parser would take a footnote for the definition of a link, and hide it.
_FOOTNOTE = re.compile(r"^(\[\^[^\]\n]+\]):", re.M)
_FULL_LINE = 50  # Characters.
_GOES_ON = re.compile(r"\s*\(?[a-z][\w'’-]*+(?![:=])")  # With a small letter, and no field's name.


def read(path: Path) -> Reading:
    text = re.sub(r"\r\n?", "\n", decode(path.read_bytes())).replace("\0", "")
    outline, fields = Outline(), {}
    if front_matter := _FRONT_MATTER.match(text):
        fields = dict(re.findall(r"""^(\w+): *["']?(.*?)["']?$""", front_matter[1], re.M))
        outline.add(f"{FRONT_MATTER_FENCE}\n{front_matter[1]}{FRONT_MATTER_FENCE}", Kind.CODE)
        text = text[front_matter.end() :]
    outline.extend(html.html_outline(html.parse(_render(text))))
    properties = file_properties(fields.get("title"), fields.get("author"), fields.get("date"))
    return Reading(outline.blocks(), properties)


def _render(text: str) -> str:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    tokens = parser.parse(_FOOTNOTE.sub(r"\1", text))
    for token in tokens:
        if token.type == "list_item_open" and token.info not in ("", "1"):
            token.attrSet("value", token.info)  # A clause keeps the number that it was given.
        elif token.type == "html_block":
            token.content = _show_placeholders(token.content, _BLOCK_TAGS)
        elif token.children:
            _keep_as_written(token.children, token.content.split("\n"))
    return str(parser.renderer.render(tokens, parser.options, {}))


def _keep_as_written(children: list[Token], lines: list[str]) -> None:
    gaps = zip(line_gaps(lines), starmap(_runs_on, pairwise(lines)), strict=True)
    is_product, depth = False, 0
    for index, child in enumerate(children):
        depth += child.nesting  # Inside a link or an emphasis, no line ends.
        if child.type == "em_open":  # As in 2*3*4.
            is_product = index > 0 and children[index - 1].content[-1:].isdigit()
        if is_product and child.type in ("em_open", "em_close"):
            child.type, child.content = "text", child.markup
        elif child.type == "html_inline":
            child.content = _show_placeholders(child.content, _INLINE_TAGS)
        elif child.type in ("softbreak", "hardbreak"):
            gap, runs_on = next(gaps, (" ", False))
            gap = " " if gap == "\n" and (runs_on or depth) else gap
            is_break = gap == "\n" or child.type == "hardbreak"
            child.type, child.content = "html_inline", "<br>" if is_break else gap


def _runs_on(line: str, following: str) -> bool:
    """A list's item often has no full stop, and a long link gets a line to itself, so widths do not tell."""
    is_open = line[-1:].isalnum() or line.endswith((",", ")"))
    leads_to_a_link = following.lstrip().startswith("[") and not line.endswith(")")
    goes_on = line.rpartition(" ")[2] in FUNCTION_WORDS or bool(_GOES_ON.match(following))
    return is_open and (leads_to_a_link or (len(line) >= _FULL_LINE and goes_on))


def _show_placeholders(markup: str, known: frozenset[str]) -> str:
    """Writers mean `<your-key>` and `List<String>` as text."""
    return _TAG.sub(lambda tag: tag[0] if tag[1].lower() in known else "&lt;" + tag[0][1:], markup)
