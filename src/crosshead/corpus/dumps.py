"""MediaWiki XML dumps of any language, read a page at a time."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

from crosshead.corpus import multistream
from crosshead.corpus.shapes import Article, Part
from crosshead.corpus.workers import in_processes
from crosshead.errors import InputError
from crosshead.formats.streams import CUT_OFF, CutOffError, Stream, open_stream, plain_name, reading
from crosshead.formats.wikiplain import split_sections

MAX_PAGE = 20_000_000  # characters; Wikipedia allows 2 MB

_BATCH_CHARACTERS = 1_000_000
_FIELDS = frozenset({"title", "ns", "model", "text", "namespace"})
_FILE_AND_CATEGORY = ("-2", "6", "14")  # namespaces whose links show no words
_REDIRECT = re.compile(r"\s*#(redirect\b|\w+ ?:? ?\[\[[^\n]*\]\]\s*\Z)", re.IGNORECASE)
# In other languages these are known by holding only lists.
_APPENDIX = re.compile(
    "references|notes|footnotes|citations|notes and references|see also|external links|"
    "further reading",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class _Batch:
    pages: list[tuple[str, str]]  # title and wikitext
    hidden: frozenset[str]


def is_dump(path: Path) -> bool:
    name = plain_name(path)
    if not path.is_file():
        return False
    with open_stream(path) as stream:
        start = re.match(r"\s*(<[?!][^>]*>\s*)*<mediawiki[\s>]", stream.opening)
    return bool(start) or bool(re.search(r"\.xml(-p\d+p\d+)?$", name))


def read_dump(
    path: Path, cores: int, dropped: Counter[str], advance: Callable[[int], None]
) -> Iterator[Article]:
    """Each article. `dropped` counts the other pages, and `advance` is told the bytes read."""
    with open_stream(path) as stream:
        for articles in in_processes(_articles, _batches(stream, cores, dropped), cores):
            advance(stream.file.tell())
            yield from articles


def _articles(batch: _Batch) -> list[Article]:
    return [Article(title, title, _parts(text, batch.hidden)) for title, text in batch.pages]


def _parts(wikitext: str, hidden: frozenset[str]) -> tuple[Part, ...]:
    lead, *sections = split_sections(wikitext, hidden)
    kept = [lead] + [s for s in sections if s.heading and not _APPENDIX.fullmatch(s.heading)]
    return tuple(Part(s.heading, s.level, s.text) for s in kept if s.has_prose)


def _batches(stream: Stream, cores: int, dropped: Counter[str]) -> Iterator[_Batch]:
    reader = _PageReader(stream.name, dropped)
    try:
        for block in _blocks(stream, cores):
            reader.feed(block)
            if reader.characters > _BATCH_CHARACTERS:
                yield reader.take()
        reader.finish()
    except CutOffError:
        yield reader.take()
        raise
    yield reader.take()


def _blocks(stream: Stream, cores: int) -> Iterator[bytes | str]:
    if cores > 1 and stream.packing == ".bz2":
        blocks = multistream.unpack(stream.file, cores)
    else:
        blocks = iter(lambda: stream.read(1 << 20), b"")
    with reading(stream.name):
        if stream.encoding == "utf-8":
            yield from blocks
            return
        # A dump that was saved again as UTF-16 may still declare UTF-8; a str overrules that.
        decoder = codecs.getincrementaldecoder(stream.encoding)("replace")
        yield from map(decoder.decode, blocks)


class _PageReader:
    """Gathers the articles' last revisions from XML that arrives in blocks."""

    def __init__(self, name: str, dropped: Counter[str]) -> None:
        self.characters = 0
        self._name, self._dropped = name, dropped
        self._pages: list[tuple[str, str]] = []
        self._namespaces: dict[str, str] = {}  # name in lower case -> key
        self._fields: dict[str, str] = {}
        self._pieces: list[str] | None = None
        self._size, self._depth, self._key = 0, 0, ""
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text, parser.buffer_size = True, 1 << 16
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._refuse_entity

    def feed(self, block: bytes | str) -> None:
        try:
            self._parser.Parse(block, False)
        except expat.ExpatError as error:
            cause = f"is not sound XML ({expat.ErrorString(error.code)}); download it again"
            raise InputError(self._name, cause, error.lineno) from None

    def finish(self) -> None:
        try:
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise CutOffError(self._name, CUT_OFF, error.lineno) from None

    def take(self) -> _Batch:
        pages, self._pages, self.characters = self._pages, [], 0
        hidden = (name for name, key in self._namespaces.items() if key in _FILE_AND_CATEGORY)
        return _Batch(pages, frozenset(hidden))

    def _error(self, cause: str) -> InputError:
        return InputError(self._name, cause, self._parser.CurrentLineNumber)

    def _refuse_entity(self, *declaration: object) -> None:
        raise self._error("declares XML entities, which no dump does; export the pages again")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._depth == 0 and tag != "mediawiki":
            raise self._error(f"is not a MediaWiki dump: it opens with <{tag}>, not <mediawiki>")
        self._depth += 1
        if tag == "page":
            self._fields = {}
        elif tag == "redirect":
            self._fields[tag] = ""
        elif tag in _FIELDS and self._depth <= 4:  # deeper ones belong to a revision's attachments
            self._pieces, self._size, self._key = [], 0, attributes.get("key", "")

    def _text(self, text: str) -> None:
        if self._pieces is not None:
            self._pieces.append(text)
            self._size += len(text)
            if self._size > MAX_PAGE:
                raise self._error(f"has a page over the limit of {MAX_PAGE:,} characters")

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if self._pieces is not None:
            self._fields[tag], self._pieces = "".join(self._pieces), None
            if tag == "namespace" and self._fields[tag]:
                self._namespaces[self._fields[tag].lower()] = self._key
        elif tag == "page":
            self._keep_if_article()

    def _keep_if_article(self) -> None:
        title, text = self._fields.get("title", ""), self._fields.get("text", "")
        prefix, colon, _ = title.partition(":")  # old dumps have no <ns>
        namespace = self._fields.get("ns") or self._namespaces.get(colon and prefix.lower(), "0")
        if namespace.strip() != "0" or self._fields.get("model", "wikitext") != "wikitext":
            self._dropped["pages that are not articles"] += 1
        elif "redirect" in self._fields or _REDIRECT.match(text):
            self._dropped["redirects"] += 1
        else:
            self._pages.append((title, text))
            self.characters += len(text)
