"""The floor on the quality of answers without an LLM. The handbook and its questions are model-written."""

HANDBOOK = """# Boatyard staff handbook

## Holidays

Everyone gets 26 days of paid holiday a year. You can carry up to 5 unused days into the next year.

## Sickness

If you are ill, ring the yard manager before 8 am. After three days off you need a doctor's note.

## Pay

Wages are paid on the 25th of each month, by bank transfer. Overtime is paid at one and a half times your hourly rate.

## Pension

The yard matches your pension contributions up to 6% of your salary.

## Expenses

Hand in your receipts within 14 days. Driving your own car for work is reimbursed at 45 cents a kilometre.

## Safety gear

The yard gives you boots, gloves and a life jacket. Life jackets must be worn on the pontoons at all times.

## Booking the crane

1. Fill in a lift plan.
2. Have the foreman sign it.
3. Write your slot on the board in the office.

## Not allowed in the yard

- Smoking near the fuel dock
- Swimming in the basin
- Using the yard's tools for private jobs

## Leaving

If you resign, give one month's notice in writing, and return your keys on your last day.

## Training

Each year you can spend 800 euros on courses. Your foreman has to approve the course first.

## Canteen

The canteen serves hot lunch from 12:00 to 13:30. Its coffee machine has a warranty of three years.
"""
ANSWERABLE = {
    "hi im new here, how much vacation do i get": "26 days",
    "can i roll over leftover holiday": "5 unused days",
    "holiday carryover": "5 unused days",
    "woke up with a fever, who do i call": "yard manager",
    "do i need a sick note": "doctor's note",
    "when is payday": "25th",
    "overtime rate": "one and a half",
    "whats the pension match": "6%",
    "pensoin contribution": "6%",
    "how long do i have to submit reciepts": "14 days",
    "mileage rate for my own car": "45 cents",
    "do I have to buy my own boots": "gives you boots",
    "Do I need a life jacket on the pontoons?": "at all times",
    "how do i book the crane": "Write your slot",
    "can i go for a swim in the basin": "Not allowed",
    "what if I want to quit": "one month's notice",
    "is there a budget for courses and who approves it": "foreman has to approve",
    "What time is lunch served?": "12:00",
}
UNANSWERABLE = [
    "How many days of maternity leave do I get?",
    "What is the laptop's warranty?",
    "is there a christmas bonus",
    "where can i park my bike",
    "whats the wifi password",
    "do we get dental insurance",
    "How much does lunch cost?",
    "who is the ceo",
]


def test_most_are_answered_rightly_and_most_without_an_answer_are_declined(add, ask):
    add("handbook.md", HANDBOOK)
    replies = {question: ask(question)["answer"] for question in [*ANSWERABLE, *UNANSWERABLE]}
    missed = {q: replies[q] for q, words in ANSWERABLE.items() if words not in replies[q]}
    wrong = {
        q: reply
        for q, reply in replies.items()
        if reply != "NOT FOUND" and (q in missed or q in UNANSWERABLE)
    }
    assert len(missed) <= 6 and len(wrong) <= 2, (missed, wrong)
