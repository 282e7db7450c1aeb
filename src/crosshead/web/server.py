"""Listening, and stopping without dropping a request."""

import errno
import logging
import signal
import socket

import uvicorn
from starlette.types import ASGIApp

from crosshead.errors import CrossheadError
from crosshead.web.settings import Settings

log = logging.getLogger("crosshead")


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            cause = "is already in use: stop what is using it, or choose another with --port"
        else:
            reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
            cause = f"cannot be listened on ({reason}): check --host and --port"
        raise CrossheadError(f"port {settings.port} on {settings.host} {cause}") from error
    # Connections inherit this; without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    return uvicorn.Server(config)


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C, and then until the requests in flight are answered."""
    server = make_server(app)
    # uvicorn raises the signal again once it has stopped; with this handler that is a clean exit.
    signal.signal(signal.SIGTERM, server.handle_exit)
    log.info("serving on %s (Ctrl-C stops)", url_of(listener))
    logging.lastResort = None  # libraries' warnings may quote what they were parsing
    server.run([listener])
