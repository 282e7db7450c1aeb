"""Whether a section's level and its parent's heading help to name it.

    python benchmarks/hierarchy.py --data DIR --work DIR [--steps N]

The bundled model is trained further twice, on the same sections in the same order: as they are,
and with a first line that gives each one's place. Each is then tested as it was trained.
"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

import crosshead
from crosshead.corpus.examples import Article, Part, read_examples
from crosshead.evaluation.rouge import rouge_l
from crosshead.evaluation.statistics import paired_test
from crosshead.training.run import train

SETS = {"wiki": "train-0", "docs": "train"}
ARMS = ("without", "with")
TESTED = 1500  # sections of each set


def sections(article: Article, arm: str) -> Iterator[Part]:
    """Those with a heading. The parent is the last higher heading that the data has."""
    above: list[Part] = []
    for part in (part for part in article.parts if part.heading):
        above = [other for other in above if other.level < part.level]
        place = "Section" if part.level <= 2 else "Subsection"
        place += f" of {above[-1].heading}" if above else ""
        yield replace(part, text=f"{place}.\n\n{part.text}") if arm == "with" else part
        above.append(part)


def teach(data: Path, work: Path, arm: str, steps: int) -> crosshead.Model:
    paths = [work / arm / name / "train.jsonl" for name in SETS]
    for path, (name, split) in zip(paths, SETS.items(), strict=True):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            articles = read_examples(data / f"{name}/{split}.jsonl.xz")
            records = ({"id": a.id, "sections": [*map(asdict, sections(a, arm))]} for a in articles)
            path.write_text("".join(json.dumps(r) + "\n" for r in records if r["sections"]))
    settings = {"steps": steps, "batch_size": 32, "learning_rate": 5e-4, "heads": "titles"}
    settings |= {"validations": 1, "valid_size": 10, "vocabulary": 0, "role_weight": 0.0}
    bundled = crosshead.load()
    model = work / arm / f"{bundled.fingerprint}-{steps}"
    train("bundled", paths, model, start=bundled.folder, resume=True, overrides=settings)
    return crosshead.load(model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=200)
    arguments = parser.parse_args()
    models = {arm: teach(arguments.data, arguments.work, arm, arguments.steps) for arm in ARMS}
    print(f"| Data | Sections | Without | With | Gain (95%) |\n{'|---' * 5}|")
    for name in SETS:
        articles = list(read_examples(arguments.data / f"{name}/test.jsonl.xz"))
        scores = {}
        for arm, model in models.items():
            parts = [part for article in articles for part in sections(article, arm)]
            parts = random.Random(0).sample(parts, min(TESTED, len(parts)))
            titles = zip(model.title([part.text for part in parts]), parts, strict=True)
            scores[arm] = np.array([100 * rouge_l(title, [p.heading]) for title, p in titles])
        lower = np.array([part.level > 2 for part in parts])
        for label, rows in (("", lower | ~lower), (", subsections alone", lower)):
            without, with_ = (scores[arm][rows] for arm in ARMS)
            gain = paired_test(with_, without)
            print(
                f"| `{name}/test`{label} | {len(without):,} | {without.mean():.1f} "
                f"| {with_.mean():.1f} | {gain.difference:+.1f} "
                f"({gain.interval[0]:+.1f} to {gain.interval[1]:+.1f}) |"
            )


if __name__ == "__main__":
    main()
