"""Subtitles and the transcripts of meetings (WebVTT and SubRip), as what each speaker said."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ingestion.readers.common.decoding import decode
from ingestion.text.blocks import Kind, Place, Reading, text_block

_TIMING = re.compile(r"\s*(?:(\d+):)?(\d+):(\d+)[.,]\d+\s*-->")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
_NAME = re.compile(r"(?:>> ?|- )?\[?((?:[^\W\d][\w.'’-]*,? ){0,3}[^\W_][\w.'’-]*(?: \([^()]*\))?)\]?: ")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_SENTENCE_END = re.compile(r"[.!?。！？؟।][\"”’)]*$")
# In seconds. A long speech is cut at the end of a sentence, so that a citation's time is near its words.
_USUAL_TURN, _LONGEST_TURN = 30, 120


class _Turn(NamedTuple):
    second: int
    speaker: str
    lines: list[str]


def read(path: Path) -> Reading:
    turns: list[_Turn] = []
    for second, speaker, line in _lines(decode(path.read_bytes()).replace("\xa0", " ")):
        last = turns[-1] if turns else None
        if last and speaker in ("", last.speaker):
            if line == last.lines[-1]:
                continue  # Captions that scroll show each line twice.
            if second - last.second < (
                _USUAL_TURN if _SENTENCE_END.search(last.lines[-1]) else _LONGEST_TURN
            ):
                last.lines.append(line)
                continue
        turns.append(_Turn(second, speaker or (last.speaker if last else ""), [line]))
    return Reading(
        [
            text_block(
                Kind.PARAGRAPH,
                f"{speaker}{speaker and ': '}{' '.join(lines)}",
                place=Place(time=_time(second)),
            )
            for second, speaker, lines in turns
        ]
    )


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """When each line is said, and by whom if it says so."""
    second, lines = None, text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if timing := _TIMING.match(line):
            second = sum(
                int(part) * unit for part, unit in zip(timing.groups("0"), (3600, 60, 1), strict=True)
            )
        elif not line:
            second = None
        elif second is not None and not (line.strip().isdigit() and _TIMING.match(following)):
            voice, said = _VOICE.search(line), html.unescape(_MARKUP.sub("", line)).strip()
            speaker = html.unescape(voice[1]).strip() if voice else ""
            name = None if voice else _NAME.match(said)
            if name and not any(word[0].islower() for word in name[1].partition(" (")[0].split()):
                speaker, said = name[1], said[name.end() :]
            if said:
                yield second, speaker, said


def _time(second: int) -> str:
    return f"{second // 3600}:{second // 60 % 60:02}:{second % 60:02}"
