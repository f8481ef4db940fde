"""Opens the web server's port."""

import socket

from foundation.errors import SetupError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise SetupError(
            f"Footnote cannot listen on {host}, port {port}: {error}. Try another --port."
        ) from error
