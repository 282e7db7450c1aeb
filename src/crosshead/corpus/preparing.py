"""From sources to a prepared folder: filter, split, write and count."""

import contextlib
import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from crosshead.corpus import folder
from crosshead.corpus.shapes import SHORTEST_TITLE, Article, Example, Pair, to_records
from crosshead.corpus.sources import Reading, Source, Tally, find_sources
from crosshead.corpus.statistics import Statistics, TitleCounter
from crosshead.errors import InputError
from crosshead.files import replacing
from crosshead.formats.records import read_records
from crosshead.formats.streams import CutOffError
from crosshead.progress import Progress

Shares = tuple[int, int, int]  # percent for train, valid and test
DEFAULT_SHARES = (80, 10, 10)

_SHORT = f"titles under {SHORTEST_TITLE} characters"

log = logging.getLogger("crosshead")


@dataclass(frozen=True, slots=True)
class Prepared:
    statistics: Statistics
    cut_off: InputError | None  # a source ended early; what was read of it is in the folder


def split_of(key: str, shares: Shares = DEFAULT_SHARES) -> str:
    """The same for a key on any machine, whatever else is in the corpus."""
    digest = hashlib.sha256(key.encode(errors="replace")).digest()
    point = int.from_bytes(digest[:8]) % 100
    return "train" if point < shares[0] else "valid" if point < shares[0] + shares[1] else "test"


def prepare(
    paths: Sequence[Path],
    output: Path,
    reading: Reading,
    shares: Shares | None = None,
    progress: Progress = lambda done, total: None,
) -> Prepared:
    """Write the folder. On any failure but a source that is cut off, it is left as it was."""
    sources = find_sources(paths, reading.titles)
    earlier = folder.earlier_splits(output)
    given = [None] * len(sources) if shares else _given_splits(sources)
    names = dict.fromkeys([*folder.SPLITS, *filter(None, given)])
    dropped: Counter[str] = Counter()
    cut_off: list[CutOffError] = []
    with contextlib.ExitStack() as stack:
        stack.enter_context(_made(output))
        files = {n: stack.enter_context(replacing(folder.split_file(output, n))) for n in names}
        writer = _Writer(files, stack.enter_context(contextlib.closing(TitleCounter())))
        tallies = _tallies(sources, dropped, progress)
        for source, split, tally in zip(sources, given, tallies, strict=True):
            try:
                for example in _usable(source, reading, tally):
                    writer.add(example, split or split_of(_key(example), shares or DEFAULT_SHARES))
            except CutOffError as error:
                cut_off.append(error)
        if not any(writer.sizes.values()):
            raise cut_off[0] if cut_off else _nothing_found(sources[0], reading)
        statistics = writer.titles.statistics(writer.sizes, dropped)
    manifest = {
        "sources": [source.path.name for source in sources],
        "splits": list(names),
        "complete": not cut_off,
        "shares": None if all(given) else shares or DEFAULT_SHARES,
        "statistics": statistics.to_dict(),
    }
    folder.write_manifest(output, manifest)
    for name in earlier - set(names):
        folder.split_file(output, name).unlink(missing_ok=True)
    _report_empty_splits(statistics, shares or DEFAULT_SHARES, all(given))
    return Prepared(statistics, _kept_despite(cut_off, output))


class _Writer:
    def __init__(self, files: dict[str, BinaryIO], titles: TitleCounter) -> None:
        self._files, self.titles = files, titles
        self.sizes = dict.fromkeys(files, 0)

    def add(self, example: Example, split: str) -> None:
        for record in to_records(example):
            line = json.dumps(record, ensure_ascii=False)
            self._files[split].write(line.encode(errors="replace") + b"\n")
            self.titles.add("".join(record["titles"][:1]))
            self.sizes[split] += 1


@contextlib.contextmanager
def _made(output: Path) -> Iterator[None]:
    """Make the folder, and take it away again if nothing comes of it."""
    existed = output.exists()
    output.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if not existed and not any(output.iterdir()):
            output.rmdir()


def _key(example: Example) -> str:
    """Sections of one article stay together, and so do copies of one text."""
    return example.id if isinstance(example, Article) else example.text


def _given_splits(sources: list[Source]) -> list[str | None]:
    """A corpus that comes divided stays so, and no standard test set is ever trained on."""
    splits = [source.named_split for source in sources]
    divided = len(set(splits) - {None}) > 1
    if divided:
        log.info("keeping the split that the files' names give; pass --split to make a new one")
        return splits
    return ["test" if source.is_test_set else None for source in sources]


def _tallies(sources: list[Source], dropped: Counter[str], progress: Progress) -> Iterator[Tally]:
    sizes = [source.path.stat().st_size for source in sources]
    for index in range(len(sources)):

        def advance(size: int, before: int = sum(sizes[:index])) -> None:
            progress((before + size) // 10**6, sum(sizes) // 10**6)

        yield Tally(dropped, advance)


def _usable(source: Source, reading: Reading, tally: Tally) -> Iterator[Example]:
    shortest = 1 if reading.target else SHORTEST_TITLE  # a grade or a rating is one character
    for example in source.read(reading, tally):
        if isinstance(example, Article):
            parts = [part for part in example.parts if part.text.strip()]
            kept = [p for p in parts if not p.heading or len(p.heading.strip()) >= SHORTEST_TITLE]
            tally.dropped[_SHORT] += len(parts) - len(kept)
            if any(part.heading for part in kept):
                yield replace(example, parts=tuple(kept))
            else:
                tally.dropped["documents with no prose under a heading"] += 1
        elif source.is_test_set:  # published scores count every line
            yield example
        elif not example.text.strip() or not example.titles:
            tally.dropped["records without a text or a title"] += 1
        elif titles := tuple(title for title in example.titles if len(title) >= shortest):
            yield Pair(example.id, example.text, titles)
        else:
            tally.dropped[_SHORT] += 1


def _nothing_found(source: Source, reading: Reading) -> InputError:
    cause = "has no text under a heading; give documents that have headings"
    if source.kind == "document":
        cause += ", or name a file of titles for its lines with --titles"
    elif source.kind == "records":
        first = next(read_records(source.path, [reading.column or "text"]), None)
        columns = ", ".join(f'"{name}"' for name in first.fields) if first else "none"
        cause = f"has no text with a title; name the column to learn with --target ({columns})"
    return InputError(source.path, cause)


def _report_empty_splits(statistics: Statistics, shares: Shares, given: bool) -> None:
    why = (
        "no source belongs to it"
        if given
        else "there are too few documents; add more, or choose other shares with --split"
    )
    for split, share in zip(folder.SPLITS, shares, strict=True):
        if share and not statistics.sizes[split]:
            log.warning(f"the {split} split is empty: {why}")


def _kept_despite(errors: list[CutOffError], output: Path) -> InputError | None:
    for error in errors[:-1]:
        log.warning(str(error))
    if not errors:
        return None
    last = errors[-1]
    return CutOffError(last.source, f"{last.cause} (what was read is kept in {output})", last.line)
