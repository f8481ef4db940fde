"""Which of Tesseract's packs reads a language or a script, and which languages RapidOCR reads."""

from collections.abc import Sequence

# By the script's name in Tesseract: ISO 639-1 codes and their packs, the most widely written first.
_SCRIPTS = {
    "Latin": "en:eng es:spa fr:fra de:deu pt:por it:ita nl:nld pl:pol tr:tur vi:vie id:ind ms:msa ro:ron "
    "cs:ces sk:slk hu:hun sv:swe da:dan no:nor nb:nor nn:nor fi:fin is:isl et:est lv:lav lt:lit hr:hrv "
    "bs:bos sl:slv sq:sqi ca:cat gl:glg eu:eus ga:gle cy:cym mt:mlt af:afr sw:swa tl:fil az:aze uz:uzb "
    "la:lat lb:ltz",
    "Cyrillic": "ru:rus uk:ukr bg:bul sr:srp be:bel mk:mkd kk:kaz ky:kir mn:mon tg:tgk",
    "Arabic": "ar:ara fa:fas ur:urd ps:pus",
    "Devanagari": "hi:hin mr:mar ne:nep",
    "Han": "zh:chi_sim+chi_tra",
    "Japanese": "ja:jpn",
    "Korean": "ko:kor",
    "Greek": "el:ell",
    "Hebrew": "he:heb yi:yid",
    "Thai": "th:tha",
    "Bengali": "bn:ben",
    "Tamil": "ta:tam",
    "Telugu": "te:tel",
    "Kannada": "kn:kan",
    "Malayalam": "ml:mal",
    "Gujarati": "gu:guj",
    "Gurmukhi": "pa:pan",
    "Sinhala": "si:sin",
    "Armenian": "hy:hye",
    "Georgian": "ka:kat",
    "Ethiopic": "am:amh",
    "Khmer": "km:khm",
    "Lao": "lo:lao",
    "Myanmar": "my:mya",
}
_SCRIPT_ALIASES = {"Fraktur": "Latin", "Hangul": "Korean", "Hiragana": "Japanese", "Katakana": "Japanese"}
_PACKS = {entry[:2]: entry[3:].split("+") for entries in _SCRIPTS.values() for entry in entries.split()}


def written_in(script: str) -> list[str]:
    return [entry[:2] for entry in _SCRIPTS.get(_SCRIPT_ALIASES.get(script, script), "").split()]


def packs_for(languages: Sequence[str], installed: frozenset[str]) -> tuple[str, ...]:
    """The installed ones. Other scripts get English too, for the names and codes among their words."""
    packs = [pack for language in languages for pack in _PACKS.get(language, ()) if pack in installed]
    if packs and "eng" in installed and not set(languages) & set(written_in("Latin")):
        packs.append("eng")
    return tuple(dict.fromkeys(packs))


def likeliest(script: str, installed: frozenset[str]) -> list[str]:
    """The script's commonest language that has a pack, or else its commonest."""
    languages = written_in(script)
    return ([language for language in languages if packs_for([language], installed)] or languages)[:1]


def are_latin(languages: Sequence[str]) -> bool:
    return set(languages) <= set(written_in("Latin"))


def rapidocr_reads(language: str) -> bool:
    return language in ("zh", "ja") or are_latin([language])


def are_alphabets(packs: Sequence[str]) -> bool:
    """Whether these packs are all for scripts whose letters stand apart."""
    codes = (code for script in ("Latin", "Cyrillic", "Greek") for code in written_in(script))
    return set(packs) <= {pack for code in codes for pack in _PACKS[code]}
