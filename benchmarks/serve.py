"""The server under load, beside the batch command on the same texts.

    python benchmarks/serve.py --data DIR

Each client asks for one title at a time over its own connection. The batch command runs before
and after, and its start-up is left out of its rate. The exit status is 1 if a request fails, a
title differs from the batch command's, memory grows, or throughput is under 80% of the batch's.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from crosshead.corpus.examples import read_pairs

CROSSHEAD = [sys.executable, "-m", "crosshead"]
LEAST_SHARE = 0.8
MOST_GROWTH = 1.1  # of memory, from the first quarter of the run to its end


@contextlib.contextmanager
def running_server() -> Iterator[tuple[int, int]]:
    """The port and the process id of a `crosshead serve` of our own."""
    command = [*CROSSHEAD, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            if not (found := re.search(r"http://127\.0\.0\.1:(\d+)", line)):
                sys.exit(f"the server did not start: {line}")
            yield int(found[1]), process.pid
        finally:
            process.terminate()


def run_batch(texts: list[str]) -> tuple[list[str], float]:
    """The batch command's titles, and how many it writes a second once it has started."""

    def timed(some: list[str]) -> tuple[list[str], float]:
        records = "".join(json.dumps({"text": text}) + "\n" for text in some).encode()
        began = time.perf_counter()
        done = subprocess.run([*CROSSHEAD, "title"], input=records, capture_output=True, check=True)
        seconds = time.perf_counter() - began
        return [json.loads(line)["title"] for line in done.stdout.splitlines()], seconds

    start_up = min(timed(texts[:2])[1] for _ in range(2))
    titles, seconds = timed(texts)
    return titles, (len(texts) - 2) / (seconds - start_up)


@dataclass
class Load:
    seconds: float = 0
    waits: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    errors: int = 0
    differing: int = 0


async def ask(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, text: str) -> str | None:
    """Bare HTTP, because the clients share the server's cores. None stands for a refusal."""
    body = json.dumps({"text": text}).encode()
    writer.write(
        b"POST /api/title HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    )
    head = await reader.readuntil(b"\r\n\r\n")
    reply = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
    return json.loads(reply)["title"] if head.startswith(b"HTTP/1.1 200") else None


async def run_load(
    port: int, pid: int, pairs: list[tuple[str, str]], clients: int, seconds: float
) -> Load:
    load, work = Load(), itertools.cycle(pairs)
    began = time.perf_counter()

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (sent := time.perf_counter()) < began + seconds:
            text, expected = next(work)
            title = await ask(reader, writer, text)
            load.waits.append(time.perf_counter() - sent)
            load.errors += title is None
            load.differing += title not in (None, expected)
        writer.close()

    async def watch_memory() -> None:
        while time.perf_counter() < began + seconds - 0.5:
            await asyncio.sleep(0.5)
            load.megabytes.append(psutil.Process(pid).memory_info().rss / 1e6)

    await asyncio.gather(watch_memory(), *(client() for _ in range(clients)))
    load.seconds = time.perf_counter() - began
    return load


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="holds wiki/test-pairs")
    parser.add_argument("--texts", type=int, default=1000)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    pairs = read_pairs(next(options.data.glob("wiki/test-pairs*")))
    texts = [pair.text for pair in itertools.islice(pairs, options.texts)]

    titles, before = run_batch(texts)
    with running_server() as (port, pid):
        expected = list(zip(texts, titles, strict=True))
        load = asyncio.run(run_load(port, pid, expected, options.clients, options.seconds))
    _, after = run_batch(texts)

    rate = len(load.waits) / load.seconds
    share = rate / statistics.mean([before, after])
    percentiles = statistics.quantiles(load.waits, n=100)
    early, late = load.megabytes[len(load.megabytes) // 4], load.megabytes[-1]
    rows = {
        "Requests": f"{len(load.waits):,} from {options.clients} clients in {load.seconds:.0f} s",
        "Errors": load.errors,
        "Titles that differ from the batch command's": load.differing,
        "Median time": f"{percentiles[49] * 1000:.0f} ms",
        "99th percentile": f"{percentiles[98] * 1000:.0f} ms",
        "Memory after a quarter of the run, and at its end": f"{early:.0f} MB, {late:.0f} MB",
        "Titles a second, server": f"{rate:.1f}",
        "Titles a second, batch command before and after": f"{before:.1f}, {after:.1f}",
        "Server against batch command": f"{share:.0%}",
    }
    print("| Measure | Result |\n|---|---|")
    for measure, result in rows.items():
        print(f"| {measure} | {result} |")
    sound = not load.errors and not load.differing and late <= early * MOST_GROWTH
    return 0 if sound and share >= LEAST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
