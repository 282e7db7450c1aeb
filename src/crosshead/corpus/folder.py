"""A prepared folder: a file of pairs for each split, and a manifest that says what they are."""

import json
from pathlib import Path
from typing import Any

from crosshead.errors import InputError
from crosshead.files import write_atomically

FORMAT_VERSION = 1
MANIFEST = "corpus.json"
SPLITS = ("train", "valid", "test")


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None if `prepare` did not write this folder."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None  # perhaps a file of the user's that has the same name
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int):
        return None
    if (version := manifest["format_version"]) > FORMAT_VERSION:
        cause = f"has format_version {version}, and this crosshead reads up to {FORMAT_VERSION}"
        raise InputError(path, f"{cause}; upgrade crosshead, or prepare the data into a new folder")
    return manifest if isinstance(manifest.get("splits"), list) else None


def write_manifest(folder: Path, contents: dict[str, Any]) -> None:
    manifest = {"format_version": FORMAT_VERSION, **contents}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")


def split_file(folder: Path, split: str) -> Path:
    return folder / f"{split}.jsonl"


def earlier_splits(folder: Path) -> set[str]:
    """The splits of an earlier run into this folder. A folder with other files is refused."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file; give -o a folder")
    if (manifest := read_manifest(folder)) is not None:
        return {path.stem for path in folder.glob("*.jsonl") if path.stem in manifest["splits"]}
    if any(folder.glob("[!.]*")):
        raise InputError(folder, "already holds other files; give -o a new or empty folder")
    return set()
