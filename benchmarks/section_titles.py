"""The section-titles paper's experiments, with the four -small presets.

    python benchmarks/section_titles.py --data DIR --work runs/section-titles

On each corpus every model sees the same examples in the same order, for the same time.
The command goes on where it was stopped. --work gets the models, each test's results as JSON and
as a page, Figures 1 and 2, and the tables that are printed.
"""

import argparse
import contextlib
import json
import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crosshead.evaluation.evaluating import Plan, evaluate
from crosshead.evaluation.plots import plots
from crosshead.evaluation.report import write_report
from crosshead.evaluation.statistics import paired_test
from crosshead.files import write_atomically
from crosshead.training.run import train

log = logging.getLogger("crosshead")

MODELS = {"RNN": "rnn", "RNN+SC": "rnn-sc", "RNN+ATTN": "rnn-attn", "TRANS": "trans"}
FOLDERS = {"wiki": "wiki", "gigaword": "research-only/gigaword"}
MINUTES = {"wiki": 20, "gigaword": 10}
# Each test's corpus, file, kind and protocol.
TESTS = {
    "wiki": ("wiki", "test-pairs.jsonl.xz", "titles", "default"),
    "clustering": ("wiki", "test.jsonl.xz", "clustering", "default"),
    "gigaword": ("gigaword", "test.jsonl.xz", "titles", "gigaword"),
}
FIGURES = {"wiki": "figure-1.svg", "gigaword": "figure-2.svg"}

# The paper's figures, in the order of its rows and of the columns below.
PUBLISHED = {
    2: {
        "TRANS": (52.0, 51.9, 39.3),
        "RNN": (50.2, 50.1, 33.8),
        "RNN+SC": (52.6, 52.4, 36.5),
        "RNN+ATTN": (54.4, 54.3, 40.5),
    },
    3: {
        "TRANS": (52.5, 53.8, 36.3, 20.8),
        "RNN": (54.0, 39.6, 35.1, 25.3),
        "RNN+SC": (55.8, 44.2, 37.7, 24.0),
        "RNN+ATTN": (54.4, 55.7, 47.8, 32.9),
    },
    4: {"TRANS": (0.215,), "RNN": (0.115,), "RNN+SC": (0.136,), "RNN+ATTN": (0.205,)},
    5: {
        "TRANS": (37.1, 34.6, 0.647),
        "RNN": (35.6, 32.6, 0.619),
        "RNN+SC": (35.1, 32.8, 0.630),
        "RNN+ATTN": (36.3, 33.8, 0.667),
    },
    6: {
        "Doc2Vec": (0.334, 0.443, 0.381, 0.065),
        "TF-IDF": (0.428, 0.361, 0.392, 0.044),
        "TRANS": (0.633, 0.529, 0.576, 0.065),
        "RNN": (0.668, 0.558, 0.608, 0.079),
        "RNN+SC": (0.670, 0.561, 0.611, 0.088),
        "RNN+ATTN": (0.626, 0.521, 0.569, 0.067),
    },
}


def read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def train_models(corpus: str, minutes: float, options: argparse.Namespace) -> None:
    for name, preset in MODELS.items():
        folder = options.work / corpus / name
        if (folder / "config.json").exists():
            continue
        log.info(f"{corpus}: training {name}")
        began = time.process_time()
        train(
            f"{preset}-small",
            [options.data / FOLDERS[corpus]],
            folder,
            resume=True,
            overrides={"minutes": minutes},
            threads=options.threads,
        )
        log.info(f"{corpus}: {name} took {(time.process_time() - began) / 60:.1f} CPU minutes")


def run_test(test: str, options: argparse.Namespace) -> None:
    corpus, file, kind, protocol = TESTS[test]
    log.info(f"testing: {test}")
    least = options.least_cluster_size
    plan = Plan(only=[kind], protocol=protocol, threads=options.threads, least_cluster_size=least)
    with contextlib.chdir(options.work / corpus):  # a model goes by its folder's name
        results = evaluate([options.data / FOLDERS[corpus] / file], list(map(Path, MODELS)), plan)
    found = results.to_dict()
    if results.titles:
        scores = {system.name: system.items["rougeL"] for system in results.titles.systems}
        ranked = sorted(scores, key=lambda name: -scores[name].mean())
        found["gaps"] = [
            [ahead, behind, gap.difference, *gap.interval, gap.p]
            for place, ahead in enumerate(ranked, 1)
            for behind in ranked[place:]
            for gap in [paired_test(scores[ahead], scores[behind])]
        ]
    for plot in plots(results):
        if "extractive" in plot.caption:
            write_atomically(options.work / FIGURES[test], plot.svg)
    write_report(results, options.work / f"{test}.html")
    write_atomically(options.work / f"{test}.json", json.dumps(found).encode())


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
    return "\n".join([f"### {title}\n", *lines]) + "\n"


def beside(number: int, title: str, header: Sequence[str], ours: dict[str, list[str]]) -> str:
    """Each of our columns, followed by the paper's."""
    published, digits = PUBLISHED[number], lambda value: 3 if value < 1 else 1
    rows = []
    for name in dict.fromkeys([*published, *ours]):
        theirs = [f"{value:.{digits(value)}f}" for value in published.get(name, ())]
        pairs = zip(ours[name], theirs or ["–"] * len(header), strict=True)
        rows.append([name, *(cell for pair in pairs for cell in pair)])
    columns = [cell for column in header for cell in (column, "paper")]
    return table(f"Table {number}: {title}", ["", *columns], rows)


def within(system: dict[str, Any], *measures: str) -> list[str]:
    return ["{:.1f} [{:.1f}, {:.1f}]".format(system[m], *system["intervals"][m]) for m in measures]


def correlation(system: dict[str, Any]) -> str:
    found = system["analysis"]["partial_correlation"]
    return f"{found['r']:.3f} (p {probability(found['p'])})" if found else "undefined"


def probability(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def title_tables(test: str, found: dict[str, Any]) -> Iterator[str]:
    systems = {system["system"]: system for system in (found, *found["against"])}
    title = f"{found['count']:,} titles, with 95% intervals"
    if test == "gigaword":
        cells = {n: [*within(s, "rouge1", "rougeL"), correlation(s)] for n, s in systems.items()}
        yield beside(5, f"Gigaword, {title}", ["ROUGE-1", "ROUGE-L", "Partial r"], cells)
    else:
        cells = {n: within(s, "rouge1", "rougeL", "exact") for n, s in systems.items()}
        yield beside(2, f"Wikipedia, {title}", ["ROUGE-1", "ROUGE-L", "Exact"], cells)
        bands = [f"{band['band']} (n = {band['count']})" for band in found["analysis"]["by_length"]]
        cells = {
            name: [
                f"{band['scores']['rougeL']:.1f}" if band["count"] else "–"
                for band in system["analysis"]["by_length"]
            ]
            for name, system in systems.items()
        }
        yield beside(3, "ROUGE-L by the title's length in pieces", bands, cells)
        cells = {name: [correlation(system)] for name, system in systems.items()}
        yield beside(4, "ROUGE-L and extractive score, given length", ["Partial r"], cells)
    gaps = [
        [ahead, behind, f"{gap:.1f} [{low:.1f}, {high:.1f}]", f"p {probability(p)}"]
        for ahead, behind, gap, low, high, p in found["gaps"]
    ]
    yield table(f"Paired tests: {test}", ["Ahead", "Behind", "ROUGE-L", "Test"], gaps)
    yield f"`{found['signature']}`\n"


def clustering_table(found: dict[str, Any]) -> str:
    cells = {n: [f"{value:.3f}" for value in row.values()] for n, row in found["scores"].items()}
    title = f"clustering {found['texts']:,} sections by their {found['clusters']} titles"
    return beside(6, title, ["Homogeneity", "Completeness", "V-measure", "ARI"], cells)


def budget_table(work: Path, corpora: Sequence[str]) -> str:
    rows = []
    for corpus in corpora:
        for name in MODELS:
            curve = read(work / corpus / name / "learning-curve.json")
            last = curve["valid"][-1]
            minutes = f"{last['seconds'] / 60:.1f}"
            rows.append([corpus, name, f"{last['step']:,}", minutes, f"{curve['best_step']:,}"])
    return table("Budgets", ["Corpus", "Model", "Steps", "Minutes", "Best step"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="holds wiki/ and research-only/")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--corpus", nargs="+", choices=list(FOLDERS), default=list(FOLDERS))
    for corpus, minutes in MINUTES.items():
        parser.add_argument(f"--{corpus}-minutes", type=float, default=minutes)
    parser.add_argument("--least-cluster-size", type=int, default=Plan.least_cluster_size)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    options.data, options.work = options.data.resolve(), options.work.resolve()
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s", datefmt="%X")
    log.setLevel(logging.INFO)

    printed = []
    for corpus in options.corpus:
        train_models(corpus, getattr(options, f"{corpus}_minutes"), options)
        for test in (test for test, (source, *_) in TESTS.items() if source == corpus):
            if not (path := options.work / f"{test}.json").exists():
                run_test(test, options)
            if test == "clustering":
                printed.append(clustering_table(read(path)["clustering"]))
            else:
                printed += title_tables(test, read(path))
    text = "\n".join([*printed, budget_table(options.work, options.corpus)])
    write_atomically(options.work / "tables.md", text.encode())
    print(text)


if __name__ == "__main__":
    main()
