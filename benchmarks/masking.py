"""Measures masking: names found, numbers found, words and figures masked by mistake, and CPU time.

python -m benchmarks.masking [FILE...]

The sentences are model-labelled. Given text or PDF files, it also lists what is masked in them, to be read over.
"""

import argparse
import os
import resource
import time
from collections import Counter
from pathlib import Path

import django
import pymupdf

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rag_project.settings")
django.setup()

from foundation.privacy import detection  # noqa: E402
from foundation.privacy.findings import NAME, WORD  # noqa: E402
from foundation.privacy.known import KnownData  # noqa: E402

PEOPLE = [
    *("Margaret Holloway", "Tom Baker", "Grace Young", "Darnell Whitfield", "Siobhan O'Rourke", "Will Price"),
    *(
        "Priya Raghunathan",
        "Chidi Okonkwo",
        "Wei Zhang",
        "Haruto Nakamura",
        "Fatima Al-Sayed",
        "Nguyen Thi Lan",
    ),
    *("José Ángel Ibáñez", "Małgorzata Wiśniewska", "Jürgen Köhler", "Anne-Marie Lefèvre", "Joost van Dijk"),
    *("Oleksandr Kovalenko", "Mehmet Yılmaz", "Thandiwe Dlamini"),
]
RUSSIAN_PEOPLE = [
    *("Иван Петров", "Мария Соколова", "Алексей Волков", "Ольга Николаевна Белова", "Тимур Ахметов"),
    *("Надежда Ким", "Сергей Шевченко", "Юлия Жукова", "Артём Щербаков", "Лев Гинзбург"),
]
SENTENCES = {
    "English prose": [
        "The lease was signed by {} on 4 May and runs for three years.",
        "{} approves all purchases above the limit.",
        "If the alarm sounds, tell {} in Facilities at once.",
        "We thank {}, who found the fault in the pump.",
    ],
    "English questions": ["What is the salary of {}?", "When did {} join the team?"],
    "Forms and tables": [
        "Employee: {}\nDepartment: Logistics\nStart date: 2021-03-01",
        "| Name | Role | Salary |\n|---|---|---|\n| {} | Engineer | 61,000 |",
        "| Ticket | Status | Owner |\n|---|---|---|\n| 4471 | Open | {} |",
        "Kind regards,\n{}",
    ],
    "German": ["Der Vertrag wurde am 4. Mai von {} unterschrieben.", "Bei Fragen wenden Sie sich an {}."],
    "Spanish": ["El contrato fue firmado por {} el 4 de mayo.", "¿Cuánto gana {} al año?"],
    "French": ["Le contrat a été signé par {} le 4 mai.", "{} dirige le service des achats."],
}
RUSSIAN = ["Договор подписал {} четвёртого мая.", "{} руководит отделом закупок.", "Сколько получает {}?"]
NUMBERS = [
    *("Write to <a.lind@example.org>.", "| 7 | <ops@intranet.corp> |", "Ring <+44 20 7946 0958> after six."),
    *("The desk is on <(212) 555-0147>.", "Use <415-555-0132> at night.", "We are on <020 7946 0958>."),
    *("Telefon: <030 901820>", "Appelez le <01 99 00 12 34>.", "Mobile <9876543210>", "Call <555-0199>."),
    *("Paid with <4111 1111 1111 1111>.", "Paid with <378282246310005>.", "Use <2223-0031-2200-3222>."),
    *("Send it to <DE89 3704 0044 0532 0130 00>.", "Pay <GB82WEST12345698765432> today."),
    *("Account number: <31926819>", "Sort code <60-16-13>", "Her number is <536-22-8145>."),
    *("Passport no. <X4821973>", "It is filed under <AB 12 34 56 C>.", "Consta como <12345678Z>."),
    *("Risulta come <RSSMRA85T10A562S>.", "| Team | Phone |\n|---|---|\n| Night | <5550 1234> |"),
    "Driver's licence <D1234567> expires soon.",
]
IMPERSONAL = [
    "Revenue was $1,577,204,118 in 2023, against 1.402.118.330 € a year before.",
    "| Year | 2019 | 2020 | 2021 |\n|---|---|---|\n| Units | 4155550132 | 123456789 | (370) |",
    "Output in 2018 2019 2020 2021 was 1200 1350 1400 1520 tonnes.",
    "The order 20240117 shipped on 2024-01-19 at 14:30, with part 555-0132-A.",
    "Firmware 10.4.112.2048 fixes CVE-2024-123456 on the X200 and the ZX-4400.",
    "ISBN 978-3-16-148410-0, pages 1123-1145, ISO 9001:2015.",
    "The account balance is 12500000, and the call volume rose to 1250431.",
    "The city has 3 645 000 residents and covers 891.12 square kilometres.",
    "Accounts Payable will mark the Price List as final in May.",
    "Replace the Intake Filter before you restart the Hydraulic Pump.",
    "what is the amortization of goodwill?",
    "how do i descale the boiler?",
    "WARNING: DISCONNECT POWER BEFORE SERVICING",
    "Die Garantie gilt zwei Jahre ab dem Kaufdatum und umfasst alle Teile außer dem Akku.",
    "Wie lange dauert die Kündigungsfrist für den Mietvertrag?",
    "¿Cuánto dura la garantía del horno?",
    "La bibliothèque ouvre du lundi au vendredi à neuf heures.",
    "Доставка по городу стоит триста рублей и занимает два дня.",
    "Сколько стоит доставка?",
]
SAMPLE_CHARS = 30_000


def masked_words(text: str) -> list[str]:
    return [text[found.start : found.end] for found in KnownData().locate([text])[0]]


def report_names(label: str, sentences: list[str], people: list[str]) -> None:
    """A name counts only if every word of it is masked."""
    cases = [(name, masked_words(sentence.format(name))) for sentence in sentences for name in people]
    hits = sum(set(WORD.findall(name)) <= set(masked) for name, masked in cases)
    print(f"Names, {label}: {hits} of {len(cases)} ({hits / len(cases):.0%})")


def report_numbers() -> None:
    missed = []
    for marked in NUMBERS:
        value = marked[marked.index("<") + 1 : marked.index(">")]
        if value not in masked_words(marked.replace(f"<{value}>", value)):
            missed.append(value)
    print(f"Addresses and numbers: {len(NUMBERS) - len(missed)} of {len(NUMBERS)}. Missed: {missed}")
    wrong = [words for sentence in IMPERSONAL if (words := masked_words(sentence))]
    print(f"Sentences masked by mistake: {len(wrong)} of {len(IMPERSONAL)}: {wrong}")


def sample_of(path: Path) -> str:
    """From the middle, past the title pages."""
    if path.suffix == ".pdf":
        blocks = (block[4] for page in pymupdf.open(path) for block in page.get_text("blocks"))
        text = "\n\n".join(" ".join(block.split()) for block in blocks)
    else:
        text = path.read_text("utf-8")
    return text[max(len(text) - SAMPLE_CHARS, 0) // 2 :][:SAMPLE_CHARS]


def report_files(paths: list[Path]) -> None:
    characters, seconds = 0, 0.0
    for path in paths:
        text, started = sample_of(path), time.process_time()
        findings = KnownData().locate([text])[0]
        characters, seconds = characters + len(text), seconds + time.process_time() - started
        names = Counter(text[found.start : found.end] for found in findings if found.kind == NAME)
        numbers = [text[found.start : found.end] for found in findings if found.kind != NAME]
        print(f"{path.name}: {names.total()} of {len(text.split())} words {names.most_common(25)} {numbers}")
    print(f"CPU time for 10,000 characters: {seconds / characters * 10_000:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    started, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    detection.prepare()
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // 1024
    print(f"Loading: {time.process_time() - started:.1f} s of CPU time and {grown} MB")
    for label, sentences in SENTENCES.items():
        report_names(label, sentences, PEOPLE)
    report_names("Russian", RUSSIAN, RUSSIAN_PEOPLE)
    report_names("in capitals", SENTENCES["Forms and tables"], [name.upper() for name in PEOPLE])
    questions = [question.lower() for question in SENTENCES["English questions"]]
    report_names("in lower-case questions", questions, [name.lower() for name in PEOPLE])
    report_names("surname alone", SENTENCES["English prose"], [name.split()[-1] for name in PEOPLE])
    report_numbers()
    if files:
        report_files(files)


if __name__ == "__main__":
    main()
