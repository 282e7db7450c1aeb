"""Results as tables, which the terminal and the report page both show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crosshead.evaluation.analysis import PLOTTED_LENGTH, Analysis, Band
from crosshead.evaluation.results import Boundaries, Clustering, Results
from crosshead.evaluation.titles import TitleScores

LABELS = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "exact": "Exact",
    "meaning": "Meaning",
}


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    rows: Sequence[Sequence[str]]  # the header first
    signatures: Sequence[str]

    def to_text(self) -> str:
        first, *widths = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = (
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in self.rows
        )
        return "\n".join([self.title, *lines, *self.signatures]) + "\n"


def tables(results: Results) -> Iterator[Table]:
    if results.titles:
        yield from _title_tables(results.titles, results.by_file)
        if analyses := analyses_of(results.titles):
            yield from _analysis_tables(analyses)
    if results.clustering:
        yield _clustering_table(results.clustering)
    if results.boundaries:
        yield _boundary_table(results.boundaries)


def to_text(results: Results) -> str:
    return "\n".join(table.to_text() for table in tables(results))


def analyses_of(titles: TitleScores) -> dict[str, Analysis]:
    return {system.name: system.analysis for system in titles.systems if system.analysis}


def _within(value: float, interval: tuple[float, float], sign: str = "") -> str:
    return f"{value:{sign}.2f} [{interval[0]:.1f}, {interval[1]:.1f}]"


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def _title_tables(titles: TitleScores, by_file: dict[str, slice]) -> Iterator[Table]:
    first = titles.systems[0]
    header = [LABELS[key] for key in first.items]
    meaning = [titles.meaning_signature] if titles.meaning_signature else []
    signatures = [titles.signature, *meaning]
    rows = [
        [s.name, *map(_within, s.means.values(), s.intervals.values()), str(s.empty)]
        for s in titles.systems
    ]
    title = f"Titles, with 95% intervals (n = {len(titles.pairs):,})"
    yield Table(title, [["", *header, "Empty"], *rows], signatures)

    if titles.leads:
        rows = []
        for name, gaps in titles.leads.items():
            rows.append([name, *(_within(g.difference, g.interval, "+") for g in gaps.values())])
            rows.append(["p", *(_p(gap.p) for gap in gaps.values())])
        title = f"Paired test: how far {first.name} is ahead of"
        yield Table(title, [["", *header], *rows], signatures)
    if first.meaning_parts:
        parts = {s.name: s.meaning_parts for s in titles.systems if s.meaning_parts}
        rows = [[name, *(f"{v:.2f}" for v in row.values())] for name, row in parts.items()]
        header_row = ["", *map(str.capitalize, first.meaning_parts)]
        yield Table("The parts of the meaning score", [header_row, *rows], meaning)
    for system in titles.systems if by_file else ():
        rows = [
            [name, *(f"{mean:.2f}" for mean in system.means_of(part).values())]
            for name, part in by_file.items()
        ]
        yield Table(f"Titles of {system.name}, by file", [["", *header], *rows], signatures)


def _band_rows(unit: str, systems: dict[str, list[Band]]) -> list[list[str]]:
    bands = next(iter(systems.values()))
    return [
        [unit, *(band.band for band in bands)],
        ["Items", *(f"{band.count:,}" for band in bands)],
        *(
            [name, *(f"{band.scores['rougeL']:.2f}" if band.count else "-" for band in row)]
            for name, row in systems.items()
        ),
    ]


def _analysis_tables(analyses: dict[str, Analysis]) -> Iterator[Table]:
    first = next(iter(analyses.values()))
    signatures = [first.signature]
    by_length = {name: analysis.by_length for name, analysis in analyses.items()}
    yield Table("ROUGE-L by the reference's length", _band_rows("Pieces", by_length), signatures)

    by_tenth = {name: analysis.by_extractive_score for name, analysis in analyses.items()}
    title = f"ROUGE-L by extractive score, for references of {PLOTTED_LENGTH} pieces"
    yield Table(title, _band_rows("Score", by_tenth), signatures)

    rows = [["", "Partial r", "p", "Mean extractive score"]]
    for name, analysis in analyses.items():
        found = analysis.partial_correlation
        cells = [f"{found.r:.3f}", _p(found.p)] if found else ["undefined", "-"]
        rows.append([name, *cells, f"{analysis.extractive_score:.3f}"])
    yield Table("ROUGE-L and the extractive score, controlled for length", rows, signatures)


def _clustering_table(test: Clustering) -> Table:
    rows = [[name, *(f"{value:.3f}" for value in row)] for name, row in test.scores.items()]
    return Table(
        f"Clustering {test.texts:,} sections by their {test.clusters:,} titles",
        [["", "Homogeneity", "Completeness", "V-measure", "ARI"], *rows],
        [test.signature],
    )


def _boundary_table(test: Boundaries) -> Table:
    rows = [
        [name, *map(_within, row, test.intervals[name].values())]
        for name, row in test.scores.items()
    ]
    return Table(
        f"Boundaries, with 95% intervals (n = {test.documents:,}); lower is better but for F1",
        [["", "Pk", "WindowDiff", "F1"], *rows],
        [test.signature],
    )
