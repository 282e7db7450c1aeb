"""What every request passes through first: who is asking, how much, and whether there is room."""

import asyncio
import contextlib
import logging
import secrets
import traceback
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crosshead.web.refusals import Refusal
from crosshead.web.settings import MEGABYTE, Settings, address_of, is_loopback

SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_BODIES_HELD = 4  # the queue is also full at this many times the size limit
_LINGER_SECONDS = 10


class _Exchange:
    """One request's `receive` and `send`."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self.more_to_read = True

    async def receive(self) -> Message:
        message = await self._receive()
        self.more_to_read = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(SAFETY_HEADERS)
        await self._send(message)

    async def refuse(self, refusal: Refusal) -> None:
        """Answer at once, but let the upload end: a client that is cut off never reads why."""
        response = refusal.response()
        start = {"status": response.status_code, "headers": response.raw_headers}
        await self.send({"type": "http.response.start", **start})
        await self.send({"type": "http.response.body", "body": response.body, "more_body": True})
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while self.more_to_read:
                    await self.receive()
        await self.send({"type": "http.response.body"})


class Guard:
    """ASGI middleware. Only POST reaches the model, so only POST needs the token or queues."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._names = {name.lower() for name in (settings.host, *settings.allowed_hosts)}
        self._requests_held = 0
        self._bytes_held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, exchange = Headers(scope=scope), _Exchange(receive, send)
        try:
            self._check_host(headers)
            _check_origin(headers)
            if scope["method"] == "POST":
                self._check_token(headers)
                await self._admit(scope, headers, exchange)
            else:
                await self._app(scope, exchange.receive, exchange.send)
        except ClientDisconnect:
            pass
        except Refusal as refusal:
            await exchange.refuse(refusal)
        except Exception as error:
            _log_without_text(error)
            await exchange.refuse(Refusal(500, "the server failed; its log says where"))

    def _check_host(self, headers: Headers) -> None:
        """A stranger's name for this address is how a web page would get at a local server."""
        try:
            name = urlsplit("//" + headers.get("host", "")).hostname or ""
        except ValueError:
            name = ""
        by_address = address_of(name) is not None and not is_loopback(self._settings.host)
        if not (is_loopback(name) or name in self._names or by_address):
            raise Refusal(403, "not a name of this server; add it with --allow-host", "Host")

    def _check_token(self, headers: Headers) -> None:
        token = self._settings.token
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if token and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.strip().encode(), token.encode())
        ):
            cause = "send this server's token, as 'Bearer TOKEN'"
            raise Refusal(401, cause, "Authorization", {"WWW-Authenticate": "Bearer"})

    async def _admit(self, scope: Scope, headers: Headers, exchange: _Exchange) -> None:
        """Read the body within the limits, then let the application answer."""
        self._check_size(int(headers.get("content-length", 0)))
        if self._requests_held >= self._settings.max_queue:
            raise _busy()
        self._requests_held += 1
        pieces: list[bytes] = []
        size = 0

        async def replay() -> Message:
            if not pieces:
                return await exchange.receive()
            body = b"".join(pieces)
            pieces.clear()
            return {"type": "http.request", "body": body}

        try:
            while exchange.more_to_read:
                pieces.append(await self._next_piece(exchange))
                size += len(pieces[-1])
                self._bytes_held += len(pieces[-1])
                self._check_size(size)
                if self._bytes_held > _LARGEST_BODIES_HELD * self._settings.max_bytes:
                    raise _busy()
            await self._app(scope, replay, exchange.send)
        finally:
            self._requests_held -= 1
            self._bytes_held -= size

    async def _next_piece(self, exchange: _Exchange) -> bytes:
        try:
            async with asyncio.timeout(self._settings.stall_seconds):
                message = await exchange.receive()
        except TimeoutError:
            raise Refusal(408, "stopped arriving", "body", {"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        return message.get("body", b"")

    def _check_size(self, size: int) -> None:
        if size > self._settings.max_bytes:
            limit = f"{self._settings.max_bytes / MEGABYTE:g} MB"
            cause = f"over the limit of {limit}; send less, or start the server with more --max-mb"
            raise Refusal(413, cause, "body")


def _check_origin(headers: Headers) -> None:
    origin = headers.get("origin")
    host = headers["host"].lower()
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise Refusal(403, "pages from other sites may not use this server", "Origin")


def _busy() -> Refusal:
    return Refusal(429, "the server is busy; try again in a moment", headers={"Retry-After": "1"})


def _log_without_text(error: Exception) -> None:
    """An exception's message may quote the user's text; its type and its frames do not."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("crosshead").error(
        "a request failed with %s\n%s", type(error).__name__, frames
    )
