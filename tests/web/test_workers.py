import asyncio
import threading

import pytest
from starlette.requests import ClientDisconnect, Request
from support.serving import PATIENCE

from crosshead.web.workers import BATCH_TEXTS, SHORT_SIZE, Operation, Workers


def request(leaves=None):
    async def receive():
        await (leaves or asyncio.Event()).wait()
        return {"type": "http.disconnect"}

    return Request({"type": "http"}, receive)


def together(*calls):
    """The result or error of each (operation, texts), all asked for at the same moment."""

    async def ask():
        workers = Workers()
        asked = (workers.each(request(), *call) for call in calls)
        return await asyncio.gather(*asked, return_exceptions=True)

    return asyncio.run(ask())


def test_small_requests_of_a_kind_share_a_batch():
    batches = []

    def shout(texts):
        batches.append(texts)
        return [text.upper() for text in texts]

    one, other = Operation("one", shout), Operation("other", shout)
    results = together((one, ["a"]), (other, ["b"]), (one, ["c", "d"]), (one, ["e"] * BATCH_TEXTS))
    assert results == [["A"], ["B"], ["C", "D"], ["E"] * BATCH_TEXTS]
    assert batches == [["a", "c", "d"], ["b"], ["e"] * BATCH_TEXTS]


def test_one_failure_spares_the_rest_of_its_batch():
    numbers = Operation("numbers", lambda texts: list(map(int, texts)))
    first, second, third = together((numbers, ["1"]), (numbers, ["two"]), (numbers, ["3"]))
    assert (first, type(second), third) == ([1], ValueError, [3])


def test_long_work_holds_up_nothing_short():
    release = threading.Event()

    async def scenario():
        workers = Workers()
        blocked = Operation("echo", lambda texts: release.wait(PATIENCE) and texts)
        long = asyncio.gather(
            workers.each(request(), blocked, ["a" * (SHORT_SIZE + 1)]),
            *(workers.alone(request(), 10**6, lambda _: release.wait(PATIENCE)) for _ in range(4)),
        )
        await asyncio.sleep(0)
        assert await workers.each(request(), Operation("echo", list), ["a"]) == ["a"]
        assert await workers.alone(request(), 100, lambda _: "short") == "short"
        release.set()
        assert all(await long)

    asyncio.run(scenario())


def test_work_stops_when_its_client_leaves():
    started, left, stopped = threading.Event(), threading.Event(), threading.Event()

    def job(progress):
        started.set()
        left.wait(PATIENCE)
        with pytest.raises(ClientDisconnect):
            progress(1, 2)
        stopped.set()

    async def scenario():
        leaves = asyncio.Event()
        work = asyncio.create_task(Workers().alone(request(leaves), 1, job))
        await asyncio.to_thread(started.wait, PATIENCE)
        leaves.set()
        with pytest.raises(ClientDisconnect):
            await work
        left.set()

    asyncio.run(scenario())
    assert stopped.wait(PATIENCE)
