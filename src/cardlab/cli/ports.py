"""Taking a port for a server."""

import os
import socket

from cardlab.core.errors import CardlabError


def listen(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except OSError as error:
        raise CardlabError(
            f"cannot use port {port} of {address}: {os.strerror(error.errno or 0)}; give another --port"
        ) from None
