"""Runs the model off the event loop, so that short work never waits behind long work."""

import asyncio
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from starlette.requests import ClientDisconnect, Request

from crosshead.progress import Progress
from crosshead.web import notices

Result = TypeVar("Result")

BATCH_TEXTS = 32
SMALL_SIZE = 8_000  # characters; a larger request would slow the others in its batch
SHORT_SIZE = 50_000  # characters or bytes; more than this goes in the long lane


@dataclass(frozen=True, slots=True)
class Operation(Generic[Result]):
    """One result for each text. Requests with the same `key` may share a call of `run`."""

    key: Hashable
    run: Callable[[list[str]], Sequence[Result]]


@dataclass(frozen=True, slots=True)
class _Waiting:
    operation: Operation[Any]
    texts: list[str]
    results: asyncio.Future[Sequence[Any]]


def _quietly(job: Callable[[Any], Result], argument: Any) -> Result:
    with notices.collected():
        return job(argument)


class Workers:
    """Three lanes: batches of small requests, short documents, and everything long."""

    def __init__(self) -> None:
        self._batch_lane = ThreadPoolExecutor(1, "crosshead-batch")
        self._short_lane = ThreadPoolExecutor(2, "crosshead-short")
        self._long_lane = ThreadPoolExecutor(2, "crosshead-long")
        self._waiting: list[_Waiting] = []
        self._batcher: asyncio.Task[None] | None = None

    async def each(
        self, request: Request, operation: Operation[Result], texts: list[str]
    ) -> list[Result]:
        """The operation's result for each of `texts`."""
        size = sum(map(len, texts))
        if len(texts) <= BATCH_TEXTS and size <= SMALL_SIZE:
            return list(await self._in_a_batch(operation, texts))

        def in_slices(progress: Progress) -> list[Result]:
            results: list[Result] = []
            for start in range(0, len(texts), BATCH_TEXTS):
                progress(start, len(texts))
                results.extend(operation.run(texts[start : start + BATCH_TEXTS]))
            return results

        return await self.alone(request, size, in_slices)

    async def alone(self, request: Request, size: int, job: Callable[[Progress], Result]) -> Result:
        """Run `job` in the lane for its size. Once the client has left, its `progress` stops it."""
        abandoned = threading.Event()

        def progress(done: int, total: int | None) -> None:
            if abandoned.is_set():
                raise ClientDisconnect

        lane = self._short_lane if size <= SHORT_SIZE else self._long_lane
        work = asyncio.wrap_future(lane.submit(_quietly, job, progress))
        departure = asyncio.ensure_future(request.receive())  # the body is read: nothing else comes
        try:
            await asyncio.wait((work, departure), return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise ClientDisconnect
            return work.result()
        finally:
            abandoned.set()
            work.cancel()
            departure.cancel()

    async def _in_a_batch(self, operation: Operation[Result], texts: list[str]) -> Sequence[Result]:
        results = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(operation, texts, results))
        if self._batcher is None or self._batcher.done():
            self._batcher = asyncio.create_task(self._run_batches())
        return await results

    async def _run_batches(self) -> None:
        """Nobody waits for company: a batch is whatever arrived during the one before."""
        while self._waiting:
            await self._run(self._take_batch())

    def _take_batch(self) -> list[_Waiting]:
        key = self._waiting[0].operation.key
        batch, rest = [], []
        room = BATCH_TEXTS
        for waiting in self._waiting:
            if waiting.operation.key == key and len(waiting.texts) <= room:
                batch.append(waiting)
                room -= len(waiting.texts)
            else:
                rest.append(waiting)
        self._waiting = rest
        return batch

    async def _run(self, batch: list[_Waiting]) -> None:
        texts = [text for waiting in batch for text in waiting.texts]
        try:
            results = await asyncio.wrap_future(
                self._batch_lane.submit(_quietly, batch[0].operation.run, texts)
            )
        except Exception as error:
            if len(batch) > 1:  # one request's fault must not fail the others
                for waiting in batch:
                    await self._run([waiting])
            elif not batch[0].results.done():
                batch[0].results.set_exception(error)
            return
        start = 0
        for waiting in batch:
            if not waiting.results.done():
                waiting.results.set_result(results[start : start + len(waiting.texts)])
            start += len(waiting.texts)
