"""A page as layout analysis gets it, whether from a text layer or from OCR."""

from dataclasses import dataclass, field

import numpy as np

from ingestion.readers.pdf.content.phrases import Phrase, Token
from ingestion.readers.pdf.content.rules import Rules
from ingestion.text.blocks import Box


@dataclass(frozen=True, slots=True)
class Frame:
    """Turns and mirrors a page so that its text runs left to right, which is all that the analysis knows."""

    width: float  # Before turning.
    height: float
    quarters: int = 0  # Clockwise.
    mirrored: bool = False
    shown_quarters: int = 0  # How a viewer turns the page.

    @property
    def size(self) -> tuple[float, float]:
        return (self.height, self.width) if self.quarters % 2 else (self.width, self.height)

    def place(self, box: Box) -> Box:
        x0, y0, x1, y1 = box
        width, height = self.width, self.height
        for _ in range(self.quarters):
            x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
        return (width - x1, y0, width - x0, y1) if self.mirrored else (x0, y0, x1, y1)

    def place_tokens(self, tokens: list[Token]) -> list[Token]:
        if not (self.quarters or self.mirrored):
            return tokens
        return [Token(*self.place(token[:4]), *token[4:]) for token in tokens]

    def as_shown(self, boxes: np.ndarray) -> np.ndarray:
        """Placed boxes, as fractions of the page that a viewer shows."""
        x0, y0, x1, y1 = (boxes / (self.size * 2)).clip(0, 1).T
        if self.mirrored:
            x0, x1 = 1 - x1, 1 - x0
        for _ in range((self.shown_quarters - self.quarters) % 4):
            x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
        return np.stack([x0, y0, x1, y1], axis=1)


@dataclass(slots=True)
class Sheet:
    frame: Frame
    phrases: list[Phrase]
    rules: Rules = field(default_factory=Rules)
    # Lines outside the flow, with their words in reading order: turned, slanted, or large and pale.
    asides: list[Phrase] = field(default_factory=list)
    comments: list[Phrase] = field(default_factory=list)
