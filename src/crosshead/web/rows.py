"""A table on the page: each row is a section that cannot move, and its heading is its title."""

import io
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path
from typing import Self

from crosshead.document import Block, Document, Section
from crosshead.errors import InputError
from crosshead.formats.decoding import BOMS, bom_of
from crosshead.formats.records import TABLE_FORMATS, record_format
from crosshead.formats.slots import Placement, record_slots
from crosshead.formats.streams import HEAD_BYTES, Stream
from crosshead.model import Model
from crosshead.outlining.result import Outline
from crosshead.progress import Progress
from crosshead.web.editing import Layout, Piece, plain_file_name, refuse_misplaced

MAX_ROWS = 5000


class EditedRows:
    def __init__(self, stream: Stream, format: str) -> None:
        self._stream = stream
        self._slots = list(islice(record_slots(stream, format, Placement()), 2 * MAX_ROWS + 1))
        texts = [slot.text for slot in self._slots if slot.text]
        if len(texts) > MAX_ROWS or len(self._slots) > 2 * MAX_ROWS:
            cause = (
                f"has more than the {MAX_ROWS:,} rows that the page takes; use `crosshead title`"
            )
            raise InputError(stream.name, cause)
        starts = accumulate(map(len, texts), initial=0)
        blocks = tuple(
            Block("paragraph", start, start + len(text), text)
            for start, text in zip(starts, texts, strict=False)
        )
        self.document = Document("".join(texts), blocks, format, stream.name)

    @classmethod
    def read(cls, data: bytes, name: str) -> Self | None:
        """None for a file that holds no records."""
        bom, file = bom_of(data), io.BytesIO(data)
        stream = Stream(name, data[:HEAD_BYTES], file, BOMS.get(bom, "utf-8"), bom, file, "")
        format = record_format(stream, Path(name))
        return cls(stream, format) if format in (*TABLE_FORMATS, "json", "jsonl") else None

    def lay_out(self, model: Model, progress: Progress) -> Layout:
        """Without titles, which the page asks for a few at a time."""
        blocks = self.document.blocks
        return Layout(
            pieces=[Piece(block.start, block.kind, block.text) for block in blocks],
            plans=[[block.start for block in blocks[1:]]],
            download_name=plain_file_name(self.document.name),
            rows=True,
        )

    def outline(
        self, model: Model, headings: Mapping[int, str | None], progress: Progress
    ) -> Outline:
        refuse_misplaced(headings, (block.start for block in self.document.blocks))
        sections: list[Section] = []
        for block in self.document.blocks:
            progress(len(sections), len(self.document.blocks))
            heading = headings.get(block.start, "")
            section = Section(heading or "", 2, block.start, block.end, True, 1.0)
            if heading is None and (titles := model.suggest([block.text])[0]):
                section = replace(
                    section,
                    heading=titles[0].text,
                    confidence=titles[0].confidence,
                    alternatives=tuple(title.text for title in titles[1:]),
                )
            sections.append(section)
        return Outline(self.document, "", tuple(sections))

    def write(self, outline: Outline) -> bytes:
        """The same file with a title column, as `crosshead title` writes it."""
        titles = ([section.heading] for section in outline.sections)
        text = "".join(slot.fill(next(titles) if slot.text else []) for slot in self._slots)
        return self._stream.bom + text.encode(self._stream.encoding, "replace")
