"""Fonts that draw signs in the places of letters. In Symbol, "50 mg" shows as "50 μg".

A file stores such a sign as the letter, or as that letter's code moved into the private use area.
"""

import re
from functools import lru_cache

PRIVATE_START = 0xF000
PRIVATE = re.compile("[\uf020-\uf0ff]")
# LibreOffice draws Symbol and the Wingdings fonts with this. Their usual signs have different codes.
STAND_IN = "opensymbol"
_UNKNOWN_SIGN = "•"


def _signs(codes: str, signs: str) -> dict[int, str]:
    return dict(zip(map(ord, codes), signs, strict=True))


_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉", 0xA0)),
    **dict(enumerate("∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xD0)),
}
_WINGDINGS = {
    **_signs("üûþýx¨opqr", "✓✗☑☒☒☐☐☐☐☐"),
    **_signs("lmn¡¢£¤¥§uvØ«", "●○■○○○◉◉▪◆❖➢★"),
    **_signs("ßàáâçèéêïðñò", "←→↑↓←→↑↓←→↑↓"),
    **_signs("JKLCD(*", "☺😐☹👍👎☎✉"),
    **dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x80)),
}
_DINGBATS = {code: chr(0x2700 + code - 0x20) for code in range(0x21, 0x7F)} | _signs("Hlnstu", "★●■▲▼◆")
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": _signs("OPQRSTUV£*05\x97\x98\x99\x9a\x9b\x9c", "✗✓☒☑☒☒⊗⊗☐☐☐☐●●○○○○"),
    "wingdings3": _signs('!"#$fghipqrstu', "←→↑↓←→↑↓▲▼△▽◀▶"),
    "webdings": _signs("arcgn=3456", "✓✗☐■●●◀▶▲▼"),
    "marlett": _signs("abr", "✓✓✗"),
    "zapfdingbats": _DINGBATS,
    "monotypesorts": _DINGBATS,
    STAND_IN: _SYMBOL
    | _signs("OPRT", "✗✓☑☒")
    | {code: _WINGDINGS[code] for code in map(ord, "üûþý¨oqv§Øàè")},
}
_NAME = re.compile(r"(?:[a-z]{6}\+)?(?:itc)?([a-z]+?[23]?)(?:mt|ps|std|itc|regular|bold|italic|identityh)*")


@lru_cache(maxsize=1000)
def symbol_font(name: str) -> str:
    """The font's name as `signs_in` takes it, or "" for a font of ordinary letters."""
    found = _NAME.fullmatch(re.sub(r"[^a-z\d+]", "", name.lower()))
    return found[1] if found and found[1] in _FONTS else ""


def signs_in(text: str, font: str) -> str:
    """What the text shows when it is set in this symbol font."""
    return text.translate(_table(font))


@lru_cache
def _table(font: str) -> dict[int, str]:
    signs = {code: _FONTS[font].get(code, _UNKNOWN_SIGN) for code in range(0x21, 0x100)}
    private = {PRIVATE_START + code: sign for code, sign in signs.items()}
    return signs | private | {0xA0: " ", PRIVATE_START + 0x20: " "}
