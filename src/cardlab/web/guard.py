"""Keeps the table to its own page: other sites in the same browser can reach loopback too."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cardlab.coach.saved import MAX_BYTES

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Checks Host (against DNS rebinding) and Origin (against other pages), and limits a request's size."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def refuse(status: int, reason: str) -> None:
            await JSONResponse({"error": reason}, status)(scope, receive, send)

        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return await refuse(403, "Host must be 127.0.0.1 or localhost")
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and scope["path"].startswith("/api/")
        if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return await refuse(403, "Origin must be the table's own page")

        body, more = b"", True
        declared = headers.get("content-length", "0")
        while more:
            too_large = not declared.isdecimal() or int(declared) > MAX_BYTES
            if not too_large:
                message = await receive()
                body, more = body + message.get("body", b""), message.get("more_body", False)
            if too_large or len(body) > MAX_BYTES:
                return await refuse(413, f"the request is larger than the limit of {MAX_BYTES:,} bytes")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        return await self.app(scope, replay, send_with_headers)
