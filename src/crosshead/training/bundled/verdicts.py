"""An editor's verdicts on headings. They name a text by its digest, and hold none of it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crosshead.corpus.examples import Article
from crosshead.errors import InputError
from crosshead.formats.records import Record, read_records


@dataclass(frozen=True)
class Verdict:
    digest: str
    written: list[str]  # by the editor
    kept: list[str] = field(default_factory=list)  # of those that a model proposed
    author_kept: bool = False  # the section's own heading
    paragraphs: list[int] | None = None  # the first and the one past the last; None for all

    def judged_text(self, text: str) -> str:
        first, last = self.paragraphs or (0, None)
        return "\n\n".join(text.split("\n\n")[first:last])


def digest_of(text: str) -> str:
    return hashlib.blake2b(
        " ".join(text.split()).encode(errors="replace"), digest_size=6
    ).hexdigest()


def read_verdicts(path: Path) -> dict[str, list[Verdict]]:
    """By digest."""
    found: dict[str, list[Verdict]] = {}
    for record in read_records(path):
        verdict = _parse(record, path)
        found.setdefault(verdict.digest, []).append(verdict)
    return found


def take_verdicts(
    article: Article, verdicts: dict[str, list[Verdict]]
) -> Iterator[tuple[int, Verdict]]:
    """Each with its part's place. They leave `verdicts`, so a repeated text gets them once."""
    for place, part in enumerate(article.parts if verdicts else ()):
        for verdict in verdicts.pop(digest_of(part.text), ()):
            if verdict.judged_text(part.text).strip():
                yield place, verdict


def _parse(record: Record, path: Path) -> Verdict:
    try:
        verdict = Verdict(**record.fields)
    except TypeError as error:
        raise InputError(path, f"is not a verdict ({error})", record.line) from error
    if not (
        isinstance(verdict.digest, str)
        and _holds(verdict.written, str)
        and _holds(verdict.kept, str)
        and isinstance(verdict.author_kept, bool)
        and verdict.written
        and (verdict.paragraphs is None or _is_range(verdict.paragraphs))
    ):
        needs = (
            "a digest, lists of headings with one or more written, and any paragraphs as a range"
        )
        raise InputError(path, f"a verdict needs {needs}", record.line)
    return verdict


def _is_range(ends: list[int]) -> bool:
    return _holds(ends, int) and len(ends) == 2 and 0 <= ends[0] < ends[1]


def _holds(values: object, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)
