"""What is shown of a draft: each claim that passes, and the source's own words in place of one that fails."""

from collections.abc import Iterator
from dataclasses import replace

from django.conf import settings

from answers.claims import Claim, Grid, Layout, Passed, Reason, Refused
from answers.gate.checking import Gate
from answers.result_tables import ResultRow, ResultTable
from answers.sentences import YES_OR_NO
from foundation.inference.runtime import relevance
from ingestion.text.blocks import Kind
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import MARKER, as_prose, headings_of, labelled, lines_of

BEARS_ON_IT, NEARLY_THE_SAME = -2.0, 5.0  # The reranker's logits.
MOST_CELLS = 60


class Vetting:
    """Of one drafter's claims, in order."""

    def __init__(self, gate: Gate, question: str) -> None:
        self.awaits_the_answer = True  # Until a claim is shown. The side remarks must not stand in for it.
        self._gate, self._question = gate, question
        self._quoted: set[Excerpt] = set()
        self._lead_in = ""
        self._refusal: Refused | None = None  # Of a list's item.

    def of(self, drafted: Claim | Grid) -> Iterator[Passed | Refused]:
        if isinstance(drafted, Grid):
            yield from self._table(drafted)
            return
        is_direct_answer = self.awaits_the_answer and drafted.layout is not Layout.ITEM
        if is_direct_answer and self._refusal:  # It comes after a list of which nothing is left.
            refusal, self._refusal = self._refusal, None
            yield replace(refusal, is_the_answer=True)
            return
        verdict = self._gate.check(drafted)
        if isinstance(verdict, Refused) and (bare := _without_its_opening(drafted, verdict)):
            drafted, verdict = bare, self._gate.check(bare)
        if isinstance(verdict, Refused):
            # Only words that imply the direct answer, and add the limit that it lost, are sure to be an answer.
            may_stand_in = not is_direct_answer or verdict.reason is Reason.CONDITION
            stand_in = self._stand_in(drafted, verdict) if may_stand_in else None
            yield replace(verdict, is_the_answer=is_direct_answer and not stand_in)
            if not stand_in:
                self._refusal = None if is_direct_answer else verdict
                return
            verdict = stand_in
        elif drafted.lead_in not in ("", self._lead_in):
            self._lead_in = drafted.lead_in
            yield Passed(drafted.lead_in, "", verdict.excerpts, layout=Layout.HEADING)
        self._quoted.update(verdict.excerpts)
        self.awaits_the_answer = False
        yield verdict

    def _stand_in(self, claim: Claim, refusal: Refused) -> Passed | None:
        if not refusal.excerpts or "{" in claim.text:
            return None  # An operand is no answer.
        if self._quoted.issuperset(refusal.excerpts):
            return None
        passage = refusal.excerpts[0].passage
        quotes = tuple(quote for quote in refusal.excerpts if quote.passage == passage)
        lines = [
            line
            for line in lines_of(passage)
            if any(quote.start < line.excerpt.end and line.excerpt.start < quote.end for quote in quotes)
        ]
        texts = [line.intro.excerpt.text for line in lines[:1] if line.intro and line.intro.leads_on]
        if not texts and lines[0].kind is not Kind.PARAGRAPH:
            texts = [f"{heading.rstrip(':')}:" for heading in headings_of(passage)[-1:]]
        for line in lines:
            cells = [labelled(cell) for cell in line.cells if cell in quotes]
            texts += cells or [line.meaning if line.cells else MARKER.sub("", line.excerpt.text, count=1)]
        model = settings.RERANKER if passage.language in ("", "en") else settings.MULTILINGUAL_RERANKER
        source = as_prose([*headings_of(passage), *texts])
        # It has to be what the writer meant, and either nearly the writer's words or an answer in itself.
        likeness, bearing = (relevance(model, text, [source])[0] for text in (claim.text, self._question))
        if likeness < BEARS_ON_IT or (likeness < NEARLY_THE_SAME and bearing < BEARS_ON_IT):
            return None
        marker = MARKER.match(claim.text)
        return Passed(
            (marker[0] if marker else "") + as_prose(texts), "", quotes, layout=claim.layout, stands_in=True
        )

    def _table(self, grid: Grid) -> Iterator[Passed | Refused]:
        """Each cell is checked as a sentence, with its row's and its column's name. One that fails stays empty."""
        header, *body = grid.rows or [[]]
        width, self._lead_in = max(len(header), 1), ""
        verdicts = {
            (row, column): self._gate.check(Claim(f"For {cells[0]}, {name} is {cell}.", cited))
            for row, (cells, cited) in enumerate(
                zip(body[: MOST_CELLS // width], grid.cited[1:], strict=False)
            )
            for column, (name, cell) in enumerate(zip(header, cells, strict=False))
            if column and any(map(str.isalnum, cell))
        }
        passed = {place: each for place, each in verdicts.items() if isinstance(each, Passed)}
        refused = [each for each in verdicts.values() if isinstance(each, Refused)]
        if self.awaits_the_answer and not passed:
            refused = [replace(refused[0] if refused else Refused(Reason.NO_QUOTE), is_the_answer=True)]
        yield from refused
        if passed:
            self.awaits_the_answer = False
            rows, columns = (sorted({place[axis] for place in passed}) for axis in (0, 1))
            shown = [
                [body[r][0], *(body[r][c].partition(" {")[0] * ((r, c) in passed) for c in columns)]
                for r in rows
            ]
            table = ResultTable(
                columns=["", *(header[column] for column in columns)],
                rows=[ResultRow(cells=cells) for cells in shown],
                row_count=len(shown),
                computed=True,
                query="",
            )
            quotes = tuple(dict.fromkeys(quote for each in passed.values() for quote in each.excerpts))
            calculation = "; ".join(each.calculation for each in passed.values() if each.calculation)
            text = " ".join(each.text for each in passed.values())
            yield Passed(text, "", quotes, calculation, table, Layout.TABLE)


def _without_its_opening(claim: Claim, refusal: Refused) -> Claim | None:
    """A sentence may hold though its "Yes" or its list's introduction does not. Those are then not shown."""
    if reply := YES_OR_NO.match(claim.text):
        rest = claim.text[reply.end() :]
        return replace(claim, text=rest[:1].upper() + rest[1:])
    # An introduction that makes it false may already stand above it.
    return replace(claim, lead_in="") if claim.lead_in and refusal.reason is not Reason.CONTRADICTED else None
