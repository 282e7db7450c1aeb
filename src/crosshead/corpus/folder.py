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
    return manifest


def write_manifest(folder: Path, contents: dict[str, Any]) -> None:
    manifest = {"format_version": FORMAT_VERSION, **contents}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")


def split_file(folder: Path, split: str) -> Path:
    return folder / f"{split}.jsonl"


def check_writable(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier run's output."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(folder, "is a file; give -o a folder")
    occupied = any(not entry.name.startswith(".") for entry in folder.iterdir())
    if occupied and read_manifest(folder) is None:
        raise InputError(folder, "already holds other files; give -o a new or empty folder")
