"""Titles a second beside flan-t5-base, and the time and memory of a cold start.

    python benchmarks/speed.py --data DIR

The peer runs in int8 on CTranslate2, greedy, in batches of 32, on the first 128 tokens.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import crosshead
from crosshead.corpus.examples import read_pairs
from crosshead.evaluation.rouge import rouge_l

PEER = "google/flan-t5-base"
PROMPT = "Generate a title for this article: "
CORES = 2
TEXTS = 192  # from each of the two sets


def cold_start(*arguments: str, runs: int) -> str:
    """The median time and the largest memory of a new process."""
    seconds, peak = [], 0
    for _ in range(runs):
        began = time.perf_counter()
        command = [sys.executable, "-m", "crosshead", *arguments]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - began)
        peak = max(peak, usage.ru_maxrss)
        if status:
            sys.exit(f"failed: {command}")
    return f"{statistics.median(seconds):.2f} s | {peak / 1000:.0f} MB"


def time_files(data: Path, folder: Path) -> None:
    print("| From a cold start | Time | Memory |\n|---|---|---|")
    print(f"| `--help` | {cold_start('--help', runs=5)} |")
    for words in (10_000, 50_000, 500_000):
        path, count = folder / f"{words}.txt", 0
        with path.open("w", encoding="utf-8") as file:
            for pair in read_pairs(data / "wiki/test.jsonl.xz"):
                file.write(pair.text + "\n\n")
                if (count := count + len(pair.text.split())) >= words:
                    break
        measured = cold_start(
            "outline", str(path), f"--threads={CORES}", runs=1 + 4 * (words < 1e5)
        )
        print(f"| `outline`, {words:,} words | {measured} |", flush=True)


def load_peer(folder: Path) -> Callable[[list[str]], list[str]]:
    import ctranslate2
    from transformers import AutoTokenizer

    if not folder.exists():
        ctranslate2.converters.TransformersConverter(PEER).convert(str(folder), quantization="int8")
    tokenizer = AutoTokenizer.from_pretrained(PEER)
    translator = ctranslate2.Translator(
        str(folder), compute_type="int8", inter_threads=CORES, intra_threads=1
    )

    def write(texts: list[str]) -> list[str]:
        ids = tokenizer([PROMPT + text for text in texts], truncation=True, max_length=128)
        tokens = [tokenizer.convert_ids_to_tokens(row) for row in ids.input_ids]
        results = translator.translate_batch(
            tokens, max_batch_size=32, beam_size=1, max_decoding_length=32
        )
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]

    return write


def encoder_rate(texts: list[str]) -> float:
    """Passages a second through the six layers that titles need, and nothing else."""
    # Imported late, to keep numpy out of the memory of the cold starts.
    from crosshead.runtime.encoder import Encoder
    from crosshead.runtime.folder import BUNDLED, ModelFolder
    from crosshead.runtime.passage import Passage, read_passage
    from crosshead.runtime.writer import Request

    folder = ModelFolder(BUNDLED)
    encoder, reader = Encoder(folder), folder.graph("reader")
    passages = [read_passage(Request(text), encoder.pieces) for text in texts]

    def encode(passage: Passage) -> None:
        reader(**{name: array[None] for name, array in encoder.read(passage).items()})

    began = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(encode, passages))
    return len(texts) / (time.perf_counter() - began)


def race(data: Path, peer: Path) -> None:
    sets = [list(read_pairs(data / f"{name}/test-pairs.jsonl.xz")) for name in ("wiki", "docs")]
    pairs = [pair for one in sets for pair in one[:: len(one) // TEXTS][:TEXTS]]
    texts = [pair.text for pair in pairs]
    systems = {"crosshead": crosshead.load(threads=CORES).title, PEER: load_peer(peer)}
    print(f"\n| On {len(texts)} texts | Titles a second | ROUGE-L |\n|---|---|---|")
    for name, write in systems.items():
        write(["Loading is left out of the time."] * 2)
        began = time.perf_counter()
        titles = write(texts)
        rate = len(texts) / (time.perf_counter() - began)
        score = statistics.mean(rouge_l(t, p.titles) for t, p in zip(titles, pairs, strict=True))
        print(f"| {name} | {rate:.1f} | {100 * score:.1f} |", flush=True)
    print(f"| crosshead's encoder alone | {encoder_rate(texts):.1f} | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer", type=Path, help="where to keep the converted peer")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        # First, since a child's peak memory counts what this process held when it forked.
        time_files(arguments.data, Path(name))
        race(arguments.data, arguments.peer or Path(name) / "peer")


if __name__ == "__main__":
    main()
