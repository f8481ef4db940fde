"""List numbers and the labels of comments, which files store as structure and readers see as text."""

BULLET = "-"
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


def number_in_style(number: int, style: str) -> str:
    """The styles have Word's names. Any other style is written in figures."""
    if style == "none":
        return ""
    if not 0 < number < 4000 or not style.endswith(("Letter", "Roman")):
        return f"{number:02}" if style == "decimalZero" else str(number)
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        text = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if style.startswith("upper") else text


def comment(text: str, author: str = "", cell: str = "") -> str:
    return f"Comment{cell and ' on '}{cell}{author and ' by '}{author}: {text.strip()}"
