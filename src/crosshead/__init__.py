"""crosshead gives any text its headings.

>>> crosshead.title("...")
>>> crosshead.outline(Path("notes.md")).render()
>>> crosshead.load("my-model").title(texts)
"""

from __future__ import annotations

import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from crosshead.document import Chunk, Document, Section, Title
from crosshead.errors import CrossheadError

if TYPE_CHECKING:
    from crosshead.model import Model
    from crosshead.outlining.result import Outline

__all__ = [
    "Chunk",
    "CrossheadError",
    "Model",
    "Outline",
    "Section",
    "Title",
    "load",
    "outline",
    "title",
]


def load(folder: str | os.PathLike[str] | None = None, *, threads: int | None = None) -> Model:
    """The model in `folder`, or the bundled one. It uses every core unless given `threads`."""
    from crosshead.model import Model

    return Model(folder, threads=threads)


_bundled = functools.cache(load)


def title(
    text: str | Path,
    *,
    style: Literal["heading", "headline"] = "heading",
    max_chars: int | None = None,
) -> str:
    """A title for a text, or for the file at a Path; "" where there is nothing to name."""
    return _bundled().title(text, style=style, max_chars=max_chars)


def outline(
    source: str | Path | Document,
    *,
    sections: int | None = None,
    detail: Literal["low", "normal", "high"] = "normal",
    case: Literal["sentence", "title"] | None = None,
) -> Outline:
    """The sections of a text, or of the file at a Path, with their headings."""
    return _bundled().outline(source, sections=sections, detail=detail, case=case)


def __getattr__(name: str) -> object:
    # These two import numpy, which `crosshead --help` should not wait for.
    if name == "Model":
        from crosshead.model import Model

        return Model
    if name == "Outline":
        from crosshead.outlining.result import Outline

        return Outline
    raise AttributeError(f"module 'crosshead' has no attribute {name!r}")
