"""Work on all cores that keeps its order and holds little in memory."""

import itertools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from typing import TypeVar

from crosshead.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    pool: Executor, job: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, but lazy. If reading the items fails, those before it are still done."""
    pending: deque[Future[Result]] = deque()
    failure = None
    try:
        for item in items:
            pending.append(pool.submit(job, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
    except InputError as error:
        failure = error
    while pending:
        yield pending.popleft().result()
    if failure:
        raise failure


def in_processes(
    job: Callable[[Item], Result], items: Iterable[Item], cores: int
) -> Iterator[Result]:
    items = iter(items)
    # Small inputs end before the processes would have started.
    yield from map(job, items if cores == 1 else itertools.islice(items, 2))
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _serve_parent) as pool:
        yield from in_order(pool, job, items, 2 * cores)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
