"""How an evaluation fails."""

from foundation.errors import FootnoteError, InvalidRequest
from foundation.llm.errors import ContextTooLong, ReplyCutOff, UntrustedServer, UnusableReply

# These count against one question. Any other failure of the model server would meet every question, and ends the run.
FAULTS_OF_ONE_CALL = (ContextTooLong, ReplyCutOff, UntrustedServer, UnusableReply)


class InvalidQuestions(InvalidRequest):
    code = "invalid_questions"


class UnknownDocument(InvalidQuestions):
    code = "unknown_document"


class NoQuestions(FootnoteError):
    code = "no_questions"
    status = 409
    default_message = "This collection has no approved golden questions. Import or write some first."


class RunInterrupted(FootnoteError):
    code = "interrupted"
    status = 500
    default_message = "The run was stopped before its last question. Start another."
