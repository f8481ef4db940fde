"""The socket to Slack. It lives in the web process, which has the models loaded already."""

import logging
import re
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from slack_bolt import Ack, App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry import all_builtin_retry_handlers

from foundation.alerts import clear_alert, raise_alert
from foundation.database.connection import release_connection
from slack_bot import replying
from slack_bot.formatting import THUMBS
from slack_bot.replying import Event

ALERT = "slack"
RETRY_SECONDS = 60

logger = logging.getLogger(__name__)


def connect_in_background() -> None:
    """The portal must not wait for Slack. Once connected, Bolt reconnects by itself."""

    def keep_trying() -> None:
        while not connect():
            time.sleep(RETRY_SECONDS)

    threading.Thread(target=keep_trying, name="slack", daemon=True).start()


def connect() -> SocketModeHandler | None:
    client = WebClient(
        settings.SLACK_BOT_TOKEN, WebClient.BASE_URL, retry_handlers=all_builtin_retry_handlers()
    )
    handler = SocketModeHandler(_app(client), settings.SLACK_APP_TOKEN)
    try:
        client.auth_test()
        handler.connect()
        clear_alert(ALERT)
        return handler
    except (SlackClientError, OSError) as error:
        handler.close()
        _report(error)
        return None
    finally:
        release_connection()


def _app(client: WebClient) -> App:
    app = App(client=client, token_verification_enabled=False, request_verification_enabled=False)

    @app.event("message")
    def on_message(event: Event) -> None:
        _run(replying.reply_in_private, event, client)

    @app.event("app_mention")
    def on_mention(event: Event) -> None:
        _run(replying.reply_in_channel, event, client)

    @app.action(re.compile("|".join(THUMBS)))
    def on_thumb(ack: Ack, action: Event, body: Event) -> None:
        ack()
        _run(replying.take_thumb, action, body, client)

    return app


def _run(reply: Callable[..., None], *arguments: Any) -> None:
    """In one of Bolt's threads, which outlive any one message."""
    try:
        reply(*arguments)
        clear_alert(ALERT)
    except (SlackClientError, OSError) as error:
        _report(error)
    finally:
        release_connection()


def _report(error: Exception) -> None:
    """Only the code of Slack's answer, since the rest may quote the message."""
    cause = error.response.get("error") if isinstance(error, SlackApiError) else type(error).__name__
    logger.warning("A call to Slack failed: %s", cause)
    raise_alert(
        ALERT, f"A call to Slack failed ({cause}). Check the two tokens, the app’s scopes and the network."
    )
