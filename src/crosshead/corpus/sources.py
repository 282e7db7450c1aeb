"""What a path holds, and the examples in it."""

import contextlib
import logging
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crosshead import formats
from crosshead.cores import usable_cores
from crosshead.corpus import folder
from crosshead.corpus.dumps import is_dump, read_dump
from crosshead.corpus.parallel import Parallel, find_parallel, parallel_in, read_parallel
from crosshead.corpus.shapes import Example, article_of, from_records
from crosshead.errors import InputError
from crosshead.formats.records import is_record_file, read_records
from crosshead.formats.streams import plain_name

_ABOUT_DATA = re.compile("readme|licen[cs]e", re.IGNORECASE)
_SPLIT_WORD = re.compile(r"(?<![a-z])(train|valid|val|dev|test)(?:ing|ation)?(?![a-z])")

log = logging.getLogger("crosshead")


@dataclass(frozen=True, slots=True)
class Reading:
    column: str | None = None  # of the text in records
    target: str | None = None  # of the title
    titles: tuple[Path, ...] = ()  # parallel files, where the names do not tell
    cores: int | None = None  # None: all


@dataclass
class Tally:
    """What reading reports on the side."""

    dropped: Counter[str] = field(default_factory=Counter)  # by cause
    advance: Callable[[int], None] = lambda size: None  # told the bytes read of this source


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    kind: str  # "records", "parallel", "dump", "document" or "folder"
    parallel: Parallel | None = None

    @property
    def is_test_set(self) -> bool:
        return self.parallel is not None and self.parallel.is_test_set

    @property
    def named_split(self) -> str | None:
        """The split that its name claims. DUC has its own, being scored by its own protocol."""
        if self.is_test_set:
            year = re.fullmatch(r"duc[-_ ]?(\d{4})", self.path.resolve().parent.name.lower())
            return f"duc{year[1]}" if year else "test"
        word = _SPLIT_WORD.search(plain_name(self.path))
        if word is None or self.kind not in ("records", "parallel"):
            return None
        return word[1] if word[1] in folder.SPLITS else "valid"

    def read(self, reading: Reading, tally: Tally) -> Iterator[Example]:
        if self.kind == "records":
            records = read_records(self.path, [reading.column or "text"])
            return from_records(records, self.path, reading.column, reading.target)
        if reading.column or reading.target:
            cause = "has no columns; --column and --target are for JSON Lines, JSON, CSV and TSV"
            raise InputError(self.path, cause)
        if self.parallel is not None:
            return read_parallel(self.parallel)
        if self.kind == "dump":
            return read_dump(
                self.path, reading.cores or usable_cores(), tally.dropped, tally.advance
            )
        if self.kind == "folder":
            return _read_folder(self.path, tally)
        return iter([article_of(formats.read_path(self.path), self.path.name)])


@contextlib.contextmanager
def as_files(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """The paths, with standard input (`-`) saved for the while: a source is opened twice."""
    if Path("-") not in paths:
        yield list(paths)
        return
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "standard input")
        with saved.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield [saved if path == Path("-") else path for path in paths]


def find_sources(paths: Sequence[Path], titles: Sequence[Path] = ()) -> list[Source]:
    """A file that is named twice, or that holds another's titles, counts once."""
    if titles:
        return [Source(paths[0], "parallel", Parallel(paths[0], tuple(titles)))]
    found = {source.path.resolve(): source for path in paths for source in _sources_at(path)}
    used = {p.resolve() for s in found.values() if s.parallel for p in s.parallel.titles}
    return [source for path, source in found.items() if path not in used]


def _sources_at(path: Path) -> list[Source]:
    if not path.exists():
        raise InputError(path, "does not exist; check the name")
    if path.is_dir():
        return _sources_in(path)
    if is_record_file(path) or not path.is_file():  # a pipe cannot be looked at twice
        folder.read_manifest(path.parent)  # refuses a newer format
        return [Source(path, "records")]
    if files_of_path := find_parallel(path):
        return [Source(path, "parallel", files_of_path)]
    return [Source(path, "dump" if is_dump(path) else "document")]


def _sources_in(path: Path) -> list[Source]:
    if folder.read_manifest(path) is not None:
        return [Source(folder.split_file(path, split), "records") for split in folder.SPLITS]
    documents = list(formats.find_documents([path]))
    # Data often comes with a README, and parallel files are named .txt.
    suffixes = {file.suffix for file in documents if not _ABOUT_DATA.match(file.name)}
    if suffixes <= {".txt"} and (sets := parallel_in(path)):
        return [Source(files.texts, "parallel", files) for files in sets]
    if not suffixes:
        files = [file for file in sorted(path.glob("[!.]*")) if file.is_file()]
        sources = [source for file in files for source in _sources_at(file)]
        if data := [source for source in sources if source.kind != "document"]:
            return data
    if not documents:
        raise InputError(path, "holds no documents, records or dumps; name another folder")
    return [Source(path, "folder")]


def _read_folder(path: Path, tally: Tally) -> Iterator[Example]:
    for file in formats.find_documents([path]):
        try:
            document = formats.read_path(file)
        except InputError as error:
            log.warning(f"{error} (left out)")
            tally.dropped["files that could not be read"] += 1
            continue
        # The name inside the folder, so that moving the folder does not change the split.
        yield article_of(document, file.relative_to(path).as_posix())
