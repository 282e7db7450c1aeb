"""Reading a system's outputs, and the references that they are scored against."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from pathlib import Path

from crosshead import formats
from crosshead.corpus.examples import Pair, read_pairs
from crosshead.errors import InputError
from crosshead.formats.records import checked_text, find_name, is_record_file, read_records
from crosshead.formats.streams import plain_name, read_lines

STANDARD_INPUT = Path("-")


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def _check_count(path: Path, ours: Sized, what: str, other: Path, theirs: Sized) -> None:
    if len(ours) != len(theirs):
        raise InputError(
            name_of(path),
            f"has {len(ours)} {what}, but {other} has {len(theirs)} items; "
            "give one for each item, in order, with an empty line where there is none",
        )


def read_outputs(path: Path, pairs: Sequence[Pair], references: Path) -> list[str]:
    """One output a line, or the `title` of each record that `crosshead title` wrote."""
    if path != STANDARD_INPUT and is_record_file(path):
        outputs = _written_titles(path)
    else:
        outputs = list(read_lines(None if path == STANDARD_INPUT else path))
    _check_count(path, outputs, "outputs", references, pairs)
    return outputs


def _written_titles(path: Path) -> list[str]:
    titles = []
    for record in read_records(path, ["title"]):
        # Beside a reference that is called "title", the output is called "generated_title".
        names = find_name(record.fields, "generated_title") or find_name(record.fields, "title")
        if not names:
            cause = 'has no "title"; give records that have one, or one output a line in a .txt'
            raise InputError(path, cause, record.line)
        titles.append(checked_text(record.fields[names[0]], names[0], path, record.line))
    return titles


def _holds_lines(path: Path) -> bool:
    format = formats.SUFFIXES.get(Path(plain_name(path)).suffix, "text")
    return format == "text" and not path.is_dir() and not is_record_file(path)


def _read_one(path: Path) -> list[Pair]:
    if not _holds_lines(path):
        return list(read_pairs(path, split="test"))
    return [
        Pair(f"line {number}", "", (line,) if line.strip() else ())
        for number, line in enumerate(read_lines(path), 1)
    ]


def read_references(paths: Sequence[Path], sources: Path | None = None) -> list[Pair]:
    """Each path gives more references for the same items; `sources` gives their texts."""
    pairs = _read_one(paths[0])
    for path in paths[1:]:
        more = _read_one(path)
        _check_count(path, more, "references", paths[0], pairs)
        pairs = [
            Pair(pair.id, pair.text or other.text, pair.titles + other.titles)
            for pair, other in zip(pairs, more, strict=True)
        ]
    if sources is not None:
        texts = list(read_lines(sources))
        _check_count(sources, texts, "sources", paths[0], pairs)
        pairs = [replace(pair, text=text) for pair, text in zip(pairs, texts, strict=True)]
    if not pairs:
        raise InputError(paths[0], "has no references; name a file that has titles or headings")
    check_titled(pairs, paths[0])
    return pairs


def check_titled(pairs: Sequence[Pair], path: Path) -> None:
    for number, pair in enumerate(pairs, 1):
        if not pair.titles:
            cause = (
                f'item {number} ({pair.id}) has no reference; give it one, as "titles" in a record'
            )
            raise InputError(name_of(path), cause)


def check_sources(pairs: Sequence[Pair], path: Path, option: str) -> None:
    if not any(pair.text for pair in pairs):
        cause = f"has no source texts, which {option} needs; give them one a line with --source"
        raise InputError(path, cause)
