"""Which files a run learns from, and whether they are still the same."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from crosshead.errors import InputError
from crosshead.runtime.folder import checksum

Paths = tuple[Path, ...]


def find_sources(train: Sequence[Path], valid: Sequence[Path]) -> tuple[Paths, Paths]:
    """A folder of splits stands for its train* files and, unless others are named, its valid*."""
    if not train:
        raise InputError("--train", "names no data; give a file or a folder")
    for path in (*train, *valid):
        if not path.exists():
            raise InputError(path, "there is no such file or folder")
    training = [file for path in train for file in _split(path, "train") or [path]]
    if valid:
        held = [file for path in valid for file in _split(path, "valid") or [path]]
    else:  # a small corpus has an empty valid split
        held = [file for path in train for file in _split(path, "valid") if file.stat().st_size]
    return tuple(training), tuple(held)


def _split(folder: Path, name: str) -> list[Path]:
    """Nothing, unless the folder is divided: a lone training.jsonl among documents is one more."""
    files = {split: sorted(folder.glob(f"{split}*.jsonl*")) for split in ("train", "valid", "test")}
    return files[name] if files["train"] and (files["valid"] or files["test"]) else []


def fingerprint(paths: Iterable[Path], output: Path) -> list[int]:
    """A file's contents, or the names and sizes of the files in a folder."""
    return [_listing(path, output) if path.is_dir() else checksum(path) for path in paths]


def _listing(folder: Path, output: Path) -> int:
    folder, output = folder.resolve(), output.resolve()
    entries = []
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in name.parts)
        if not hidden and not path.is_relative_to(output) and path.is_file():
            entries.append((name.as_posix(), path.stat().st_size))
    return zlib.crc32(ascii(sorted(entries)).encode())
