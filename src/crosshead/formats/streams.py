"""Files too large to hold in memory: unpacked, decoded and read a line at a time."""

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from crosshead.errors import InputError

MAX_LINE = 64_000_000  # characters
HEAD_BYTES = 1 << 16
PACKERS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}

_MAGIC = {".gz": rb"\x1f\x8b\x08", ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)", ".xz": rb"\xfd7zXZ\x00"}
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it begins with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def plain_name(path: Path | None) -> str:
    """The file's name in lower case, without .gz, .bz2 or .xz."""
    if path is None:
        return ""
    return (path.stem if path.suffix.lower() in PACKERS else path.name).lower()


class _Replayed(io.RawIOBase):
    """Gives back the bytes that were read to identify a stream, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._head.readinto(buffer):
            return size
        data = self._rest.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@dataclass(frozen=True)
class Stream:
    """An open, unpacked input. Look at `head` freely; read the whole of it only once."""

    name: str
    head: bytes
    body: BinaryIO  # from the first byte, `head` included
    encoding: str  # as far as the first bytes tell
    bom: bytes

    @property
    def opening(self) -> str:
        """The first of the text, for telling formats apart."""
        return self.head[len(self.bom) :].decode(self.encoding, "replace")

    def read(self, size: int) -> bytes:
        with _reading(self.name):
            return self.body.read(size)

    def whole(self, limit: int, remedy: str) -> bytes:
        pieces, size = [], 0
        while piece := self.read(1 << 20):
            pieces.append(piece)
            if (size := size + len(piece)) > limit:
                raise InputError(self.name, f"is over the limit of {limit // 10**6} MB; {remedy}")
        return b"".join(pieces)

    def lines(self) -> Iterator[str]:
        """Each line with its own line end."""
        self.read(len(self.bom))
        text = io.TextIOWrapper(self.body, self.encoding, "surrogateescape", newline="")
        number = 1
        with _reading(self.name):
            try:
                while line := text.readline(MAX_LINE + 1):
                    if len(line) > MAX_LINE:
                        cause = f"is over the limit of {MAX_LINE:,} characters; divide it"
                        raise InputError(self.name, cause, number)
                    if not line.isascii():
                        line.encode()  # fails on the bytes that did not decode
                    yield line
                    number += 1
            except UnicodeError:
                cause = f"is not {self.encoding.upper()} text; save the file as UTF-8"
                raise InputError(self.name, cause, number) from None


@contextlib.contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise InputError(name, "is cut off before its end; copy or download it again") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise InputError(name, f"cannot be read: {reason}") from error


def _take_head(file: Any) -> tuple[bytes, BinaryIO]:
    head = b""
    with contextlib.suppress(EOFError):  # met again by the reader, after what came before it
        while len(head) < HEAD_BYTES and (piece := file.read1(HEAD_BYTES - len(head))):
            head += piece
    return head, io.BufferedReader(_Replayed(head, file), HEAD_BYTES)


def _encoding_of(head: bytes) -> tuple[str, bytes]:
    for bom, encoding in _BOMS.items():
        if head.startswith(bom):
            return encoding, bom
    if re.match(rb"([^\0]\0){2}", head):
        return "utf-16-le", b""
    return "utf-16-be" if re.match(rb"(\0[^\0]){2}", head) else "utf-8", b""


@contextlib.contextmanager
def open_stream(path: Path | None) -> Iterator[Stream]:
    """Open a file, or standard input for None. The content tells whether it is packed."""
    name = "standard input" if path is None else str(path)
    with contextlib.ExitStack() as stack:
        with _reading(name):
            file = sys.stdin.buffer if path is None else stack.enter_context(path.open("rb"))
            head, body = _take_head(file)
            for suffix, magic in _MAGIC.items():
                if re.match(magic, head):
                    head, body = _take_head(stack.enter_context(PACKERS[suffix].open(body)))
                    break
        yield Stream(name, head, body, *_encoding_of(head))


def read_lines(path: Path | None) -> Iterator[str]:
    """Each line without its line end."""
    with open_stream(path) as stream:
        for line in stream.lines():
            yield line.rstrip("\r\n")
