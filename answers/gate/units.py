"""Units and scales, each under one name however it is spelled."""

import re

PERCENT = "%"
CURRENCIES = {
    "$": "$ us$ usd dollar dollars dólares",
    "€": "€ eur euro euros",
    "£": "£ gbp",
    "¥": "¥ jpy cny rmb yen yuan 円 元",
    "₹": "₹ inr rs rupee rupees",
    "chf": "chf franc francs",
    "cad": "c$ cad",
    "aud": "a$ aud",
}
_MEASURES = {
    PERCENT: "% ％ percent per-cent pct prozent por-ciento pour-cent per-cento por-cento",
    "percentage point": "percentage-point percentage-points pp",
    "basis point": "basis-point basis-points bps",
    "cent": "cent cents ¢",
    "second": "second seconds sec secs sekunden segundos secondes secondi",
    "minute": "minute minutes min mins minuten minutos minuti",
    "hour": "hour hours hr hrs h stunde stunden hora horas heure heures ore",
    "day": "day days tag tage tagen día días dia dias jour jours giorno giorni",
    "week": "week weeks woche wochen semana semanas semaine semaines settimane",
    "month": "month months monat monate monaten mes meses mois mese mesi",
    "year": "year years yr yrs jahr jahre jahren año años ano anos ans anno anni",
    "mm": "mm millimeter millimeters millimetre millimetres",
    "cm": "cm centimeter centimeters centimetre centimetres",
    "m": "m meter meters metre metres metros mètres",
    "km": "km kilometer kilometers kilometre kilometres kilómetros",
    "inch": "inch inches",
    "ft": "ft foot feet",
    "mile": "mi mile miles",
    "mg": "mg milligram milligrams",
    "g": "g gram grams gramm gramos",
    "kg": "kg kilo kilos kilogram kilograms kilogramm kilogramos",
    "ton": "ton tons tonne tonnes",
    "lb": "lb lbs",
    "oz": "oz ounce ounces",
    "ml": "ml milliliter milliliters millilitre millilitres",
    "l": "l liter liters litre litres litros",
    "gallon": "gal gallon gallons",
    "°c": "°c ℃ degrees-celsius degrees-c celsius",
    "°f": "°f ℉ degrees-fahrenheit degrees-f fahrenheit",
    "bar": "bar bars bares",
    "v": "v volt volts",
    "w": "w watt watts",
    "kw": "kw kilowatt kilowatts",
    "mb": "mb megabyte megabytes",
    "gb": "gb gigabyte gigabytes",
    "tb": "tb terabyte terabytes",
}
_SCALES = {
    2: "hundred",
    3: "thousand thousands tausend тыс 千",
    4: "万",
    5: "lakh lakhs lac lacs",
    6: "million millions mn mio millionen millón millones milione milioni milhão milhões млн",
    7: "crore crores",
    8: "亿 億",
    9: "billion billions bn mrd milliarde milliarden milliard milliards mil-millones miliardi млрд",
    12: "trillion trillions",
}
SHORT_SCALES = {"k": 3, "m": 6, "mm": 6, "b": 9}  # Only beside a currency: otherwise "5 m" is a length.

_UNIT_NAMES = {spelling: unit for unit, text in (CURRENCIES | _MEASURES).items() for spelling in text.split()}
_SCALE_POWERS = {spelling: power for power, text in _SCALES.items() for spelling in text.split()}


def _any_of(spellings: list[str]) -> str:
    """The longest first. A spelling that ends in a letter must end the word."""
    patterns = [
        re.escape(spelling).replace(r"\-", r"[\s-]") + (r"(?![^\W\d_])" if spelling[-1].islower() else "")
        for spelling in sorted(spellings, key=len, reverse=True)
    ]
    return f"(?i:{'|'.join(patterns)})"


UNIT = _any_of(list(_UNIT_NAMES))
SCALE = _any_of(list(_SCALE_POWERS))
CURRENCY = _any_of([spelling for text in CURRENCIES.values() for spelling in text.split()])
_UNIT_ANYWHERE = re.compile(rf"(?<![^\W\d_])(?<!['’]){UNIT}|[$€£¥₹%]")
_SCALE_ANYWHERE = re.compile(rf"{SCALE}|(?P<zeros>000s?\b)|(?<=[$€£¥₹\s])(?P<short>[kKmM])\b")


def unit_named(spelling: str) -> str:
    return _UNIT_NAMES.get(_key(spelling), "")


def scale_named(spelling: str) -> int:
    """As a power of ten."""
    return _SCALE_POWERS.get(_key(spelling), 0)


def units_in(text: str) -> set[str]:
    return {unit_named(spelling) for spelling in _UNIT_ANYWHERE.findall(text)}


def scale_of(table_unit: str) -> int:
    """The power of ten in words such as "in millions" or "$000"."""
    if not (found := _SCALE_ANYWHERE.search(table_unit)):
        return 0
    return (
        3
        if found["zeros"]
        else SHORT_SCALES[found["short"].lower()]
        if found["short"]
        else scale_named(found[0])
    )


def _key(spelling: str) -> str:
    return "-".join(spelling.lower().split())
