from accounts import resets
from foundation.alerts import clear_alert, raise_alert
from foundation.errors import FootnoteError
from foundation.jobs.declaring import job

_ALERT = "password-reset-mail"


def _tell_administrators(error: FootnoteError, email: str) -> None:
    raise_alert(_ALERT, f"A link to reset a password was not sent. {error.message}", "/people")


@job("rag_project.foundation.accounts.tasks.mail_reset_links", on_failure=_tell_administrators)
def mail_reset_links(email: str) -> None:
    """A job, so that the time which the page takes does not tell who has an account."""
    if resets.mail_reset_links(email):
        clear_alert(_ALERT)
