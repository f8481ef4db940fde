"""Office equations, on one line."""

from ingestion.readers.common.package import Element

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
    "limLow": "{e}_{lim}",
    "limUpp": "{e}^{lim}",
}
_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "func": " ", "oMathPara": "\n"}


def equation_text(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag == "del" or tag.endswith("Pr"):
        return ""
    parts = [(child.tag, equation_text(child)) for child in element if not child.tag.endswith("Pr")]
    if tag in _FORMS:
        blank = dict.fromkeys(("num", "den", "e", "sub", "sup", "deg", "lim"), "")
        return _FORMS[tag].format_map(blank | {name: _grouped(text) for name, text in parts})
    if tag == "nary":
        marks = {"sub": "_", "sup": "^"}
        limits = "".join(marks[name] + _grouped(text) for name, text in parts if name in marks and text)
        return f"{_symbol(element, 'chr', '∫')}{limits} {dict(parts).get('e', '')}"
    if tag == "d":
        inside = _symbol(element, "sepChr", "|").join(text for _, text in parts)
        return _symbol(element, "begChr", "(") + inside + _symbol(element, "endChr", ")")
    return _SEPARATORS.get(tag, "").join(text for _, text in parts)


def _symbol(element: Element, name: str, default: str) -> str:
    return str(next(iter(element.xpath(f"{element.tag}Pr/{name}/@val")), default))


def _grouped(text: str) -> str:
    return text if not text or text.isalnum() else f"({text})"
