"""An answer as Markdown, to paste elsewhere."""

import re

from answers.claims import Layout
from answers.conversations.shown import NOT_FOUND, UNCONFIRMED, ShownAnswer, ShownClaim
from answers.result_tables import ResultTable

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_ESCAPED_MARKER = re.compile(r"\\\[(\d+)\\\]")


def as_markdown(answer: ShownAnswer, site: str) -> str:
    """`site` is the address that links start with, such as `request.build_absolute_uri("/")`."""
    blocks = [f"**{_plain(answer.question)}**"]
    if answer.as_of:
        blocks.append(f"As of {answer.as_of}.")
    if answer.is_not_found:
        blocks.append(NOT_FOUND)
    blocks.append("".join(map(claim_as_markdown, answer.claims)).strip())
    return "\n\n".join(filter(None, blocks + remarks_and_sources(answer, site))) + "\n"


def claim_as_markdown(claim: ShownClaim) -> str:
    """With the space before it. Its markers stay bare: chat clients take an escaped bracket for mathematics."""
    gap = {Layout.RUN_ON: claim.gap, Layout.ITEM: "\n" * bool(claim.gap)}.get(
        claim.layout, "\n\n" * bool(claim.gap)
    )
    bullet = f"{claim.number}. " if claim.number else "- " * bool(claim.bullet)
    text = _ESCAPED_MARKER.sub(r"[\1]", _plain(claim.with_markers.removeprefix(claim.bullet)))
    if claim.table and len(claim.table.rows) > 1 and claim.table.computed:
        text += f"\n\n{_table(claim.table)}\n\n"
    return f"{gap}**{text}**\n" if claim.layout is Layout.HEADING else gap + bullet + text


def remarks_and_sources(answer: ShownAnswer, site: str) -> list[str]:
    def quoted(source: str, path: str, quote: str) -> str:
        return f"[{_plain(source)}]({site.rstrip('/')}{path}): “{_plain(quote)}”"

    remarks = [*answer.notices, *([answer.error.message] if answer.error else [])]
    return [
        *(f"*{_plain(remark)}*" for remark in remarks),
        *(
            f"[{c.number}] {quoted(c.source, c.url, c.quote)} {_plain(c.asides)}".rstrip()
            for c in answer.citations
        ),
        *(f"{UNCONFIRMED}, from {quoted(p.document, p.url, p.closest)}" for p in answer.near_misses[:1]),
    ]


def _table(table: ResultTable) -> str:
    head, *rows = (
        f"| {' | '.join(map(_plain, cells))} |" for cells in (table.columns, *(r.cells for r in table.rows))
    )
    return "\n".join([head, "|---" * len(table.columns) + "|", *rows])


def _plain(text: str) -> str:
    """Text from a person, a document or a model stays text: it makes no link, image or tag."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
