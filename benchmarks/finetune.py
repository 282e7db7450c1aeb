"""What five minutes of finetuning gain on one source, learning from half of its documents.

python benchmarks/finetune.py --data DIR [--source NAME]
"""

import argparse
import json
import lzma
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import crosshead
from crosshead.corpus.examples import read_pairs
from crosshead.evaluation.rouge import rouge_l
from crosshead.training.run import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--source", help="how its ids begin; by default, the largest")
    arguments = parser.parse_args()
    with lzma.open(arguments.data / f"docs/{arguments.split}.jsonl.xz", "rt") as file:
        lines = [(json.loads(line)["id"].split("/")[0], line) for line in file]
    source = arguments.source or Counter(name for name, _ in lines).most_common(1)[0][0]
    own = [line for name, line in lines if name == source]
    with tempfile.TemporaryDirectory() as name:
        taught, held, tuned = (Path(name) / part for part in ("a.jsonl", "b.jsonl", "model"))
        taught.write_text("".join(own[::2]), "utf-8")
        held.write_text("".join(own[1::2]), "utf-8")
        train("finetune", [taught], tuned)
        pairs = list(read_pairs(held))
        print(f"{source}: {len(list(read_pairs(taught)))} sections taught, {len(pairs)} held aside")
        for label, folder in (("before", None), ("after", tuned)):
            titles = crosshead.load(folder).title([pair.text for pair in pairs])
            scores = (rouge_l(title, p.titles) for title, p in zip(titles, pairs, strict=True))
            print(f"ROUGE-L {label}: {100 * statistics.mean(scores):.1f}")


if __name__ == "__main__":
    main()
