"""An answer as Markdown, to paste elsewhere."""

import re

from answers.conversations.shown import NOT_FOUND, ShownAnswer, ShownCitation, ShownClaim
from answers.models import AnswerStatus

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_ESCAPED_MARKER = re.compile(r"\\\[(\d+)\\\]")


def as_markdown(answer: ShownAnswer, site: str) -> str:
    """`site` is the address that links start with, such as `request.build_absolute_uri("/")`."""
    blocks = [f"**{_plain(answer.question)}**"]
    if answer.as_of:
        blocks.append(f"As of {answer.as_of}.")
    if answer.status == AnswerStatus.NOT_FOUND:
        blocks.append(NOT_FOUND)
    elif answer.one_claim_a_line:
        blocks.append("\n".join(f"- {claim_as_markdown(claim)}" for claim in answer.claims))
    else:
        blocks.append(" ".join(map(claim_as_markdown, answer.claims)))
    return "\n\n".join(filter(None, blocks + remarks_and_sources(answer, site))) + "\n"


def claim_as_markdown(claim: ShownClaim) -> str:
    """Its markers stay bare: they make no link, and chat clients take an escaped bracket for mathematics."""
    return _ESCAPED_MARKER.sub(r"[\1]", _plain(claim.with_markers))


def remarks_and_sources(answer: ShownAnswer, site: str) -> list[str]:
    remarks = [*answer.notices, *([answer.error.message] if answer.error else [])]
    sources = [_citation(citation, site.rstrip("/")) for citation in answer.citations]
    return [*(f"*{_plain(remark)}*" for remark in remarks), *sources]


def _citation(citation: ShownCitation, site: str) -> str:
    asides = "".join(f" ({_plain(aside)})" for aside in (citation.cell, *citation.remarks) if aside)
    link = f"[{_plain(citation.source)}]({site}{citation.url})"
    return f"[{citation.number}] {link}: “{_plain(citation.quote)}”{asides}"


def _plain(text: str) -> str:
    """Text from a person, a document or a model stays text: it makes no link, image or tag."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
