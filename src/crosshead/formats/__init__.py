"""File formats: bytes to a Document, and new headings back into the bytes.

Each format's module has `read(data, name)` and, if it is written back, `write(document, sections)`.
It is imported only when a file of its format is met.
"""

import dataclasses
import importlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from types import ModuleType
from typing import BinaryIO

from crosshead.document import Document, Section
from crosshead.errors import CrossheadError, InputError
from crosshead.formats.base import MAX_FILE_BYTES
from crosshead.formats.decoding import decode

MARKDOWN = ("text", "markdown")  # plain text comes back as Markdown
WRITTEN_BACK = (*MARKDOWN, "html", "wikitext", "docx")
CAPTIONS = ("srt", "vtt", "whisper", "transcript")
FORMATS = (*WRITTEN_BACK, "pdf", *CAPTIONS)

SUFFIXES = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".wiki", ".wikitext", ".mediawiki", ".mw"), "wikitext"),
    ".docx": "docx",
    ".pdf": "pdf",
    ".srt": "srt",
    ".vtt": "vtt",
    ".sbv": "transcript",
    ".json": "whisper",
}
_ALIASES = {suffix[1:]: format for suffix, format in SUFFIXES.items()} | {"webvtt": "vtt"}

# These decode as text, but Markdown headings would damage them.
_NOT_DOCUMENTS = {
    **dict.fromkeys(
        (".csv", ".tsv", ".tab", ".jsonl", ".ndjson"), "holds records: use `crosshead title`"
    ),
    **dict.fromkeys((".rtf", ".doc", ".odt"), "is in a format that is not read: save it as .docx"),
}
_NOT_PROSE = re.compile(r"(requirements.*|constraints|cmakelists|robots)\.txt", re.I)
_HTML = re.compile(
    r"\s*+(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_HTML_FRAGMENT = re.compile(r"\s*<(?:p|div|article|main|section|h[1-6])[\s>]", re.I)
_MARKDOWN = re.compile(r"^(?:##+ |```)", re.M)
_WIKITEXT = (
    r"'''\w[^'\n]*'''",
    r"\[\[\w[^\[\]\n]*\]\]",
    r"\{\{\w",
    r"<ref[ >]",
    r"(?m)^==.+==\r?$",
)


def format_named(name: str) -> str:
    """The format that a user means by `name`, such as "markdown" for "md"."""
    key = name.lower().lstrip(".")
    if key not in FORMATS and key not in _ALIASES:
        raise CrossheadError(f"unknown format {name!r}: choose from {', '.join(FORMATS)}")
    return _ALIASES.get(key, key)


def read(data: bytes, name: str = "-", format: str | None = None) -> Document:
    """Read a file's bytes; without `format`, its name and content tell which it is."""
    _check_size(len(data), name)
    format = format_named(format) if format else _detect(data, name)
    return _module(format).read(data, name)


def read_path(path: Path, format: str | None = None) -> Document:
    try:
        with Path(path).open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, str(path))
            data = read_limited(file, str(path))
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror or error}") from error
    return read(data, str(path), format)


def read_limited(file: BinaryIO, name: str) -> bytes:
    """Read an open file or pipe, stopping as soon as it is over the limit."""
    pieces, size = [], 0
    while piece := file.read(1 << 20):
        pieces.append(piece)
        _check_size(size := size + len(piece), name)
    return b"".join(pieces)


def read_text(text: str, format: str | None = None) -> Document:
    """Read a string, so that offsets count in that very string."""
    try:
        data = text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise InputError("text", "holds half of a surrogate pair; remove it", line) from None
    document = read(data, "-", format)
    if not text.startswith("\ufeff") or document.source != text[1:]:
        return document
    blocks = tuple(
        dataclasses.replace(
            block,
            start=block.start + 1,
            end=block.end + 1,
            protected=tuple((start + 1, end + 1) for start, end in block.protected),
        )
        for block in document.blocks
    )
    return dataclasses.replace(document, source=text, blocks=blocks, original=b"")


def write(document: Document, sections: Iterable[Section]) -> bytes:
    """The file with its new headings, for a format in WRITTEN_BACK."""
    return _module(document.format).write(document, tuple(sections))


def find_documents(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file as it is given, and the documents under each folder, in order of name."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from _walk(path)
        else:
            yield path


def _walk(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # reading it fails in turn, and names it among the bad files
        return
    for path in entries:
        if path.name.startswith((".", "~$")) or path.name == "node_modules":  # ~$: Word's locks
            continue
        if path.is_dir():
            if not path.is_symlink():
                yield from _walk(path)
        elif _is_document(path):
            yield path


def _is_document(path: Path) -> bool:
    format = SUFFIXES.get(path.suffix.lower())
    if not format or _NOT_PROSE.fullmatch(path.name) or (path.exists() and not path.is_file()):
        return False
    if format != "whisper":
        return True
    try:  # most JSON files are not transcripts
        with path.open("rb") as file:
            opening = file.read(4 << 20).replace(b"\0", b"")
    except OSError:
        return False
    times = re.search(rb'"(?:start|timestamps?|offsets)"\s*:', opening)
    return bool(times and re.search(rb'"(?:segments|transcription|chunks)"\s*:\s*\[', opening))


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_file() and any(
        file.exists() and file.samefile(output) for file in find_documents(inputs)
    ):
        raise InputError(output, "is an input, and would be lost; give the output another name")


def _module(format: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{'captions' if format in CAPTIONS else format}")


def _check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(name, f"is over the limit of {MAX_FILE_BYTES // 10**6} MB; divide it")


def _detect(data: bytes, name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if data.startswith(b"%PDF-"):
        return "pdf"
    if data.startswith(b"PK\x03\x04") and b"word/" in data:
        return "docx"
    if suffix in _NOT_DOCUMENTS:
        raise InputError(name, f"{_NOT_DOCUMENTS[suffix]}, or pass --from text")
    named = SUFFIXES.get(suffix, "text")
    return _sniff(decode(data, name).text) if named == "text" else named


def _sniff(text: str) -> str:
    opening = text[:20_000]
    if _HTML.match(opening):
        return "html"
    if captions := _module("srt").sniff(text):
        return captions
    if _MARKDOWN.search(opening):
        return "text"
    if _HTML_FRAGMENT.match(opening) and text.rstrip().endswith(">"):
        return "html"
    return "wikitext" if sum(bool(re.search(mark, opening)) for mark in _WIKITEXT) > 1 else "text"
