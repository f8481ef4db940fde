from answers.models.conversations import Answer, AnswerKind, AnswerStatus, Conversation, Feedback
from answers.models.sourced import Citation, Rewrite, RewriteSource, StoredClaim, StoredPassage

__all__ = [
    "Answer",
    "AnswerKind",
    "AnswerStatus",
    "Citation",
    "Conversation",
    "Feedback",
    "Rewrite",
    "RewriteSource",
    "StoredClaim",
    "StoredPassage",
]
