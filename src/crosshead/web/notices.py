"""Notices about a user's text belong in the reply, and never in the server's log."""

import contextlib
import logging
from collections.abc import Iterator
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextlib.contextmanager
def collected() -> Iterator[list[str]]:
    """Within the block, this thread's notices go to the list instead of the log."""
    logging.getLogger("crosshead").addFilter(_divert)
    messages: list[str] = []
    before = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(before)


def _divert(record: logging.LogRecord) -> bool:
    messages = _collected.get()
    if messages is not None:
        messages.append(record.getMessage())
    return messages is None
