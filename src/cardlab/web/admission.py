"""Serving the table to the local network, for those who hold a token."""

import ipaddress
import secrets
import socket

import psutil
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cardlab.core.errors import CardlabError
from cardlab.web.guard import ADMITTED

_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "tun", "utun")


class Admission:
    """The link carries the token once, and a cookie after that. Without either, nothing is served."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app, self.token = app, secrets.token_urlsafe(16)
        self._cookie = f"cardlab-{port}"  # Browsers share cookies between the ports of a host.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        request = Request(scope)
        response: Response
        if self._is_token(request.query_params.get("token")):
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, self.token, httponly=True, samesite="lax")
        elif self._is_token(request.cookies.get(self._cookie)):
            return await self.app({**scope, ADMITTED: True}, receive, send)
        else:
            response = PlainTextResponse("Open the link that `cardlab play --lan` printed.", 403)
        return await response(scope, receive, send)

    def _is_token(self, text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(errors="replace"), self.token.encode())


def local_address() -> str:
    """This machine's address on a private network, read from its interfaces without sending anything."""
    for name, addresses in psutil.net_if_addrs().items():
        for entry in addresses:
            if entry.family == socket.AF_INET and not name.startswith(_VIRTUAL):
                address = ipaddress.ip_address(entry.address)
                if address.is_private and not (address.is_loopback or address.is_link_local):
                    return entry.address
    raise CardlabError("this machine is on no private network; give the address to serve, as in --lan 192.168.1.20")
