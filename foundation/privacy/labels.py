"""The words by which a form, a sentence or a column says what a value is."""

import regex

IMPERSONAL = "impersonal"  # Such as a part number, which may have the shape of a phone or card number.
LABEL_REACH = 60

_NUMBER = r"[ -]?(?:numbers?|no|nr|num|id|#)"
_LABELS = {
    "phone": r"(?:tele|cell|smart)?phones?|tel|fax|mobile?|call|dial|whatsapp|t[eé]l[eé][fp]h?on\w*|handy|m[oó]vil"
    r"|celular|rufnummer|тел|телефон\w*",
    "card": rf"(?:credit|debit|payment) card|card(?:{_NUMBER})?|kreditkarte\w*|tarjeta|carte bancaire",
    "bank": rf"(?:bank|checking|savings|current) account|account(?:{_NUMBER})?|acct|a/c|routing|sort code|iban|bsb"
    r"|konto\w*|cuenta|compte|сч[её]т\w?",
    "id": r"passport|ssn|social (?:security|insurance)|national (?:insurance|id\w*)|identity|identification"
    rf"|(?:tax\w*|personal|employee|staff|patient|student|member|customer){_NUMBER}|id[ -](?:number|no|card)"
    r"|driv\w+'?s? licen[cs]e|nhs|medicare|aadhaar|pesel|personnummer|bsn|cpf|dni|\w*ausweis\w*|reisepass\w*"
    r"|steuer-?(?:id|nummer)\w*|pasaporte|passeport|паспорт\w*|снилс|инн",
    IMPERSONAL: r"parts?|p/n|sku|mpn|ean|gtin|upc|isbn|item|article|model|serial|s/n|batch|lot|order|invoice"
    r"|tracking|(?:artikel|teile?|serien|bestell|rechnungs)-?(?:nummer|nr)?|art[ií]culo|pi[eè]ce|артикул",
}
_UNSPACED_LABELS = {
    "phone": "电话|電話|手机|携帯|전화|هاتف",
    "bank": "账号|帐号|口座|계좌",
    "id": "身份证|护照|旅券|جواز",
}
_OF_A_NUMBER = regex.compile(
    "|".join(
        rf"(?P<{kind}>\b(?:{words})(?!\w)|{_UNSPACED_LABELS.get(kind, '(?!)')})"
        for kind, words in _LABELS.items()
    ),
    regex.I,
)
# What may stand between a label and its number: "Call Ann on", but not "Mobile subscribers reached".
_LINK = regex.compile(
    r"(?:[^|]*(?:[:#是：は]|\b(?:is|was|on|at|numbers?|no|nr|ist|unter|lautet|es|est|al|au)))?\P{L}*", regex.I
)
# Far stricter, since it lets a number through: "to order, ring us on" does not make one an order number.
_DIRECT_LINK = regex.compile(rf"(?:{_NUMBER}| code)?(?: is)?[ .:#|]*", regex.I)
_MEASURE = regex.compile(
    r"\b(?:balance|total|amount|sales|revenue|costs?|limit|count|volume|users|subscribers)\b", regex.I
)
_CLAUSE_END = regex.compile(r"\w{5}[.!?]\s|\n\n|\|\n|\|.*\|")

BIRTH = regex.compile(
    r"\b(?:born|birth(?:day| ?date)?|d\.?o\.?b|geb(?:oren|urts(?:datum|tag)|oortedatum)?|née?|naissance"
    r"|nac(?:id[oa]|ió|imiento)|nat[oa](?= (?:a|il) )|nasc\w+|родил\w+|рождения)\b|出生|生年月日|생년월일|الميلاد",
    regex.I,
)
ADDRESS = regex.compile(
    r"\b(?:(?<!\b(?:ip|mac|web|e-?mail|memory|register|network|server|url) )address|street|anschrift|adres(?:se)?"
    r"|stra(?:ß|ss)e|direcci[oó]n|domicilio|indirizzo|endereço|адрес)\b",
    regex.I,
)
PERSON = regex.compile(
    r"\b(?:(?:first|last|given|family|middle|maiden|employee|patient|student|contact) ?name|(?:sur|fore)name"
    r"|(?:vor|nach|familien)name|apellidos?|prénom|cognome|achternaam|фамилия|фио)\b",
    regex.I,
)


def number_label(words: str) -> str | None:
    """The kind that the last label names, if the words after it lead to its number."""
    for label in list(_OF_A_NUMBER.finditer(words))[-1:]:
        rest = words[label.end() :]
        if label.lastgroup == IMPERSONAL and not _DIRECT_LINK.fullmatch(rest):
            return number_label(words[: label.start()]) if _LINK.fullmatch(rest) else None
        if _LINK.fullmatch(rest) and not (_MEASURE.search(rest) or _CLAUSE_END.search(words, label.start())):
            return label.lastgroup
    return None
