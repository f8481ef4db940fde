"""Finds the answer in a model's text: past its reasoning."""

import re

_TAGS = "think|thinking|thought|reasoning"
_OPEN = rf"<(?:{_TAGS})>|\[THINK\]"
_CLOSE = rf"</(?:{_TAGS})>|\[/THINK\]"
_CLOSING = re.compile(_CLOSE, re.I)
_REASONING = re.compile(rf"(?:{_OPEN}).*?(?:{_CLOSE}|\Z)", re.I | re.S)
_TAG = re.compile(rf"(?P<open>{_OPEN})|{_CLOSE}", re.I)
# The start of a tag or of a placeholder, or spaces, which are dropped if nothing follows.
_UNFINISHED = re.compile(r"\s{0,40}(?:[\[<]/?\w{0,40}|\b[A-Z]\w{0,40})?\Z", re.A)


def without_reasoning(reply: str) -> str:
    """Drops what stands between paired tags, after an unclosed one, and before a lone closing one."""
    return _CLOSING.split(_REASONING.sub("", reply))[-1].strip()


class Prose:
    """Separates a reply from its reasoning while it arrives."""

    def __init__(self, may_start_in_reasoning: bool) -> None:
        self.saw_lone_tag = False
        self._started = False
        self._in_doubt = may_start_in_reasoning
        self._in_reasoning = False
        self._held = ""

    def add(self, piece: str) -> str:
        """The prose that this piece completes. It ends inside no tag and no placeholder."""
        unread = max(len(self._held) - 20, 0)  # A tag may have begun in the last piece.
        self._held += piece
        prose = ""
        while tag := _TAG.search(self._held, unread):
            if tag["open"] and not self._in_reasoning:
                prose += self._held[: tag.start()]
            elif not self._in_reasoning:
                self.saw_lone_tag = True
                prose = "\n\n"  # Sets the answer apart from whatever has been given out.
            self._in_reasoning, self._in_doubt = bool(tag["open"]), False
            self._held, unread = self._held[tag.end() :], 0
        if not (self._in_reasoning or self._in_doubt):
            end = _UNFINISHED.search(self._held).start()  # type: ignore[union-attr]
            prose, self._held = prose + self._held[:end], self._held[end:]
        return self._given(prose)

    def finish(self, cut_off: bool) -> str:
        """What was held back, unless it is reasoning or may be half a placeholder."""
        return "" if self._in_reasoning or cut_off else self._given(self._held.rstrip())

    def _given(self, prose: str) -> str:
        prose = prose if self._started else prose.lstrip()
        self._started |= bool(prose)
        return prose
