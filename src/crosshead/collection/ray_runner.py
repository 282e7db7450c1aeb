"""A runner on Ray Data. This process reads and writes; actors, one model each, do the jobs.

Items travel pickled, one a row, so that records keep fields that Arrow has no one type for.
A job writes nothing, so Ray can run it again when a worker dies, and nothing is lost or doubled.
"""

import logging
import logging.handlers
import pickle
import queue
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray
import ray.data

import crosshead
from crosshead.collection.runners import Job
from crosshead.errors import CrossheadError, InputError, ModelError

log = logging.getLogger("crosshead")


@dataclass(frozen=True)
class RayRunner:
    folder: Path | None  # None for each worker's own bundled model
    fingerprint: str
    threads: int  # of each worker

    def __call__(self, job: Job, items: Iterable[Any]) -> Iterator[Any]:
        blocks, fault = [], None
        try:
            for item in items:  # Ray moves to disk what its store cannot hold
                blocks.append(ray.put(_block([pickle.dumps(item)])))
        except InputError as error:
            fault = error  # as in a plain run, the items before it still get their results
        said: set[tuple[int, str]] = set()
        for result, notices in self._outcomes(job, blocks):
            for notice in notices:
                if notice not in said:
                    said.add(notice)
                    log.log(*notice)
            if isinstance(result, CrossheadError):
                raise result
            yield result
        if fault:
            raise fault

    def _outcomes(self, job: Job, blocks: list[Any]) -> Iterator[Any]:
        if not blocks:
            return
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        for handler in logging.getLogger("ray.data").handlers:
            if handler.name == "console":
                handler.setLevel(logging.CRITICAL)
        cores = int(ray.cluster_resources().get("CPU", 1))
        threads = min(self.threads, cores)
        try:
            results = ray.data.from_arrow_refs(blocks).map_batches(
                _Worker,
                fn_constructor_args=(self, job),
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=min(len(blocks), cores // threads)),
                num_cpus=threads,
            )
            blocks.clear()
            for batch in results.iter_batches(batch_size=None, batch_format="pyarrow"):
                yield from map(pickle.loads, batch["pickle"].to_pylist())
        except ray.exceptions.RayError as error:
            reason = str(error).strip().splitlines()[-1]
            remedy = "check that every node has this crosshead, and memory to spare"
            raise CrossheadError(f"the Ray job failed ({reason}); {remedy}") from error


def _block(pickles: list[bytes]) -> pa.Table:
    return pa.table({"pickle": pa.array(pickles, pa.large_binary())})


class _Worker:
    """Gives each item's result, or the error that the user can mend, with the notices logged."""

    def __init__(self, runner: RayRunner, job: Job) -> None:
        self._job = job
        self._notices: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
        log.addHandler(logging.handlers.QueueHandler(self._notices))
        log.setLevel(logging.INFO)
        self._fault: ModelError | None = None
        try:
            self._model = crosshead.load(runner.folder, threads=runner.threads)
            if self._model.fingerprint != runner.fingerprint:
                raise ModelError(f"{self._model.folder} holds another model than on this machine")
        except ModelError as error:
            self._fault = ModelError(f"on a Ray worker: {error}; put the same model on every node")

    def __call__(self, batch: pa.Table) -> pa.Table:
        return _block([self._run(pickle.loads(item)) for item in batch["pickle"].to_pylist()])

    def _run(self, item: Any) -> bytes:
        try:
            result = self._fault or self._job(self._model, item)
        except CrossheadError as error:
            result = error
        records = [self._notices.get() for _ in range(self._notices.qsize())]
        return pickle.dumps((result, [(record.levelno, record.getMessage()) for record in records]))
