"""Joining a Ray cluster, or starting a local Ray that talks to nothing but this machine."""

import contextlib
import logging
import os
import socket
from collections.abc import Iterator
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

from crosshead.errors import CrossheadError

LOCAL = "local"

_CONNECT_SECONDS = 5
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray's core would write to our standard error at every start.
    "RAY_BACKEND_LOG_LEVEL": os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal"),
}
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # despite its name, on every system


@contextlib.contextmanager
def ray_session(address: str) -> Iterator[None]:
    """A connection that the program has made already is used as it is, and left open."""
    is_local = address == LOCAL
    # Ray reads these as it is imported, and its processes inherit them.
    with mock.patch.dict(os.environ, _ENVIRONMENT | (_LOOPBACK if is_local else {})):
        import ray

        if ray.is_initialized():
            yield
            return
        try:
            _start_local() if is_local else _join(address)
            yield
        finally:
            ray.shutdown()


def _start_local() -> None:
    import ray
    from ray._private import node, ray_constants

    # Even with usage statistics and the dashboard off, Ray starts an API server whose only work
    # is to ask the cloud providers' metadata addresses where it is. No option turns that off.
    with (
        mock.patch.object(node.Node, "start_api_server"),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
    ):
        try:
            ray.init(LOCAL, include_dashboard=False, num_gpus=0, resources={"TPU": 0}, **_QUIET)
        except Exception as error:  # Ray raises the base class when its start times out
            reason = str(error).split(". ")[0]
            remedy = "try again when the machine is less busy, or leave out --ray"
            raise CrossheadError(f"a local Ray did not start: {reason}; {remedy}") from error


def _join(address: str) -> None:
    import ray

    remedy = "give the head node's HOST:PORT, or no address for a local Ray"
    if "://" in address:
        raise CrossheadError(f"Ray Data cannot run through {address}; {remedy}")
    try:
        if address != "auto":  # Ray itself would keep trying for minutes
            parts = urlsplit(f"//{address}")
            if not parts.hostname or parts.port is None:
                raise ValueError("it is not HOST:PORT")
            socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
        ray.init(address, **_QUIET)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or str(error).split(". ")[0]
        raise CrossheadError(f"cannot join Ray at {address}: {reason}; {remedy}") from error
