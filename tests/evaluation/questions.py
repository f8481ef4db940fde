"""Golden questions about the `handbook` and `notes` fixtures."""

import json

WARRANTY = "The warranty of the oven lasts 27 months."
CANTEEN = "The canteen opens at 11 in the morning."

BY_PAGE = {
    "question": "How long does the warranty of the oven last?",
    "answers": ["27 months"],
    "evidence": [{"document": "handbook.pdf", "page": 2}],
}
BY_QUOTE = {
    "question": "When does the canteen open?",
    "answers": ["11"],
    "evidence": [{"document": "notes.txt", "text": "canteen opens at 11"}],
}
UNANSWERABLE = {"question": "Which river flows through Lisbon?", "answers": [], "evidence": []}


def jsonl(*questions):
    return "".join(json.dumps(question, ensure_ascii=False) + "\n" for question in questions).encode()
