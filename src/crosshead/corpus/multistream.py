"""Unpacking a multistream bzip2 file on several cores."""

import bz2
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from crosshead.corpus.workers import in_order
from crosshead.formats.streams import check_used_up

STREAM_START = b"BZh91AY&SY"

_BATCH_BYTES = 1 << 18
_LONGEST_STREAM = 8 << 20  # packed; a stream of Wikipedia's holds a hundred pages
_MOST_UNPACKED = 32 << 20


def unpack(file: BinaryIO, cores: int) -> Iterator[bytes]:
    """The content of a file that can seek, in order."""
    file.seek(0)
    done = 0
    with ThreadPoolExecutor(cores) as pool:  # bz2 lets go of the interpreter's lock
        for size, data in in_order(pool, _unpack_whole, _batches(file), cores + 1):
            if data is None:
                break
            done += size
            yield from (data[at : at + _BATCH_BYTES] for at in range(0, len(data), _BATCH_BYTES))
    # What remains is the last stream, a very long one, or a damaged one that must fail in place.
    file.seek(done)
    with bz2.open(file) as rest:
        yield from iter(lambda: rest.read1(_BATCH_BYTES), b"")
    check_used_up(file)


def _batches(file: BinaryIO) -> Iterator[bytes]:
    """Runs of whole streams, always short of the last one."""
    held = b""
    while len(held) < _LONGEST_STREAM and (block := file.read(_BATCH_BYTES)):
        held += block
        if (end := held.rfind(STREAM_START)) > 0:
            yield held[:end]
            held = held[end:]


def _unpack_whole(packed: bytes) -> tuple[int, bytes | None]:
    pieces, room, rest = [], _MOST_UNPACKED, packed
    while rest:
        stream = bz2.BZ2Decompressor()
        try:
            pieces.append(stream.decompress(rest, room))
        except OSError:
            return 0, None
        if not stream.eof:
            return 0, None
        room, rest = room - len(pieces[-1]), stream.unused_data
    return len(packed), b"".join(pieces)
