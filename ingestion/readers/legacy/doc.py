"""Word 97-2003 documents.

anydoc finds the headings, lists and tables. It reads hidden and deleted text as if it were there, and
10³ as 103, so each paragraph that has such formatting is replaced by the one that `word_runs` reads.
"""

import re
from collections import defaultdict, deque
from pathlib import Path

import olefile

from ingestion.readers.common.formatting import PLAIN, Run, as_seen
from ingestion.readers.legacy.converted import Converted
from ingestion.readers.legacy.properties import compound_properties
from ingestion.readers.legacy.word_runs import Paragraph, Story, paragraphs_of
from ingestion.readers.members import Members
from ingestion.text.blocks import Reading

_UNCOMPARED = re.compile(r"[\s\x00-\x1f\xad\u2011-]")


def read(path: Path, members: Members) -> Reading:
    with olefile.OleFileIO(str(path)) as file:
        paragraphs, properties = paragraphs_of(file), compound_properties(file)
    waiting: defaultdict[str, deque[Paragraph]] = defaultdict(deque)
    for paragraph in paragraphs:
        waiting[_UNCOMPARED.sub("", paragraph.stored)].append(paragraph)

    def amend(runs: list[Run]) -> list[Run]:
        key = _UNCOMPARED.sub("", "".join(run.text for run in runs))
        if not (key and waiting[key]):
            return runs
        own = waiting[key].popleft().runs
        return own if any(run.formatting != PLAIN or run.text in "☐ ☒ " for run in own) else runs

    document = Converted(path.read_bytes(), "doc", amend)
    unread = {id(paragraph) for queue in waiting.values() for paragraph in queue}
    others = ((each.story, as_seen(each.runs)) for each in paragraphs if id(each) in unread)
    for story, text in dict.fromkeys(others):
        if story is Story.COMMENTS:
            document.body.add_comment(text)
        elif story in (Story.MARGINS, Story.TEXT_BOXES) and any(map(str.isalpha, text)):
            document.body.add(text)
    reading = document.reading(members)
    reading.properties = properties
    return reading
