"""Expected failures. Each has a stable code, and a message that names the cause and the remedy."""


class FootnoteError(Exception):
    code = "error"
    status = 400
    retryable = False
    retry_after = 0  # Seconds, for the Retry-After header.
    default_message = "Something went wrong. Try again."

    @property
    def message(self) -> str:
        return str(self)

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.retry_after)} if self.retry_after else {}

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else self.default_message


class InvalidRequest(FootnoteError):
    code = "invalid_request"
    status = 422


class NotFound(FootnoteError):
    """Also stands for what the caller may not see, so that its existence stays private."""

    code = "not_found"
    status = 404
    default_message = "This does not exist, or it is not shared with you."


class Forbidden(FootnoteError):
    code = "forbidden"
    status = 403
    default_message = "You can read this collection but not change it. Ask its owner to make you an editor."


class Conflict(FootnoteError):
    code = "conflict"
    status = 409


class SetupError(FootnoteError):
    """A fault in the installation, which only its operator can mend."""

    code = "setup_error"
    status = 503


class InternalError(FootnoteError):
    code = "internal_error"
    status = 500
    default_message = "Footnote met an unexpected fault; the server's log has the details. Try again."
