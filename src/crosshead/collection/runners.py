"""Where a job runs: in this process, or on Ray. The job and its results are the same in both."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import crosshead
from crosshead.errors import require_extra

if TYPE_CHECKING:
    from crosshead.model import Model

BATCH_ITEMS = 256
BATCH_CHARACTERS = 500_000

Item = TypeVar("Item")
Job = Callable[["Model", Any], Any]
# Gives job(model, item) for each item, in order. For Ray, all three must be fit to pickle.
Runner = Callable[[Job, Iterable[Any]], Iterator[Any]]


@contextlib.contextmanager
def open_runner(folder: Path | None, threads: int | None, ray: str | None) -> Iterator[Runner]:
    """`ray` is a cluster's address, "local" for a Ray of our own, or None for this process."""
    if ray is not None:
        require_extra("ray", "ray", "pyarrow")
    model = crosshead.load(folder, threads=threads)  # a bad folder fails before Ray starts
    if ray is None:
        yield lambda job, items: (job(model, item) for item in items)
        return
    from crosshead.collection.ray_session import ray_session

    with ray_session(ray):
        from crosshead.collection.ray_runner import RayRunner  # Ray reads its settings at import

        yield RayRunner(folder and folder.resolve(), model.fingerprint, threads or 1)


def in_batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if len(batch) == BATCH_ITEMS or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
