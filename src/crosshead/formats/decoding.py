"""Bytes to text, in whichever encoding the file was saved."""

import codecs
import re
from typing import NamedTuple

from crosshead.errors import InputError

MAX_TEXT_BYTES = 64_000_000

BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it begins with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}

_SAMPLE = 1 << 16
# Tab, line ends, form feed, backspace, escape and DOS's end mark all occur in text.
_CONTROL = re.compile("[\x00-\x07\x0e-\x19\x1c-\x1f]")
_FOREIGN = re.compile(r"[^\x00-\x7f]")
_FOREIGN_RUN = re.compile(r"[^\x00-\x7f]{4,}")
_SYMBOL_IN_WORD = re.compile(r"[a-z][¢-¬¯-³¶¸-¿×÷][a-z]")
_MAC_APOSTROPHE = re.compile(rb"[a-z\x87-\x9f]\xd5(?:s|t|re|ve|ll)\b")


class Decoded(NamedTuple):
    text: str  # without the BOM; line ends are as in the file
    encoding: str  # one that adds no BOM of its own


def bom_of(data: bytes) -> bytes:
    return next((bom for bom in BOMS if data.startswith(bom)), b"")


def decode(data: bytes, name: str, declared: str | None = None) -> Decoded:
    """A BOM decides; then the `declared` encoding, if the bytes bear it out; then the content."""
    if len(data) > MAX_TEXT_BYTES:
        limit = MAX_TEXT_BYTES // 10**6
        raise InputError(name, f"is over the limit of {limit} MB for text; divide it")
    bom = bom_of(data)
    if encoding := BOMS.get(bom) or _unmarked_utf16(data):
        decoded = _strictly(data[len(bom) :], encoding, name)
        _refuse_binary(decoded.text, name)
        return decoded
    _refuse_binary(data.decode("latin-1"), name)
    return _as_declared(data, declared) or _detected(data, name)


def _strictly(data: bytes, encoding: str, name: str) -> Decoded:
    try:
        return Decoded(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        cause = f"cannot be decoded: byte 0x{data[error.start]:02X} is not {encoding.upper()}"
        raise InputError(name, f"{cause}; save the file as UTF-8", line) from None


def _refuse_binary(text: str, name: str) -> None:
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 100:
        raise InputError(name, "is a binary file, not text; export it as text, .docx or PDF")
    if (offset := text.find("\0")) >= 0:
        cause = "holds a NUL byte, so it is binary or damaged; remove the byte"
        raise InputError(name, cause, text.count("\n", 0, offset) + 1)


def _unmarked_utf16(data: bytes) -> str | None:
    """Spaces, digits and Latin letters leave a zero in every other byte."""
    sample = data[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if (
        len(data) % 2
        or max(even, odd) < max(2, len(sample) / 20)
        or 10 * min(even, odd) > even + odd
    ):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _as_declared(data: bytes, declared: str | None) -> Decoded | None:
    if not declared:
        return None
    try:
        encoding = codecs.lookup(declared.strip()).name
        if encoding in ("ascii", "iso8859-1"):  # browsers read both as Windows' superset
            encoding = "cp1252"
        # The label was itself read as ASCII, so an encoding that disagrees with ASCII is wrong.
        if "<a+\\u>".encode(encoding) != b"<a+\\u>":
            return None
        if not data.isascii() and _is_mostly_utf8(data):  # saved again, under its old label
            encoding = "utf-8"
        return Decoded(data.decode(encoding), encoding)
    except (LookupError, ValueError):
        return None


def _is_mostly_utf8(data: bytes) -> bool:
    """Other encodings seldom form a valid UTF-8 sequence by chance."""
    text = data.decode("utf-8", "replace")
    faults = text.count("\ufffd") - data.count("\ufffd".encode())
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * faults


def _detected(data: bytes, name: str) -> Decoded:
    if _is_mostly_utf8(data):
        return _strictly(data, "utf-8", name)
    if western := _as_western(data):
        return western
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_exclusion=["utf_16", "utf_16_le", "utf_16_be", "utf_7"]).best()
    return _strictly(data, codecs.lookup(best.encoding).name if best else "utf-8", name)


def _as_western(data: bytes) -> Decoded | None:
    """A detector has too little to go by in English with a few accents and curly quotes."""
    encoding = "mac-roman" if _MAC_APOSTROPHE.search(data) else "cp1252"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        return None
    sample = text[:_SAMPLE]
    oddities = len(_FOREIGN_RUN.findall(sample)) + len(_SYMBOL_IN_WORD.findall(sample))
    return None if oddities * 30 > len(_FOREIGN.findall(sample)) else Decoded(text, encoding)
