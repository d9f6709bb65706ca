"""Keeps the table to its own page: other sites in the same browser can reach loopback too."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 1 << 18
ADMITTED = "cardlab.admitted"  # in the scope of a request that has shown a token, and so may name any host

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Starlette refuses in plain text, and the page expects every error as JSON.
_REFUSALS = {
    400: JSONResponse({"error": "Host must be 127.0.0.1 or localhost"}, 403),
    413: JSONResponse({"error": f"the request is larger than the limit of {MAX_REQUEST_BYTES:,} bytes"}, 413),
}
_FOREIGN = JSONResponse({"error": "Origin must be the table's own page"}, 403)


class Guard:
    """Checks Host (against DNS rebinding) and Origin (against other pages), and limits a request's size."""

    def __init__(self, app: ASGIApp) -> None:
        self._limited = RequestBodyLimitMiddleware(app, MAX_REQUEST_BYTES)
        self.app = TrustedHostMiddleware(self._limited, _LOOPBACK)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Headers(scope=scope)
        own = f"http://{request.get('host', '')}"
        foreign = request.get("sec-fetch-site") in ("cross-site", "same-site") and scope["path"].startswith("/api/")
        if foreign or request.get("origin", own) != own:
            return await _FOREIGN(scope, receive, send)
        refusal = None

        async def answer(message: Message) -> None:
            nonlocal refusal
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if headers.get("content-type", "").startswith("text/plain"):
                    refusal = _REFUSALS.get(message["status"])
            if refusal is None:
                await send(message)

        await (self._limited if scope.get(ADMITTED) else self.app)(scope, receive, answer)
        return await refusal(scope, receive, send) if refusal else None
