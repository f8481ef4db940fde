"""Puts evidence into words for the entailment model. It doubts a long text, so this says no more than is needed."""

import re
from collections.abc import Iterator

from answers.gate.context import context_of
from answers.gate.evidence import Evidence
from answers.sentences import subject_terms
from ingestion.text.dates import YEAR, dates_in
from ingestion.text.numbers import DECIMAL_COMMA_LANGUAGES, read_number
from retrieval.text.lines import Line, as_prose, in_force


def premise_of(evidence: Evidence, claim: str) -> str:
    """Each quote comes after the labels that bind it, and any other that has words of the claim."""
    language = evidence.lines[0].passage.language
    said = {line: list(_sentences(line, evidence)) for line in evidence.in_order()}
    known = (text for line, own in said.items() for text in (*context_of(line).binding, *own))
    lacking = subject_terms(claim, language) - subject_terms(" ".join(known), language)
    texts: list[str] = []
    for line, own in said.items():
        labels, binding, _ = context_of(line)
        chosen = set(labels if evidence.is_wide else binding)
        while gains := {label: n for label in labels if (n := len(lacking & subject_terms(label, language)))}:
            best = max(gains, key=lambda label: (gains[label], -len(label)))
            chosen.add(best)
            lacking -= subject_terms(best, language)
        texts += [label for label in labels if label in chosen] + own
    # Only a claim with words of its own can speak of a change.
    return as_prose(dict.fromkeys([*texts, *(trends_in(evidence, with_figures=True) if lacking else ())]))


def _sentences(line: Line, evidence: Evidence) -> Iterator[str]:
    """Models judge a cell more surely in a sentence than in a row with pipes."""
    if not line.cells:
        yield line.meaning.strip("| ")
        return
    group = context_of(line).group
    for cell in evidence.cells_of(line) or line.cells:
        row, column, unit = cell.cell or ("", "", "")
        name = row + f" ({group})" * any(map(str.isdigit, group))
        value = in_force(f"{cell.text} {unit}".strip()) if cell.text.strip("-–—") else "none"
        yield f"For {name}, {column or 'the value'} is {evidence.cells.get(cell) or value}"


def trends_in(evidence: Evidence, with_figures: bool) -> Iterator[str]:
    """Of each row with figures for two times. A model cannot tell which of them is the greater, or came first."""
    for line in evidence.lines:
        cells, has_commas = evidence.cells_of(line), line.passage.language in DECIMAL_COMMA_LANGUAGES
        dated = {
            time: (cell.cell, f"{evidence.cells[cell] or cell.text} in " * with_figures, number.value)
            for cell in cells
            if cell.cell
            and (time := _time(cell.cell.column))
            and (number := read_number(cell.text, has_commas))
        }
        if len(dated) == len(cells) == 2:
            (early, first, before), (late, second, after) = map(dated.__getitem__, sorted(dated))
            # Of negative figures, "it rose" may be said either way.
            if before != after and min(before, after) >= 0:
                change = "increased" if after > before else "decreased"
                yield f"{early.row_label} {change} from {first}{early.column} to {second}{late.column}."


def _time(column: str) -> tuple[int, ...]:
    """Its year and any month, if it names one year."""
    years, months = re.findall(YEAR, column), [min(date.days)[0] for date in dates_in(column)]
    return (int(years[0]), *months) if len(years) == 1 else ()
