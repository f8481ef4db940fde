"""An answer as Markdown, to paste elsewhere."""

import re

from answers.models import AnswerStatus
from answers.shown import NOT_FOUND, ShownAnswer, ShownCitation, ShownClaim

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


def as_markdown(answer: ShownAnswer, site: str) -> str:
    """`site` is the address that links start with, such as `request.build_absolute_uri("/")`."""
    blocks = [f"**{_plain(answer.question)}**"]
    if answer.as_of:
        blocks.append(f"As of {answer.as_of}.")
    if answer.status == AnswerStatus.NOT_FOUND:
        blocks.append(NOT_FOUND)
    elif answer.one_claim_a_line:
        blocks.append("\n".join(f"- {_claim(claim)}" for claim in answer.claims))
    else:
        blocks.append(" ".join(map(_claim, answer.claims)))
    remarks = [*answer.notices, *([answer.error.message] if answer.error else [])]
    blocks += [f"*{_plain(remark)}*" for remark in remarks]
    blocks += [_citation(citation, site.rstrip("/")) for citation in answer.citations]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _claim(claim: ShownClaim) -> str:
    return _plain(claim.with_markers)


def _citation(citation: ShownCitation, site: str) -> str:
    asides = "".join(f" ({_plain(aside)})" for aside in (citation.cell, *citation.remarks) if aside)
    link = f"[{_plain(citation.source)}]({site}{citation.url})"
    return f"\\[{citation.number}\\] {link}: “{_plain(citation.quote)}”{asides}"


def _plain(text: str) -> str:
    """Text from a person, a document or a model stays text: it makes no link, image or tag."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
