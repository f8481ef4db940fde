"""Swaps personal data for placeholders, and back."""

import re
import threading

from foundation.privacy.findings import KINDS, Finding, identity, merged
from foundation.privacy.known import KnownData
from foundation.privacy.scripts import unreadable_prose

NOTE = (
    "Marks like [NAME_1] stand for withheld text. Treat them as that text, and copy them exactly. "
    "[NAME_1b] is another spelling of [NAME_1]."
)
_LOOK_ALIKE = "text"
_STEM = rf"(?:{'|'.join((*KINDS, _LOOK_ALIKE)).upper()})_[0-9]+"
_STEMS = re.compile(_STEM)
_PLACEHOLDERS = re.compile(rf"\[({_STEM}[a-z]*)\]|\b({_STEM}[a-z]*)\b")  # Models sometimes drop the brackets.
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_ESCAPE = re.compile(r"\\.")


class Masker:
    """Each word of a name has its own placeholder, so a surname alone matches the full name.

    Each spelling has its own too, so a quote comes back character for character.
    """

    def __init__(self) -> None:
        self.known = KnownData()
        self._spellings: dict[str, dict[str, tuple[int, list[str]]]] = {}  # By kind, then by identity.
        self._labels: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._lock = threading.Lock()

    def mask(self, texts: list[str]) -> list[str]:
        with self._lock:
            return self._mask(texts)

    def _mask(self, texts: list[str]) -> list[str]:
        plain = list(map(_unescaped, texts))
        located = [
            merged([*found, *unreadable_prose(text), *_look_alikes(text)])
            for text, found in zip(plain, self.known.locate(plain), strict=True)
        ]
        values = [
            (text[f.start : f.end], f.kind) for text, found in zip(texts, located, strict=True) for f in found
        ]
        # The usual spelling of a name gets the plain placeholder, which is the one a model tends to write.
        for value, kind in sorted(values, key=lambda pair: pair[0].islower() or pair[0].isupper()):
            if value not in self._labels:
                self._add(value, kind)
        return [self._masked(text, found) for text, found in zip(texts, located, strict=True)]

    def restore(self, text: str) -> str:
        """A placeholder that was never given out stays as it is."""
        return _PLACEHOLDERS.sub(lambda match: self._values.get(match[1] or match[2], match[0]), text)

    def _add(self, value: str, kind: str) -> None:
        of_kind = self._spellings.setdefault(kind, {})
        key = value.casefold() if kind == "email" else identity(value)
        number, spellings = of_kind.setdefault(key, (len(of_kind) + 1, []))
        rounds, letter = divmod(len(spellings), 26)
        suffix = "z" * rounds + chr(ord("a") + letter) if spellings else ""
        spellings.append(value)
        label = f"{kind.upper()}_{number}{suffix}"
        self._labels[value], self._values[label] = label, value

    def _masked(self, text: str, findings: list[Finding]) -> str:
        pieces: list[str] = []
        position = 0
        for finding in findings:
            pieces += (text[position : finding.start], f"[{self._labels[text[finding.start : finding.end]]}]")
            position = finding.end
        return "".join(pieces) + text[position:]


def _unescaped(text: str) -> str:
    """With JSON's escapes undone, at the same offsets. Otherwise a line break joins its "n" to a name."""
    undone = {r"\n": " \n", r"\r": "  ", r"\t": "  "}
    return _JSON_STRING.sub(
        lambda string: _ESCAPE.sub(lambda escape: undone.get(escape[0], escape[0]), string[0]), text
    )


def _look_alikes(text: str) -> list[Finding]:
    """Masked as well, or restoring would turn a document's own "[NAME_1]" into somebody's name."""
    return [Finding(*match.span(), _LOOK_ALIKE) for match in _STEMS.finditer(text)]
