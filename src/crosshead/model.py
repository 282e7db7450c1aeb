"""A loaded model: titles, outlines and vectors."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast, get_args, overload

import numpy as np

from crosshead.cores import usable_cores
from crosshead.document import Document, Title
from crosshead.errors import CrossheadError
from crosshead.progress import Progress
from crosshead.runtime.boundaries import Boundaries, open_boundaries
from crosshead.runtime.dividing import Detail
from crosshead.runtime.folder import BUNDLED, ModelFolder
from crosshead.runtime.language import has_subject
from crosshead.runtime.lazy import once
from crosshead.runtime.writer import Request, Space, Style, open_writer

if TYPE_CHECKING:
    from crosshead.outlining.casing import Case
    from crosshead.outlining.result import Outline

log = logging.getLogger("crosshead")

Item = TypeVar("Item")
Result = TypeVar("Result")
Text = str | Path

_BATCH = 32


class Model:
    """Safe to share between threads. No result depends on its batch or on the number of threads.

    A `str` is always text, and a `Path` is always a file.
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, *, threads: int | None = None
    ) -> None:
        _require_count("threads", threads)
        self._folder = ModelFolder(BUNDLED if folder is None else Path(folder).absolute())
        self._threads = threads or usable_cores()
        self._writer = once(lambda: open_writer(self._folder))
        self._boundaries = once(self._open_boundaries)
        self._has_warned = False

    def __repr__(self) -> str:
        return f"Model({str(self.folder)!r})"

    def __reduce__(self) -> tuple[Callable[..., "Model"], tuple[Path | None, int]]:
        return _reopen, (None if self.folder == BUNDLED else self.folder, self._threads)

    @property
    def folder(self) -> Path:
        return self._folder.path

    @property
    def fingerprint(self) -> str:
        """Changes whenever the weights do."""
        return self._folder.fingerprint

    @overload
    def title(self, texts: Text, *, style: Style = ..., max_chars: int | None = ...) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def title(
        self, texts: Iterable[Text], *, style: Style = ..., max_chars: int | None = ...
    ) -> list[str]: ...

    def title(
        self,
        texts: Text | Iterable[Text],
        *,
        style: Style = "heading",
        max_chars: int | None = None,
    ) -> str | list[str]:
        """A title for one text, or a list for several; "" where there is nothing to name."""
        suggested = self.suggest(texts, 1, style=style, max_chars=max_chars)
        titles = [found[0].text if found else "" for found in suggested]
        return titles[0] if isinstance(texts, Text) else titles

    def suggest(
        self,
        texts: Text | Iterable[Text],
        n: int = 3,
        *,
        style: Style = "heading",
        max_chars: int | None = None,
    ) -> list[list[Title]]:
        """For each text, up to `n` titles, best first."""
        _require_choice("style", style, get_args(Style))
        _require_count("n", n)
        _require_count("max_chars", max_chars)
        requests = [Request(text, style, max_chars) for text in _read_texts(texts)]
        found = self._name(requests, n)
        if None in found and not self._has_warned:
            self._has_warned = True
            log.warning(self._foreign_notice("a text"))
        return [titles or [] for titles in found]

    def embed(self, texts: Text | Iterable[Text], space: str = "topic") -> np.ndarray:
        """A float32 row of unit length for each text.

        "topic" is what the whole text is about. "role" is what it is for, judged by its opening
        and by the keywords of the rest.
        """
        _require_choice("space", space, get_args(Space))
        writer, read = self._writer(), _read_texts(texts)
        rows = self._in_batches(
            lambda batch: list(writer.embed(batch, cast(Space, space))), read or [""]
        )
        vectors = np.array(rows, np.float32)[: len(read)]
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    def outline(
        self,
        source: Text | Document,
        *,
        sections: int | None = None,
        detail: Detail = "normal",
        case: "Case | None" = None,
        cuts: Iterable[int] | None = None,
        keep: Mapping[int, str] | None = None,
        progress: Progress | None = None,
    ) -> "Outline":
        """Divide a document and name its sections.

        `sections` is the number wanted in all, the author's own included; `cuts` are offsets to
        divide at instead, and `keep` holds headings that are settled, by their section's start.
        """
        from crosshead.outlining.casing import Case
        from crosshead.outlining.cuts import choose_cuts, part_starts
        from crosshead.outlining.gaps import GapFinder
        from crosshead.outlining.naming import Namer
        from crosshead.outlining.outliner import make_outline

        _require_count("sections", sections)
        _require_choice("detail", detail, get_args(Detail))
        _require_choice("case", case, (None, *get_args(Case)))
        document = _read_document(source)
        finder = GapFinder(document, self._boundaries())
        cuts = sorted(set(choose_cuts(finder, sections, detail) if cuts is None else cuts))
        namer = Namer(self._name, self._writer().reads, self._foreign_notice, case, progress)
        return make_outline(document, cuts, part_starts(finder), keep or {}, namer, sections)

    def divisions(self, source: Text | Document, counts: Iterable[int]) -> list[list[int]]:
        """The `cuts` that `outline` would choose for each number of sections, without naming."""
        from crosshead.outlining.cuts import cuts_for_counts
        from crosshead.outlining.gaps import GapFinder

        return cuts_for_counts(GapFinder(_read_document(source), self._boundaries()), list(counts))

    def _name(self, requests: Sequence[Request], n: int) -> list[list[Title] | None]:
        """None stands for a text in a language that the model does not read."""
        writer = self._writer()

        def name(batch: Sequence[Request]) -> list[list[Title] | None]:
            found: list[list[Title] | None] = [[] if writer.reads(r.text) else None for r in batch]
            rows = [i for i, r in enumerate(batch) if found[i] is not None and has_subject(r.text)]
            if rows:
                for row, titles in zip(
                    rows, writer.suggest([batch[i] for i in rows], n), strict=True
                ):
                    found[row] = titles
            return found

        return self._in_batches(name, requests)

    def _in_batches(
        self, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
    ) -> list[Result]:
        size = max(min(_BATCH, -(-len(items) // self._threads)), 1)
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        if self._threads == 1 or len(batches) < 2:
            return [result for batch in batches for result in work(batch)]
        with ThreadPoolExecutor(self._threads) as pool:
            return [result for results in pool.map(work, batches) for result in results]

    def _open_boundaries(self) -> Boundaries:
        own = self._folder.has("boundaries.onnx")
        return open_boundaries(self._folder if own else ModelFolder(BUNDLED))

    def _foreign_notice(self, what: str) -> str:
        language = self._folder.config.get("language") or "the language that it was trained on"
        return f"{what} is left unnamed: it is not in {language}, and this model reads nothing else"


def _reopen(folder: Path | None, threads: int) -> Model:
    return Model(folder, threads=threads)


def _read_document(source: Text | Document) -> Document:
    from crosshead import formats

    if isinstance(source, Document):
        return source
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected text as a str or a file as a Path, not {type(source).__name__}")
    return formats.read_text(source) if isinstance(source, str) else formats.read_path(Path(source))


def _read_texts(texts: Text | Iterable[Text]) -> list[str]:
    def read(text: Text) -> str:
        if isinstance(text, str):  # half a surrogate pair, as JSON can hold, fails the tokenizer
            return text if text.isascii() else text.encode(errors="replace").decode()
        from crosshead.outlining.outliner import prose_of

        return prose_of(_read_document(text).blocks)

    return [read(text) for text in ([texts] if isinstance(texts, Text | bytes) else texts)]


def _require_choice(name: str, value: object, choices: tuple[str | None, ...]) -> None:
    if value not in choices:
        raise _WrongArgument(
            f"{name} must be one of {', '.join(filter(None, choices))}, not {value!r}"
        )


def _require_count(name: str, value: int | None) -> None:
    if value is not None and value < 1:
        raise _WrongArgument(f"{name} must be 1 or more, not {value}")


class _WrongArgument(CrossheadError, ValueError):
    pass
