"""The result of the main job, and the forms that it can be written in."""

import dataclasses
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from crosshead import formats
from crosshead.document import Block, Chunk, Document, Section
from crosshead.errors import CrossheadError, InputError
from crosshead.formats.base import edited, splice
from crosshead.formats.decoding import bom_of
from crosshead.outlining.chunks import MAX_TOKENS, make_chunks
from crosshead.outlining.passages import Passages
from crosshead.outlining.tokens import TokenizerChoice

CHAPTER_FORMATS = ("youtube", "vtt", "ffmetadata")
OUTPUT_FORMATS = ("same", "markdown", "json", "chunks", *CHAPTER_FORMATS)


def output_format(document: Document, format: str) -> str:
    """What `format` comes to for this document: "same" only if its own bytes are written back."""
    if format not in OUTPUT_FORMATS:
        raise CrossheadError(f"unknown format {format!r}: choose from {', '.join(OUTPUT_FORMATS)}")
    if format in CHAPTER_FORMATS and document.format not in formats.CAPTIONS:
        cause = f"has no times, which {format} chapters need; give captions or a timed transcript"
        raise InputError(document.name, cause)
    if format == "same" and document.format not in formats.WRITTEN_BACK:
        return "youtube" if document.format in formats.CAPTIONS else "markdown"
    return "same" if format == document.format == "markdown" else format


@dataclass(frozen=True)
class Outline:
    """A document's sections, which follow one another without gap or overlap."""

    document: Document = field(repr=False)
    title: str
    sections: tuple[Section, ...]
    notices: tuple[str, ...] = ()

    def render(self, format: str = "same", *, toc: bool = False) -> str:
        """The outline as text; a Word file, which is not text, comes as Markdown.

        `toc` adds or refreshes a table of contents in Markdown.
        """
        if self.document.format in (*formats.MARKDOWN, "docx") and format == "same":
            format = "markdown"
        elif format != "markdown":
            format = output_format(self.document, format)
        if format == "markdown":
            return self._markdown(toc)
        if toc:
            raise InputError(self.document.name, _TOC_NEEDS_MARKDOWN)
        if format == "json":
            return _json_lines([self.to_dict()])
        if format == "chunks":
            return chunk_lines(self.chunks())
        if format == "same":
            data = self.to_bytes()
            return data[len(bom_of(data)) :].decode(self.document.encoding, "replace")
        from crosshead.formats import chapters

        return getattr(chapters, format)(self.document, self.sections)

    def to_bytes(self, format: str = "same", *, toc: bool = False) -> bytes:
        """The outline as a file: the input's own format keeps its encoding, any other is UTF-8."""
        format = output_format(self.document, format)
        if format != "same":
            return self.render(format, toc=toc).encode()
        data = formats.write(self.document, self.sections)
        if not toc:
            return data
        if self.document.format not in formats.MARKDOWN:
            raise InputError(self.document.name, _TOC_NEEDS_MARKDOWN)
        from crosshead.formats.toc import toc_edits

        source = data[len(bom_of(data)) :].decode(self.document.encoding)
        written = dataclasses.replace(self.document, source=source, original=data)
        return splice(written, toc_edits(source, self.document.name))

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` writes."""
        sections = []
        for section in self.sections:
            fields = dataclasses.asdict(section) | {"confidence": round(section.confidence, 4)}
            del fields["alternatives"]
            sections.append({key: value for key, value in fields.items() if value is not None})
        return {"source": self.document.name, "title": self.title, "sections": sections}

    def chunks(
        self, max_tokens: int = MAX_TOKENS, tokenizer: TokenizerChoice = None
    ) -> list[Chunk]:
        """Pieces for retrieval, each within one section and never over `max_tokens`.

        `tokenizer` is a tokenizer.json, its folder or its Hugging Face name, "words",
        "characters", a tokenizer object, or a function that counts; by default, the bundled one.
        """
        return list(make_chunks(self.document, self.sections, max_tokens, tokenizer))

    def text_of(self, section: Section) -> str:
        """A section's body as a reader sees it, with a blank line between paragraphs."""
        from crosshead.outlining.rendering import paragraphs

        blocks = self._passages.blocks(section.start, section.end)
        return "\n\n".join(block.text for block in paragraphs(blocks))

    def _repr_html_(self) -> str:
        from crosshead.outlining.rendering import notebook_html

        return notebook_html(self.title, ((s, self.text_of(s)) for s in self.sections))

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self.document)

    def _markdown(self, toc: bool) -> str:
        from crosshead.formats.markdown import heading_edits
        from crosshead.formats.toc import toc_edits
        from crosshead.outlining.rendering import markdown_page

        document = self.document
        if document.format in formats.MARKDOWN:
            text = edited(document.source, heading_edits(document, self.sections))
        else:
            parts = ((s, self._passages.blocks(s.start, s.end)) for s in self.sections)
            text = markdown_page(document.title, parts)
        return edited(text, toc_edits(text, document.name)) if toc else text


_TOC_NEEDS_MARKDOWN = "a table of contents is written in Markdown only; add --format markdown"


def chunk_lines(chunks: Iterable[Chunk]) -> str:
    """What `--format chunks` writes."""
    return _json_lines(map(dataclasses.asdict, chunks))


def _json_lines(objects: Iterable[dict[str, Any]]) -> str:
    text = "".join(json.dumps(fields, ensure_ascii=False) + "\n" for fields in objects)
    # Some readers end a line at these, and a file name that is not UTF-8 holds surrogates.
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", text)


def authors_outline(document: Document) -> Outline:
    """The outline by existing headings alone. Text above the first is a section without a name."""
    blocks = document.blocks
    openers = [block for n, block in enumerate(blocks) if n == 0 or block.kind == "heading"]
    if not openers and document.source:
        openers = [Block("paragraph", 0, 0, "")]
    top = min((block.level for block in openers if block.kind == "heading"), default=2)
    edges = [0, *(block.start for block in openers[1:]), len(document.source)]
    sections = []
    for block, (start, end) in zip(openers, pairwise(edges), strict=False):
        heading, level = (block.text, block.level) if block.kind == "heading" else ("", top)
        section = Section(heading, level, start, end, False, 1.0, page=block.page)
        if block.kind == "cue":
            section = dataclasses.replace(section, start_time=0.0, end_time=document.duration)
        sections.append(section)
    return Outline(document, document.title, tuple(sections))
