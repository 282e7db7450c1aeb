"""Parallel text files, as Gigaword and DUC come: each line is titled by that line of others."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crosshead.corpus.shapes import Pair
from crosshead.errors import InputError
from crosshead.formats.streams import PACKERS, plain_name, read_lines

# The word in the name of the texts' file, and what stands in its place for the titles.
_COUNTERPARTS = {
    "article": ["title", "headline"],
    "articles": ["titles", "headlines"],
    "text": ["title"],
    "texts": ["titles"],
    "src": ["tgt", "trg"],
    "source": ["target"],
    "input": [f"task1_ref{number}" for number in range(10)],
}
_WORD = re.compile(rf"(?<![a-z])({'|'.join(_COUNTERPARTS)})(?![a-z])")
_SUFFIXES = (".txt", ".src", ".source", ".article", ".filter", ".tok", "")


@dataclass(frozen=True, slots=True)
class Parallel:
    texts: Path
    titles: tuple[Path, ...]

    @property
    def is_test_set(self) -> bool:
        """Whether these are the `input.txt` and references of a standard test."""
        return plain_name(self.titles[0]).startswith("task1_ref")


def find_parallel(path: Path) -> Parallel | None:
    """The set that has `path` as its texts, if its titles lie beside it."""
    name = path.name[: len(plain_name(path))]
    if Path(name).suffix.lower() not in _SUFFIXES or not path.is_file():
        return None
    for word in _WORD.finditer(name):
        titles = []
        for counterpart in _COUNTERPARTS[word[1]]:
            other = name[: word.start()] + counterpart + name[word.end() :]
            forms = (path.with_name(other + packing) for packing in ("", *PACKERS))
            titles += [form for form in forms if form.is_file()][:1]
        if titles:
            return Parallel(path, tuple(titles))
    return None


def parallel_in(folder: Path) -> list[Parallel]:
    """Every set in a folder, or below it as in Gigaword's `sumdata`."""
    paths = sorted(
        (p for depth in range(3) for p in folder.glob("[!.]*/" * depth + "*")), reverse=True
    )
    once = {(path.parent, plain_name(path)): path for path in paths}  # packed or not
    return [found for path in sorted(once.values()) if (found := find_parallel(path))]


def read_parallel(files: Parallel) -> Iterator[Pair]:
    paths = [files.texts, *files.titles]
    name = f"{files.texts.resolve().parent.name}/{files.texts.name}"
    rows = itertools.zip_longest(*map(read_lines, paths))
    for number, row in enumerate(rows, 1):
        if None in row:
            _check_rest_is_blank(itertools.chain([row], rows), number, paths)
            return
        text, *titles = (line.strip() for line in row)
        yield Pair(f"{name}:{number}", text, tuple(title for title in titles if title))


def _check_rest_is_blank(
    rows: Iterator[tuple[str | None, ...]], number: int, paths: list[Path]
) -> None:
    counts, blank = [number - 1] * len(paths), True
    for row in rows:
        counts = [count + (line is not None) for count, line in zip(counts, row, strict=True)]
        blank &= not any(line and line.strip() for line in row)
    if not blank:
        other = next(index for index, count in enumerate(counts) if count != counts[0])
        cause = f"has {counts[0]} lines, but {paths[other]} has {counts[other]}"
        raise InputError(paths[0], f"{cause}; each text needs its title on the same line")
