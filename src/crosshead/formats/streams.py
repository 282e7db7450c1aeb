"""Files too large to hold in memory: unpacked, decoded and read a line at a time."""

import bz2
import contextlib
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from crosshead.errors import InputError
from crosshead.files import replacing
from crosshead.formats.decoding import BOMS, bom_of, decode

MAX_LINE = 64_000_000  # characters
HEAD_BYTES = 1 << 16
CUT_OFF = "is cut off before its end; copy or download it again"
PACKERS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}

_MAGIC = {".gz": rb"\x1f\x8b\x08", ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)", ".xz": rb"\xfd7zXZ\x00"}
_UNDECODED = re.compile("[\udc80-\udcff]")


class CutOffError(InputError):
    """A file that stops before its end. What was read of it is sound."""


def plain_name(path: Path | None) -> str:
    """The file's name in lower case, without .gz, .bz2 or .xz."""
    if path is None:
        return ""
    return (path.stem if path.suffix.lower() in PACKERS else path.name).lower()


def check_used_up(packed: BinaryIO) -> None:
    """bz2 and lzma take a damaged stream after the first for the end of the file."""
    if packed.read(HEAD_BYTES).strip(b"\0"):
        raise OSError("a stream cannot be unpacked")


class _Replayed(io.RawIOBase):
    """Gives back the bytes that were read to identify a stream, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: Any, packed: BinaryIO | None) -> None:
        self._head, self._rest, self._packed = io.BytesIO(head), rest, packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._head.readinto(buffer):
            return size
        data = self._rest.read1(len(buffer))
        if not data and self._packed:
            check_used_up(self._packed)
        buffer[: len(data)] = data
        return len(data)


@dataclass
class Stream:
    """An open, unpacked input. Look at `head` freely; read the whole of it only once."""

    name: str
    head: bytes
    body: BinaryIO  # from the first byte, `head` included
    encoding: str  # as far as what has been read tells
    bom: bytes
    file: BinaryIO  # as it is stored, perhaps packed
    packing: str  # ".gz", ".bz2", ".xz" or ""

    @property
    def opening(self) -> str:
        """The first of the text, for telling formats apart."""
        return self.head[len(self.bom) :].decode(self.encoding, "replace")

    def read(self, size: int) -> bytes:
        """At most `size` bytes. A file that is cut off gives all it has before it fails."""
        with reading(self.name):
            return self.body.read1(size)  # type: ignore[attr-defined]

    def whole(self, limit: int, remedy: str) -> bytes:
        pieces, size = [], 0
        while piece := self.read(1 << 20):
            pieces.append(piece)
            if (size := size + len(piece)) > limit:
                raise InputError(self.name, f"is over the limit of {limit // 10**6} MB; {remedy}")
        return b"".join(pieces)

    def text(self, limit: int, remedy: str) -> str:
        pieces, size = [], 0
        for line in self.lines(limit):
            pieces.append(line)
            if (size := size + len(line)) > limit:
                raise InputError(self.name, f"is over the limit of {limit:,} characters; {remedy}")
        return "".join(pieces)

    def lines(self, limit: int = MAX_LINE) -> Iterator[str]:
        """Each line with its own line end.

        Without a byte order mark, the first line that is not ASCII settles the encoding.
        """
        self.read(len(self.bom))
        settled = bool(self.bom) or self.encoding != "utf-8"
        lines = self._lines_as_read(limit)
        number = 1
        try:
            for line in lines:
                if not line.isascii():
                    if not settled and _UNDECODED.search(line):
                        for legacy_line in self._legacy_lines(line, lines):
                            yield legacy_line
                            number += 1
                        return
                    settled = True
                    line.encode()  # fails on the bytes that did not decode
                yield line
                number += 1
        except UnicodeError:
            cause = f"is not {self.encoding.upper()} text; save the file as UTF-8"
            raise InputError(self.name, cause, number) from None

    def _lines_as_read(self, limit: int) -> Iterator[str]:
        text = io.TextIOWrapper(self.body, self.encoding, "surrogateescape", newline="")
        with reading(self.name):
            for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
                if "\0" in line:
                    cause = "is binary, not text (it holds a NUL byte); export it as plain text"
                    raise InputError(self.name, cause, number)
                if len(line) > limit:
                    cause = f"is over the limit of {limit:,} characters; divide it"
                    raise InputError(self.name, cause, number)
                yield line

    def _legacy_lines(self, first: str, rest: Iterator[str]) -> Iterator[str]:
        lines = (line.encode("utf-8", "surrogateescape") for line in chain([first], rest))
        sample, size = [], 0
        for line in lines:
            sample.append(line)
            if (size := size + len(line)) > HEAD_BYTES:
                break
        try:
            self.encoding = decode(b"".join(sample), self.name).encoding
        except InputError:
            raise UnicodeError from None  # reported with its line number
        for line in chain(sample, lines):
            yield line.decode(self.encoding)


@contextlib.contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn the failures of reading and unpacking into one line."""
    try:
        yield
    except EOFError:
        raise CutOffError(name, CUT_OFF) from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise InputError(name, f"cannot be read: {reason}") from error


def _take_head(
    file: Any, piped: bool = False, packed: BinaryIO | None = None
) -> tuple[bytes, BinaryIO]:
    head = b""
    with contextlib.suppress(EOFError):  # met again by the reader, after what came before it
        while len(head) < HEAD_BYTES and (piece := file.read1(HEAD_BYTES - len(head))):
            head += piece
            if piped and b"\n" in head[10:]:
                break  # the writer may be waiting for our answer
    return head, io.BufferedReader(_Replayed(head, file, packed), HEAD_BYTES)


def _encoding_of(head: bytes) -> tuple[str, bytes]:
    if bom := bom_of(head):
        return BOMS[bom], bom
    if re.match(rb"([^\0]\0){2}", head):
        return "utf-16-le", b""
    return "utf-16-be" if re.match(rb"(\0[^\0]){2}", head) else "utf-8", b""


@contextlib.contextmanager
def open_stream(path: Path | None) -> Iterator[Stream]:
    """Open a file, or standard input for None. The content tells whether it is packed."""
    name = "standard input" if path is None else str(path)
    with contextlib.ExitStack() as stack:
        with reading(name):
            file = sys.stdin.buffer if path is None else stack.enter_context(path.open("rb"))
            head, body = _take_head(file, piped=not file.seekable())
            packing = next((end for end, magic in _MAGIC.items() if re.match(magic, head)), "")
            if packing:
                head, body = _take_head(
                    stack.enter_context(PACKERS[packing].open(body)), packed=body
                )
        yield Stream(name, head, body, *_encoding_of(head), file, packing)


@contextlib.contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output for None; else a file, packed as its name says, that appears when whole."""
    if path is None:
        yield sys.stdout.buffer
        return
    with replacing(path) as file:
        packer = PACKERS.get(path.suffix.lower())
        with packer.open(file, "wb") if packer else contextlib.nullcontext(file) as output:
            yield output


def read_lines(path: Path | None) -> Iterator[str]:
    """Each line without its line end."""
    with open_stream(path) as stream:
        for line in stream.lines():
            yield line.rstrip("\r\n")
