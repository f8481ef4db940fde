"""The background jobs. Each is a thin call to a plain function."""

from answers.conversations import history
from foundation.jobs import LONG_RUNNING
from foundation.jobs.declaring import periodic


@periodic("answers.tasks.delete_expired_conversations", "41 * * * *", LONG_RUNNING)
def delete_expired_conversations() -> None:
    history.delete_expired()
