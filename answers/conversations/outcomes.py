"""Counts how a question went. The counts outlive its conversation, and say nothing of who asked what."""

import logging

from django.db import Error

from answers.models import Answer
from foundation.counters.counting import Counts
from foundation.logs import request_id

logger = logging.getLogger(__name__)


def count_outcome(answer: Answer) -> None:
    facts = {"answer_id": answer.id, "status": answer.status, "seconds": answer.timings.get("total")}
    if request_id.get():  # Not at a terminal, where the answer itself is shown.
        logger.info("Question", extra=facts | ({"code": answer.error_code} if answer.error_code else {}))
    counts = Counts()
    counts.add("questions", answer.status)
    counts.add("claims", "shown", answer.claim_count)
    counts.add("claims", "repaired", answer.repaired_count)
    counts.add("claims", "removed", answer.removed_count)
    for reason, count in answer.rejections.items():
        counts.add("refusals", reason.lower(), count)
    counts.add("tokens", "prompt", answer.prompt_tokens)
    counts.add("tokens", "completion", answer.completion_tokens)
    counts.add("cost", value=answer.cost)
    for stage, seconds in answer.timings.items():
        counts.add_duration("stage_seconds", stage, seconds)
    try:
        counts.save()
    except Error:  # The asker should get the answer all the same.
        logger.exception("A question could not be counted.")
