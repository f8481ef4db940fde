"""How a call to the model server fails. No message repeats its words, which may quote a key or a prompt."""

from foundation.errors import FootnoteError

SEE_ADMIN = "An administrator can read why under Administration, Model server."


class ModelServerError(FootnoteError):
    """Every failure of a call is one of these."""

    code = "model_server_error"
    status = 502
    default_message = f"The model server failed. {SEE_ADMIN}"
    server_words = ""  # For administrators alone. The key and the prompt have been taken out.
    server_answered = True


class AccountRefused(ModelServerError):
    """For its key or its credit, which no change to the request mends."""


class ModelServerUnavailable(ModelServerError):
    code = "model_server_unavailable"
    retryable = True


class ModelServerTimeout(ModelServerError):
    code = "model_server_timeout"
    status = 504
    retryable = True
    default_message = "The model server did not finish in time. Try again, or raise RAG_LLM_TIMEOUT."


class ContextTooLong(ModelServerError):
    """The client has learned from it, so a prompt that is built again to `prompt_budget` may fit."""

    code = "context_too_long"
    default_message = (
        "The prompt does not fit the model's context window. Give the server a larger window. If the server "
        "does not state it, enter its size in Administration, or set RAG_LLM_CONTEXT."
    )

    def __init__(self, window: int | None = None) -> None:
        super().__init__()
        self.window = window  # In tokens, where the server states it.


class PromptCut(ContextTooLong):
    """Known only once the reply has ended, so it follows the last piece."""

    default_message = (
        "The model server dropped part of the prompt without saying so. Ask again, and the prompt will be "
        "shorter. To avoid this, give the server a larger context window."
    )


class ReplyCutOff(ModelServerError):
    code = "reply_cut_off"
    retryable = True
    default_message = "The model's reply broke off before its end. Try again."


class ReplyAtLimit(ReplyCutOff):
    default_message = (
        "The model's reply reached its length limit. Ask a narrower question, or use another model."
    )


class UnusableReply(ModelServerError):
    code = "unusable_reply"
    default_message = "The model's reply cannot be used. Try again, or use another model."


class EmptyReply(UnusableReply):
    default_message = "The model's reply was empty. Try again, or use another model."


class UntrustedServer(FootnoteError):
    """Nothing was sent, because personal data in it could not be masked."""

    code = "untrusted_server"
    status = 409
    default_message = (
        "Page images cannot be masked, so they go only to a trusted model server. If this one may see "
        "personal data, say so in Administration, or set RAG_LLM_TRUSTED=true."
    )
