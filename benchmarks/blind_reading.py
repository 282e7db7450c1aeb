"""How many headings an editor would keep: crosshead's, flan-t5-base's and the authors' own.

    python benchmarks/blind_reading.py sheet --data DIR --work DIR
    python benchmarks/blind_reading.py count --work DIR

`sheet` writes sheet.jsonl, with each text's three headings in a random order, and key.json. A
reader who has not seen the key writes verdicts.jsonl: for each text, in order, a list of three
times true or false.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from speed import PEER, load_peer

import crosshead
from crosshead.corpus.examples import read_pairs

SAMPLES = {"wiki/test-pairs": 35, "docs/test-pairs": 50, "meetings/test": 15}
SYSTEMS = ("crosshead", PEER, "the authors")
SHOWN = 2500  # characters of each text


def sheet(options: argparse.Namespace) -> None:
    chance = random.Random(0)
    drawn = [
        (name, pair)
        for name, count in SAMPLES.items()
        for pair in chance.sample(list(read_pairs(options.data / f"{name}.jsonl.xz")), count)
    ]
    chance.shuffle(drawn)
    texts = [pair.text for _, pair in drawn]
    options.work.mkdir(parents=True, exist_ok=True)
    peer = load_peer(options.peer or options.work / "peer")
    written = (crosshead.load().title(texts), peer(texts), [pair.titles[0] for _, pair in drawn])
    key = []
    with (options.work / "sheet.jsonl").open("w", encoding="utf-8") as file:
        for row, (name, pair) in enumerate(drawn):
            order = chance.sample(range(len(SYSTEMS)), len(SYSTEMS))
            key.append([name, [SYSTEMS[system] for system in order]])
            headings = [written[system][row] for system in order]
            print(json.dumps({"text": pair.text[:SHOWN], "headings": headings}), file=file)
    (options.work / "key.json").write_text(json.dumps(key))


def count(options: argparse.Namespace) -> None:
    key = json.loads((options.work / "key.json").read_text())
    verdicts = map(json.loads, (options.work / "verdicts.jsonl").read_text().splitlines())
    kept: Counter[tuple[str, str]] = Counter()
    for (name, systems), marks in zip(key, verdicts, strict=True):
        kept.update((system, name) for system, mark in zip(systems, marks, strict=True) if mark)
    columns = [f"`{name}`, of {size}" for name, size in SAMPLES.items()]
    print(f"| Kept | {' | '.join(columns)} | All |\n{'|---' * (len(SAMPLES) + 2)}|")
    for system in SYSTEMS:
        counts = [kept[system, name] for name in SAMPLES]
        print(f"| {system} | {' | '.join(map(str, counts))} | {sum(counts)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("step", choices=("sheet", "count"))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--peer", type=Path, help="where to keep the converted peer")
    arguments = parser.parse_args()
    if arguments.step == "sheet" and arguments.data is None:
        parser.error("sheet needs --data")
    {"sheet": sheet, "count": count}[arguments.step](arguments)
