"""The text layer of a PDF as lines, each with its place and type size."""

import ctypes
import math
import re
import threading
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

from crosshead.errors import InputError
from crosshead.formats.base import MAX_UNPACKED_BYTES

MAX_PAGES = 10_000
MAX_CHARACTERS = 20_000_000
MAX_STREAM_BYTES = 128_000_000

HYPHEN = "\x02"  # PDFium's mark for a hyphen that ends a line
_LINE = re.compile(rf"[^\s{HYPHEN}][^\r\n{HYPHEN}]*+{HYPHEN}?")
_UNPRINTABLE = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\x7f\ufffe\uffff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|cmbx|sfbx", re.IGNORECASE)
_PDFIUM = threading.Lock()  # the library must never be entered by two threads


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    page: int
    left: float  # in points
    right: float
    baseline: float  # up from the foot of the page
    size: float
    bold: bool


def read_pages(data: bytes, name: str) -> tuple[list[list[Line]], list[int]]:
    """The lines of each page, and the numbers of the pages that have only pictures."""
    _refuse_bombs(data, name)
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise InputError(name, f"has more than {MAX_PAGES:,} pages: split it")
            pages, scans, characters = [], [], 0
            for index in range(len(pdf)):
                with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                    characters += layer.count_chars()
                    if characters > MAX_CHARACTERS:
                        cause = f"has more than {MAX_CHARACTERS:,} characters: split it"
                        raise InputError(name, cause)
                    pages.append(list(_lines(layer, index + 1)))
                    if not pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                        scans.append(index + 1)
            return pages, scans
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(name, "is protected by a password: save a copy without one") from None
        raise InputError(name, "is damaged or no PDF: export or download it again") from None


def _refuse_bombs(data: bytes, name: str) -> None:
    """Measure the deflated streams before PDFium holds them. It never unpacks pictures for text."""
    view, total, position = memoryview(data), 0, 0
    while stream := _STREAM.search(data, position):
        dictionary = data[max(stream.start() - 2000, position) : stream.start()]
        position, size = stream.end(), 0
        if re.search(rb"/Subtype\s*+/Image", dictionary.rpartition(b" obj")[2]):
            continue
        inflater = zlib.decompressobj()
        try:
            while not inflater.eof and position < len(data) and size <= MAX_STREAM_BYTES:
                piece = view[position : position + 4096]
                size += len(inflater.decompress(piece))
                position += len(piece) - len(inflater.unused_data)
        except zlib.error:
            pass  # not deflated
        total += size
        if size > MAX_STREAM_BYTES or total > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // 10**6} MB, or {MAX_STREAM_BYTES // 10**6} MB a stream"
            raise InputError(name, f"unpacks to more than {limit}: split it or print it to PDF")


def _lines(layer: pypdfium2.PdfTextPage, page: int) -> Iterator[Line]:
    # One by one, because the library's text of a whole page does not keep to its own indexes.
    handle = layer.raw
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(layer.count_chars()))
    text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    for line in _LINE.finditer(text):
        found = line[0].rstrip()
        marks = [line.start() + word.start() for word in re.finditer(r"\S+", found)]
        probes = [marks[0], marks[len(marks) // 2], marks[-1]]
        # The middle of three passes over a drop capital or a footnote's mark.
        size, baseline = sorted(_type_at(handle, index) for index in probes)[1]
        if words := _clean(found):
            left = layer.get_charbox(line.start())[0]
            right = layer.get_charbox(line.start() + len(found) - 1)[2]
            bold = all(_is_bold(handle, index) for index in probes)
            yield Line(words, page, left, right, baseline, size, bold)


def _clean(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return " ".join(_UNPRINTABLE.sub("", text).split())


def _type_at(handle: object, index: int) -> tuple[float, float]:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    size = raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
    return max(round(abs(size), 1), 1.0), y.value


def _is_bold(handle: object, index: int) -> bool:
    font = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
    return bool(_BOLD.search(font.value))
