"""Random tables, spelled in random ways, give the results that plain Python does."""

import csv
import datetime
import io
import random
from decimal import Decimal

import pytest

from answers.tables import answer_locally

CITIES, GOODS = ["Leeds", "York", "New York", "Hull"], ["Valve", "Hose", "Total Care Kit"]
AMOUNTS = [
    "{:.2f}".format,
    "${:,.2f}".format,
    lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", ".,")),
]
DATES = ["%Y-%m-%d", "%d.%m.%Y", "%B %d, %Y", "%d-%b-%y"]


def random_sheet(chance):
    def day():
        return datetime.date(2026, 1, 1) + datetime.timedelta(chance.randrange(120))

    rows = [
        (chance.choice(CITIES), chance.choice(GOODS), day(), Decimal(chance.randrange(1, 900_000)) / 100)
        for _ in range(chance.randrange(12, 80))
    ]
    spell, form = chance.choice(AMOUNTS), chance.choice(DATES)
    lines = [[city, goods, day.strftime(form), spell(amount)] for city, goods, day, amount in rows]
    if chance.random() < 0.5:
        lines.insert(chance.randrange(2, len(lines)), [])
    if chance.random() < 0.5:
        lines.append([chance.choice(["Total", "Everything", ""]), "", "", spell(sum(row[3] for row in rows))])
    text = io.StringIO()
    csv.writer(text, delimiter=chance.choice(",;")).writerows(
        [["City", "Product", "Date", "Revenue"], *lines]
    )
    return rows, text.getvalue()


@pytest.mark.parametrize("seed", range(8))
def test_random_questions_over_a_random_table(sheet, seed):
    chance = random.Random(seed)
    rows, content = random_sheet(chance)
    passages = sheet("orders.csv", content)
    for _ in range(8):
        city, goods, day, limit = chance.choice(rows)
        conditions = {
            f"in {city}": [row[0] == city for row in rows],
            f"for the {goods}": [row[1] == goods for row in rows],
            f"in {day:%B %Y}": [row[2].month == day.month for row in rows],
            f"with a revenue of at least {limit:.2f}": [row[3] >= limit for row in rows],
        }
        chosen = chance.sample(list(conditions), chance.randrange(3))
        amounts = [
            row[3] for index, row in enumerate(rows) if all(conditions[each][index] for each in chosen)
        ]
        openings = {
            "How many orders are there": len(amounts),
            "What is the total revenue": sum(amounts),
            "What is the average revenue": sum(amounts) / len(amounts),
            "What is the highest revenue": max(amounts),
        }
        opening = chance.choice(list(openings))
        question = f"{opening} {' '.join(chosen)}?"
        claims = answer_locally(question, passages).claims
        assert claims, question
        said = claims[0].marked.partition(" (")[0]
        digits = said.translate(str.maketrans(",.", ".,")) if said.endswith("€") else said
        assert float(digits.strip("$€ ").replace(",", "")) == pytest.approx(
            float(openings[opening]), abs=1e-4
        ), question
