"""The sections that answer a query, or that are like a given one."""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from crosshead.collection.bm25 import Bm25
from crosshead.collection.cache import Cache
from crosshead.collection.index import Entry, Indexer, windows
from crosshead.collection.passages import Passage, find_files, read_file, shorten
from crosshead.errors import CrossheadError, InputError
from crosshead.evaluation.rouge import words
from crosshead.progress import Progress
from crosshead.runtime.writer import Space

if TYPE_CHECKING:
    from crosshead.model import Model

WORDS_SHARE = 0.4  # of a score that is BM25's, the rest being the cosine; chosen on valid
EXCERPT = 160  # characters


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    score: float  # at most 1
    excerpt: str

    def to_dict(self) -> dict[str, Any]:
        return self.passage.origin() | {"score": round(self.score, 4), "excerpt": self.excerpt}


@dataclass(frozen=True, slots=True)
class Found:
    hits: tuple[Hit, ...]  # the best first
    failures: tuple[InputError, ...]  # of files that could not be read, and were left out


class Ranker:
    """Scores for every entry. Word statistics are of these entries alone, not of the cache."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.bm25 = Bm25([entry.terms for entry in entries])
        self._windows = np.concatenate([entry.vectors for entry in entries], dtype=np.float32)
        self._starts = np.cumsum([0, *(len(entry.vectors) for entry in entries[:-1])])
        wholes = np.add.reduceat(self._windows, self._starts)
        self.wholes = wholes / np.linalg.norm(wholes, axis=1, keepdims=True)

    def by_meaning(self, vector: np.ndarray) -> np.ndarray:
        """Half the cosine with the whole section, and half that with its best window."""
        best = np.maximum.reduceat(self._windows @ vector, self._starts)
        return (best + self.wholes @ vector) / 2

    def by_both(self, query: str, vector: np.ndarray) -> np.ndarray:
        return (1 - WORDS_SHARE) * self.by_meaning(vector) + WORDS_SHARE * self.bm25.scores(query)


@dataclass(frozen=True, slots=True)
class Searcher:
    model: "Model"
    space: Space = "topic"
    top: int = 10
    cache: Path | None = None  # None keeps nothing
    column: str | None = None
    progress: Progress | None = None

    def search(self, query: str, paths: Iterable[Path]) -> Found:
        if not query.strip():
            raise CrossheadError("the query is empty; give some words to look for")
        query = query.encode(errors="replace").decode()
        vector = self.model.embed([query], self.space)[0]
        with contextlib.closing(Cache(self.cache)) as cache:
            indexer = Indexer(self.model, self.space, cache)
            passages, failures = self._gather(indexer, paths)
            entries = indexer.entries(passages, self.progress)
            cache.forget_unused()
        if not entries:
            return Found((), failures)
        ranker = Ranker(entries)
        scores = ranker.by_both(query, vector) if self.space == "topic" else ranker.wholes @ vector
        return Found(self._best(passages, scores, query), failures)

    def search_like(self, example: Path, paths: Iterable[Path]) -> Found:
        """`example` is a file, or FILE:LINE for the section at that line. It is itself left out."""
        with contextlib.closing(Cache(self.cache)) as cache:
            indexer = Indexer(self.model, self.space, cache)
            examples = self._examples(indexer, example)
            vector = Ranker(indexer.entries(examples)).wholes.sum(0)
            passages, failures = self._gather(indexer, paths)
            own, home = {(p.line, p.text) for p in examples}, os.path.realpath(examples[0].source)
            passages = [
                p
                for p in passages
                if (p.line, p.text) not in own or os.path.realpath(p.source) != home
            ]
            entries = indexer.entries(passages, self.progress)
            cache.forget_unused()
        if not entries:
            return Found((), failures)
        scores = Ranker(entries).wholes @ (vector / np.linalg.norm(vector))
        return Found(self._best(passages, scores, ""), failures)

    def _read(self, indexer: Indexer, path: Path | None) -> list[Passage]:
        passages: list[Passage] = []
        for item in read_file(path, self.column):
            passages += [item] if isinstance(item, Passage) else indexer.sections(item)
        # A heading with no text of its own is found through the sections beneath it.
        parents = {name for passage in passages for name in passage.parents}
        return [p for p in passages if p.text.strip() or (p.heading and p.heading not in parents)]

    def _gather(
        self, indexer: Indexer, paths: Iterable[Path]
    ) -> tuple[list[Passage], tuple[InputError, ...]]:
        files: dict[str, Path | None] = {}
        for path in find_files(paths):
            files.setdefault(os.path.realpath(path) if path else "-", path)
        passages: list[Passage] = []
        failures = []
        for done, path in enumerate(files.values(), 1):
            try:
                passages += self._read(indexer, path)
            except InputError as error:
                failures.append(error)
            if self.progress:
                self.progress(done, len(files))
        return passages, tuple(failures)

    def _examples(self, indexer: Indexer, example: Path) -> list[Passage]:
        place = None if example.exists() else re.fullmatch(r"(.+):(\d{1,12})", str(example))
        path = Path(place[1]) if place else example
        passages = self._read(indexer, None if str(path) == "-" else path)
        if not passages:
            raise InputError(path, "has no text to compare with; give --like another file")
        if place is None:
            return passages
        line = max((p.line for p in passages if p.line <= int(place[2])), default=passages[0].line)
        return [passage for passage in passages if passage.line == line]

    def _best(self, passages: list[Passage], scores: np.ndarray, query: str) -> tuple[Hit, ...]:
        rows = np.argsort(-scores.round(5), kind="stable")[: self.top]
        return tuple(
            Hit(passages[row], float(scores[row]), _excerpt(passages[row].text, query))
            for row in rows
        )


def _excerpt(text: str, query: str) -> str:
    """The first stretch of the text that has the most of the query, long words counting more."""
    wanted = set(words(query))
    pieces = windows(text, EXCERPT)
    matched = [sum(len(word) ** 2 for word in wanted.intersection(words(p))) for p in pieces]
    best = matched.index(max(matched))
    return "…" * bool(best) + shorten(" ".join(pieces[best : best + 2]), EXCERPT)
