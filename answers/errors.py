"""The ways in which answering fails, other than through the model server."""

from foundation.errors import Conflict, FootnoteError


class Interrupted(FootnoteError):
    code = "interrupted"
    status = 503
    default_message = "The server stopped while it was answering. Ask again."


class SourceDeleted(Conflict):
    code = "source_deleted"
    default_message = "A source, or this conversation, was deleted while the answer was written. Ask again."


class InvalidReceipt(FootnoteError):
    code = "invalid_receipt"
    status = 422
