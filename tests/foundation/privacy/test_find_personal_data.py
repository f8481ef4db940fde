import pytest

from foundation.privacy.detection import find_personal_data


def found(text):
    return [(text[finding.start : finding.end], finding.kind) for finding in find_personal_data(text)]


@pytest.mark.parametrize(
    ("form", "value", "kind"),
    [
        ("Write to {}.", "a.lind+hr@example.org", "email"),
        ("|7|{}|", "ops@intranet.corp", "email"),
        ("Ring {} after six.", "+44 (0)20 7946 0958", "phone"),
        ("The desk is on {}.", "(212) 555-0147", "phone"),
        ("The desk ({}) is open.", "212-555-0147", "phone"),
        ("We are on {}.", "020 7946 0958", "phone"),
        ("Ring {} 24 hours a day.", "212-555-0147", "phone"),
        ("Ring {}/212-555-0148.", "212-555-0147", "phone"),
        ("Phone:\n{}", "5550 1234", "phone"),
        ("| Team | Phone |\n|---|---|\n| Day | none |\n| Night | {} |", "55501234", "phone"),
        ("| Mobile | {} |", "9876543210", "phone"),
        ("我的电话是{}，请在下班以后再打给我。", "13800138000", "phone"),
        ("Paid with {}.", "4111 1111 1111 1111", "card"),
        ("Paid with {}.", "2223003122003222", "card"),
        ("7,{},12", "4111111111111111", "card"),
        ("Send it to {} today.", "DE89 3704 0044 0532 0130 00", "bank"),
        ("The account number is {}.", "31926819", "bank"),
        ("Her number is {}.", "536-22-8145", "id"),
        ("SSN {}", "123-45-6789", "id"),
        ("Passport no. {}", "X4821973", "id"),
        ("Consta como {}.", "12345678Z", "id"),
        ("Pay to {} BIC COBADEFF.", "DE89 3704 0044 0532 0130 00", "bank"),
        ("To order, ring us on {}.", "212-555-0147", "phone"),
        ("| Team | Contact |\n|---|---|\n| Team | Phone |\n| Night | {} |", "55501234", "phone"),
        ("| id | home_phone |\n|---|---|\n| 7 | {} |", "55501234", "phone"),
        ("She lives at {}, Leeds LS1 4AB.", "14 Orchard Lane", "address"),
        ("She lives at 14 Orchard Lane, {}.", "Leeds LS1 4AB", "address"),
        ("Send it to 2200 Elm St., {}.", "Dayton, OH 45402", "address"),
        ("Er wohnt in der {}, 10115 Berlin.", "Gartenstraße 7a", "address"),
        ("Elle habite au {}, 75002 Paris.", "8 rue de la Paix", "address"),
        ("Vive en {} desde mayo.", "Calle Mayor, 21", "address"),
        ("Address: {}\nTeam: Night", "Plot 4, Kumasi", "address"),
        ("| Team | Home address |\n|---|---|\n| Night | {} |", "The Old Forge, Thaxted", "address"),
        ("She was born in Leeds on {}.", "4 May 1981", "birth"),
        ("DOB: {}", "05/04/1981", "birth"),
        ("Geboren am {} in Ulm.", "4. Mai 1981", "birth"),
        ("| Date of birth | {} |", "May 4, 1981", "birth"),
        ("| Start | Date of birth |\n|---|---|\n| 2020-01-06 | {} |", "1981-05-04", "birth"),
    ],
)
def test_addresses_and_numbers_are_found(form, value, kind):
    assert (value, kind) in found(form.format(value))


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was $1,577,204,118, against 1.402.118.330 € a year before.",
        "| Year | 2019 | 2020 |\n|---|---|---|\n| Units | 4155550132 | 123456789 |",
        "| Phone | Sold |\n|---|---|\n| X200 | 12504317 |",
        "Output in 2018 2019 2020 2021 was 1200 1350 1400 1527 tonnes, or 120 45 3300 by grade.",
        "Call before 2024-01-19 or on 19.01.2024. The account covers 2019-2023.",
        "The account balance is 12500431, and the card limit is 250000.",
        "Mobile subscribers reached 1250431 in the year.",
        "Order 20240117 has part 555-0132-A, firmware 10.4.112.2048 and ISBN 978-3-16-148410-0.",
        "It rose by +1.250.431.200 in all, and the ratio is 0.4111111111111111.",
        "Payments 1,097 242 130 2021 and 4,016 930 752, on capital account 48.24 7413.48",
        "Accounts Payable will mark the Price List as final in May.",
        "Wie lange dauert die Kündigungsfrist für den Mietvertrag?",
        "Part no. 555-201-3344 replaces SKU 0301 234567, in the unit with serial 4111111111111111.",
        "| Part number | Stock |\n|---|---|\n| 555-201-3344 | 4 |",
        "| Register | Address |\n|---|---|\n| Speed | 0x4A10 |\n| Host | 10.0.0.12 |",
        "The idea was born in 1998. It shipped on 4 May 2001, via route 66.",
        "Кто пел гимн?",
        "",
    ],
)
def test_figures_dates_and_ordinary_words_are_left_alone(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("The lease was signed by {} on 4 May.", "Priya Raghunathan"),
        ("Employee: {}\nDepartment: Logistics", "Margaret Holloway"),
        ("| Name | Salary |\n|---|---|\n| {} | 61,000 |", "JOHN WHITFIELD"),
        ("when did {} join?", "haruto nakamura"),
        ("Der Vertrag wurde von {} unterschrieben.", "Jürgen Köhler"),
        ("Договор подписал {} в мае.", "Иван Петров"),
        ("The order was approved by {} on Monday.", "王伟"),
    ],
)
def test_each_word_of_a_name_is_found(form, name):
    assert found(form.format(name)) == [(word, "name") for word in name.split()]


def test_a_name_is_found_far_into_a_long_paragraph():
    text = "The pump runs at four bar. " * 90 + "It was checked by Margaret Holloway."
    assert found(text) == [("Margaret", "name"), ("Holloway", "name")]


def test_every_address_in_a_very_long_line_is_found_whole():
    addresses = [f"desk{number}@example.org" for number in range(300)]
    assert found(", ".join(addresses)) == [(address, "email") for address in addresses]


def test_each_passage_of_a_prompt_is_read_in_its_own_language():
    english = "<passage 1>\nIt is the duty of Ann Lind to see that all of the doors are shut.\n</passage>"
    assert found(f"{english}\nWie lange dauert die Frist?") == [("Ann", "name"), ("Lind", "name")]
