"""Peak memory of `title` and `embed` as records grow tenfold, and the cost of 14 million sections.

    python benchmarks/collection_scale.py memory [--every N]
    python benchmarks/collection_scale.py cost --data DIR

For memory, each record has 1 kB of other fields, so that keeping records would show. One record
in --every has a text of a few words and the rest an empty one, which only shortens the run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from collection_quality import print_table

import crosshead
from crosshead.corpus.examples import read_pairs

SIZES = (10_000, 100_000)
PAPER_SECTIONS = 14_000_000
TIMED_SECTIONS = 200
THINGS = ("printer", "invoice", "password", "delivery", "battery", "account", "screen")


def peak_megabytes(*arguments):
    process = subprocess.Popen([sys.executable, "-m", "crosshead", *arguments, "--threads", "1"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"crosshead {arguments[0]} failed")
    return round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def memory(options):
    rows = [["`title`"], ["`embed`"]]
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "records.jsonl")
        for size in SIZES:
            with records.open("w") as file:
                for n in range(size):
                    text = "" if n % options.every else f"The {THINGS[n % 7]} {n} is broken"
                    file.write(json.dumps({"text": text, "other": f"{n:01000}"}) + "\n")
            rows[0].append(peak_megabytes("title", records, "-o", Path(folder, "out.jsonl")))
            rows[1].append(peak_megabytes("embed", records, "-o", Path(folder, "out.npy")))
    print_table(["Peak memory, MB", *(f"{size:,} records" for size in SIZES)], rows)


def cost(options):
    pairs = list(read_pairs(options.data / "wiki" / "test-pairs.jsonl.xz"))[:TIMED_SECTIONS]
    texts, model = [pair.text for pair in pairs], crosshead.load(threads=1)
    jobs = {
        "`title`": model.title,
        "`embed --space role`": lambda texts: model.embed(texts, "role"),
        "`embed --space topic`": model.embed,
    }
    rows = []
    for name, job in jobs.items():
        job(texts[:2])
        began = time.process_time()
        job(texts)
        rate = len(texts) / (time.process_time() - began)
        hours = PAPER_SECTIONS / rate / 3600
        rows.append([name, round(rate), round(hours), hours / 64])
    print_table(
        ["", "Sections a core-second", "Core-hours for 14 million", "Hours on 64 cores"], rows
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("figure", choices=("memory", "cost"))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    arguments = parser.parse_args()
    if arguments.figure == "cost" and arguments.data is None:
        parser.error("cost needs --data")
    {"memory": memory, "cost": cost}[arguments.figure](arguments)
