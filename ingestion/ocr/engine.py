"""Reads a page image. A clean page is read once: only a poor result pays for further attempts."""

import math
import re
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from PIL import Image

from ingestion.errors import ReaderCrashed
from ingestion.ocr import rapid, tesseract
from ingestion.ocr.attempt import Attempt
from ingestion.ocr.images.enhancing import despeckled, fitted, flattened, unruled
from ingestion.ocr.images.pen_marks import PenMarks
from ingestion.ocr.images.survey import survey
from ingestion.ocr.images.turning import turned
from ingestion.ocr.languages import are_alphabets, are_latin, likeliest, packs_for, rapidocr_reads, written_in
from ingestion.ocr.scan import Scan
from ingestion.ocr.words import text_of
from ingestion.text.blocks import PageRecord
from ingestion.text.language import detect_language

TESSERACT, RAPIDOCR = ENGINES = "tesseract", "rapidocr"

# RapidOCR's time grows with the text. Up to here it costs little more than further tries with Tesseract.
_SPARSE_LETTERS = 600
# With fewer, the marks may be a picture's, and tell nothing of a script.
_FEW_LETTERS = 30
_FEWEST_WORDS = 8  # That tell a language.
_SHORTEST_SIDE = 8  # Pixels. No letter fits in fewer.

Enhancement = Callable[[Image.Image], Image.Image] | None


def recognize(
    image: Image.Image,
    number: int,
    languages: Sequence[str] = (),
    thorough: bool = False,
    engines: Collection[str] = ENGINES,
) -> Scan:
    """`thorough` tries every way and keeps the best. `engines` are those that may be used, if installed."""
    started = time.perf_counter()
    try:
        best = _Page(image, number, languages, engines).read(thorough)
    except ReaderCrashed:  # Tesseract dies on some odd pictures.
        if RAPIDOCR not in engines or not all(map(rapidocr_reads, languages)):
            raise
        best = _Page(image, number, languages, [RAPIDOCR]).read(thorough)
    seconds = time.perf_counter() - started
    if not best.paragraphs:
        route = best.route if best.expected >= 2 * _FEW_LETTERS else "blank"
        return Scan(PageRecord(number, *image.size, route, seconds), [])
    return Scan(
        PageRecord(number, *best.size, best.route, seconds, best.confidence, best.angle), best.paragraphs
    )


class _Page:
    """Keeps the best attempt so far, and the languages that it was read in."""

    def __init__(self, image: Image.Image, number: int, languages: Sequence[str], engines: Collection[str]):
        self._image, self._grey, self._number = image, image.convert("L"), number
        self._packs = tesseract.installed_packs() if TESSERACT in engines else frozenset()
        self._has_rapidocr = RAPIDOCR in engines
        self._given = list(languages)
        self._languages = self._given or likeliest("Latin", self._packs)
        self._survey = survey(self._grey)
        self._attempts: dict[tuple[object, ...], Attempt] = {}
        self._best = Attempt("blank", 0, image.size, [], 0)

    def read(self, thorough: bool) -> Attempt:
        if (self._survey.has_ink or thorough) and min(self._image.size) >= _SHORTEST_SIDE:
            flip = self._survey.seems_upside_down and are_latin(self._languages)
            self._best = self._attempt(self._survey.angle + 180 * flip, self._languages)
            if self._best.is_illegible or thorough:
                self._find_script_and_orientation()
            if not self._given and self._best.route == TESSERACT:
                self._find_language()
            if thorough:
                self._try_everything()
            else:
                self._try_remedies()
        return self._best

    def _find_script_and_orientation(self) -> None:
        angle = self._best.angle
        if "osd" in self._packs and (seen := tesseract.detect_script(self._level(angle, flattened))):
            self._switch_if_clearly_better(angle + seen.turn, self._languages_for(seen.script))
        for other in (angle + 180, 0) if self._survey.letter_height else (180, 90, 270):
            if self._best.is_illegible:
                self._switch_if_clearly_better(other, self._languages)
        if self._best.is_illegible:  # Then nothing speaks for showing the page upside down.
            self._best = self._attempt(self._survey.angle, self._languages)

    def _languages_for(self, script: str) -> list[str]:
        if self._survey.letters < _FEW_LETTERS or set(self._languages) & set(written_in(script)):
            return self._languages
        return likeliest(script, self._packs) or self._languages

    def _switch_if_clearly_better(self, angle: float, languages: list[str]) -> None:
        attempt = self._attempt(angle, languages)
        if attempt.sure_letters > 1.3 * self._best.sure_letters + 2 and not attempt.is_illegible:
            self._best, self._languages = attempt, languages

    def _find_language(self) -> None:
        """A neighbouring language's pack misreads accents, and is sure of itself while it does."""
        text = " ".join(text_of(line) for lines in self._best.found for line in lines)
        language = detect_language(text) if len(re.findall(r"[^\W\d]{2,}", text)) >= _FEWEST_WORDS else ""
        is_readable = packs_for([language], self._packs) or self._suits_rapidocr([language])
        if is_readable and language not in self._languages:
            attempt = self._attempt(self._best.angle, [language])
            if attempt.sure_letters >= 0.95 * self._best.sure_letters:
                self._best, self._languages = attempt, [language]

    def _try_remedies(self) -> None:
        angle, is_dense = self._best.angle, self._survey.letters > _SPARSE_LETTERS
        packs = packs_for(self._languages, self._packs)
        if not self._best.is_good and packs and (is_dense or not self._suits_rapidocr(self._languages)):
            is_grainy = self._survey.is_uneven or self._grey.getcolors(2)
            self._keep_if_better(self._with_tesseract(angle, packs, despeckled if is_grainy else flattened))
        # On a slide, Tesseract stumbles over panels and pictures, and each of the few words matters.
        is_doubtful_slide = self._survey.is_uneven and not is_dense and self._best.sure_share < 0.93
        if (is_doubtful_slide or not self._best.is_good) and self._suits_rapidocr(self._languages):
            self._keep_if_better(self._with_rapidocr(angle))

    def _try_everything(self) -> None:
        angle, packs = self._best.angle, packs_for(self._languages, self._packs)
        for enhance in (None, flattened, despeckled) if packs else ():
            self._keep_if_better(self._with_tesseract(angle, packs, enhance))
        for enhance in (None, despeckled) if self._suits_rapidocr(self._languages) else ():
            self._keep_if_better(self._with_rapidocr(angle, enhance))

    def _keep_if_better(self, attempt: Attempt) -> None:
        self._best = max(self._best, attempt, key=lambda one: (one.sure_letters, bool(one.paragraphs)))

    def _suits_rapidocr(self, languages: list[str]) -> bool:
        return self._has_rapidocr and all(map(rapidocr_reads, languages))

    def _attempt(self, angle: float, languages: list[str]) -> Attempt:
        """With Tesseract, unless it lacks a pack and RapidOCR reads all the languages."""
        angle = round(180 - (180 - angle) % 360, 2)
        lacks_pack = not all(packs_for([language], self._packs) for language in languages)
        packs = packs_for(languages, self._packs) or packs_for(likeliest("Latin", self._packs), self._packs)
        if not packs or (lacks_pack and self._suits_rapidocr(languages)):
            return self._with_rapidocr(angle)
        return self._with_tesseract(angle, packs, flattened if self._survey.is_uneven else None)

    def _with_tesseract(self, angle: float, packs: tuple[str, ...], enhance: Enhancement) -> Attempt:
        if (key := (TESSERACT, angle, packs, enhance)) not in self._attempts:
            marks = self._pen_marks(self._level(angle, enhance), angle, packs)
            page = unruled(marks.page, self._survey.letter_height)
            found = tesseract.read(page, self._number, packs)
            attempt = Attempt(TESSERACT, angle, page.size, found, self._survey.letters)
            if not attempt.is_illegible:
                attempt = replace(
                    attempt, found=found + tesseract.read_rest(page, self._number, packs, found)
                )
            self._attempts[key] = replace(attempt, found=marks.added_to(attempt.found))
        return self._attempts[key]

    def _with_rapidocr(self, angle: float, enhance: Enhancement = None) -> Attempt:
        if (key := (RAPIDOCR, angle, enhance)) not in self._attempts:
            page = turned(enhance(self._grey) if enhance else self._image, angle)
            marks = self._pen_marks(page.convert("L"), angle, packs_for(self._languages, self._packs))
            found = rapid.read(marks.page if marks else page, self._number, self._survey.letter_height)
            found = marks.added_to(found)
            self._attempts[key] = Attempt(RAPIDOCR, angle, page.size, found, self._survey.letters)
        return self._attempts[key]

    def _level(self, angle: float, enhance: Enhancement) -> Image.Image:
        page = enhance(self._grey) if enhance else self._grey
        return turned(fitted(page, self._survey.letter_height), angle)

    def _pen_marks(self, page: Image.Image, angle: float, packs: tuple[str, ...]) -> PenMarks:
        """`page` is turned by this angle, and may be of another size than the original."""
        cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
        scale = page.width / (self._grey.width * cos + self._grey.height * sin)
        return PenMarks(page, self._number, self._survey.letter_height * scale, are_alphabets(packs))
