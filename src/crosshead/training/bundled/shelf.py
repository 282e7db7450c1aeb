"""The training documents on disk, to be drawn in any order."""

import json
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crosshead.corpus.examples import Article, Pair, Part, read_examples
from crosshead.errors import CrossheadError, InputError
from crosshead.files import replacing
from crosshead.training.bundled.verdicts import Verdict, read_verdicts, take_verdicts
from crosshead.training.settings import Job
from crosshead.training.store import shuffled_rows

_HELD_SHARE, _HELD_MOST = 0.2, 2000  # of the headings, where no --valid is given
_MOST_REPEATS = 6  # how much oftener than its size a small source may be drawn


@dataclass(frozen=True)
class Source:
    """The files of one folder. A pair is an article of one part."""

    name: str
    articles: np.ndarray  # [articles, 2]: where each starts on the shelf, and its number of parts
    titled: np.ndarray  # [parts with a title, 2]: its article's start, and its place there
    long_titles: bool  # pairs, with titles as long as headlines


def titles_of(article: Article) -> list[str]:
    """Each part's heading; a lead goes by the article's title."""
    titles = [part.heading for part in article.parts]
    if titles and not titles[0]:
        titles[0] = article.title
    return titles


class Shelf:
    def __init__(self, job: Job) -> None:
        self._path = job.work / "articles.jsonl"
        index = job.work / "index.npz"
        if not index.exists():
            _stock(job, self._path, index)
        with np.load(index) as arrays:
            sources: dict[str, list[Source]] = {"train": [], "valid": []}
            for number, (split, name, long_titles) in enumerate(json.loads(str(arrays["sources"]))):
                rows = arrays[f"articles{number}"], arrays[f"titled{number}"]
                sources[split].append(Source(name, *rows, long_titles))
            # [verdicts, 3]: its article's start, its part's place there, and its own start
            self.judged: np.ndarray = arrays.get("judged", np.zeros((0, 3), np.int64))
        self.train, self.valid = sources["train"], sources["valid"]

    def article(self, start: int) -> Article:
        title, parts = self._line(start)
        return Article("", title, tuple(Part(*part) for part in parts))

    def verdict(self, start: int) -> Verdict:
        return Verdict(**self._line(start))

    def _line(self, start: int) -> Any:
        with self._path.open("rb") as file:
            file.seek(start)
            return json.loads(file.readline())


def shares(sizes: list[int]) -> np.ndarray:
    """By the root of each source's size, so that the largest does not set the manner alone."""
    natural = np.array(sizes) / sum(sizes)
    weights = np.minimum(natural**0.5 / (natural**0.5).sum(), _MOST_REPEATS * natural)
    return weights / weights.sum()


def draw(tables: list[np.ndarray], seed: int, batch: int, size: int) -> list[np.ndarray]:
    """The rows of a batch of about `size`, each table going through shuffled epochs of its own."""
    rows: list[np.ndarray] = []
    for table, share in zip(tables, shares([len(t) for t in tables]), strict=True):
        first, last = int(batch * size * share + 0.5), int((batch + 1) * size * share + 0.5)
        rows.extend(table[shuffled_rows(len(table), seed, first, last - first)])
    return rows or [tables[0][batch % len(tables[0])]]


def _articles(paths: list[Path], skip: tuple[str, ...]) -> Iterator[tuple[Article, bool]]:
    for path in paths:
        for example in read_examples(path):
            if example.id.startswith(skip):
                continue
            if isinstance(example, Pair):
                part = Part(example.titles[0] if example.titles else "", 2, example.text)
                yield Article(example.id, "", (part,)), True
            else:
                parts = tuple(part for part in example.parts if part.text.strip())
                yield Article(example.id, example.title, parts), False


def _stock(job: Job, path: Path, index: Path) -> None:
    found: list[tuple[str, Source]] = []
    verdicts = read_verdicts(Path(job.settings.verdicts)) if job.settings.verdicts else {}
    judged = array("q")
    with path.open("wb") as file:
        for split, paths in (("train", job.train), ("valid", job.valid)):
            groups: dict[str, list[Path]] = {}
            for one in paths:
                name = (one if one.is_dir() else one.parent).resolve().name
                groups.setdefault(name, []).append(one)
            for name, group in groups.items():
                articles, titled, pair_words = array("q"), array("q"), 0
                for article, is_pair in _articles(group, job.settings.skip_ids):
                    start, titles = file.tell(), titles_of(article)
                    parts = [(part.heading, part.level, part.text) for part in article.parts]
                    file.write(json.dumps([article.title, parts]).encode() + b"\n")
                    articles.extend((start, len(parts)))
                    titled.extend(n for i, title in enumerate(titles) if title for n in (start, i))
                    pair_words += len(titles[0].split()) if is_pair else 0
                    for place, verdict in take_verdicts(article, verdicts):
                        judged.extend((start, place, file.tell()))
                        file.write(json.dumps(asdict(verdict)).encode() + b"\n")
                whole, parts_titled = (
                    np.array(a, np.int64).reshape(-1, 2) for a in (articles, titled)
                )
                if titled:
                    found.append(
                        (split, Source(name, whole, parts_titled, pair_words >= 3 * len(titled)))
                    )
    if not job.valid:
        found = [pair for _, source in found for pair in _hold_aside(source, job.settings.seed)]
    for split, paths in (("train", job.train), ("valid", job.valid or job.train)):
        if not any(split == name for name, _ in found):
            raise CrossheadError(
                f"{paths[0]}: has too little to learn from; give documents with headings, or "
                "records with a text and a title, and some hundreds of them if you can"
            )
    arrays = {"sources": np.array(json.dumps([(n, s.name, s.long_titles) for n, s in found]))}
    arrays["judged"] = _taught(np.array(judged, np.int64).reshape(-1, 3), found, job)
    for number, (_, source) in enumerate(found):
        arrays |= {f"articles{number}": source.articles, f"titled{number}": source.titled}
    with replacing(index) as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]


def _taught(judged: np.ndarray, found: list[tuple[str, Source]], job: Job) -> np.ndarray:
    """The verdicts on texts that are not for validation."""
    if not job.settings.verdicts:
        return judged
    articles = np.concatenate([one.articles[:, 0] for split, one in found if split == "train"])
    held = {tuple(row) for split, one in found if split == "valid" for row in one.titled}
    free = np.array([(start, place) not in held for start, place, _ in judged], bool)
    judged = judged[free & np.isin(judged[:, 0], articles)]
    if not len(judged):
        raise InputError(job.settings.verdicts, "has no verdict on any of the training texts")
    return judged


def _hold_aside(source: Source, seed: int) -> list[tuple[str, Source]]:
    """Whole documents; or some of the sections, where there are too few documents."""
    starts = np.unique(source.titled[:, 0])
    whole = len(starts) >= 1 / _HELD_SHARE
    owners = source.titled[:, 0] if whole else np.arange(len(source.titled))
    random = np.random.default_rng([seed, zlib.crc32(source.name.encode(errors="replace"))])
    order = random.permutation(np.unique(owners))
    share = min(_HELD_SHARE, _HELD_MOST / len(owners))
    held = np.isin(owners, order[: int(len(order) * share)])
    if not held.any():
        return [("train", source)]
    held_articles = np.isin(source.articles[:, 0], source.titled[held, 0])
    name, long_titles = source.name, source.long_titles
    kept_articles = source.articles[~held_articles] if whole else source.articles
    return [
        ("train", Source(name, kept_articles, source.titled[~held], long_titles)),
        ("valid", Source(name, source.articles[held_articles], source.titled[held], long_titles)),
    ]
