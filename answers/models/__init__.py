from answers.models.conversations import Answer, AnswerKind, AnswerStatus, Conversation, Feedback, Retention
from answers.models.sourced import Citation, Rewrite, RewriteSource, StoredClaim, StoredPassage

__all__ = [
    "Answer",
    "AnswerKind",
    "AnswerStatus",
    "Citation",
    "Conversation",
    "Feedback",
    "Retention",
    "Rewrite",
    "RewriteSource",
    "StoredClaim",
    "StoredPassage",
]
