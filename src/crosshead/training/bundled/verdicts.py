"""An editor's verdicts on headings. They name a text by its digest, and hold none of it."""

import hashlib
import json
import lzma
from dataclasses import dataclass, field
from pathlib import Path

from crosshead.errors import InputError


@dataclass(frozen=True)
class Verdict:
    digest: str
    written: list[str]  # by the editor
    kept: list[str] = field(default_factory=list)  # of those that a model proposed
    author_kept: bool = False  # the section's own heading
    paragraphs: list[int] | None = None  # the first and the one past the last; None for all

    def judged_text(self, text: str) -> str:
        return "\n\n".join(text.split("\n\n")[slice(*self.paragraphs or [None])])


def digest_of(text: str) -> str:
    return hashlib.blake2b(
        " ".join(text.split()).encode(errors="replace"), digest_size=6
    ).hexdigest()


def read_verdicts(path: Path) -> dict[str, list[Verdict]]:
    """From JSON Lines in UTF-8, plain or as .xz, by digest."""
    found: dict[str, list[Verdict]] = {}
    try:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    verdict = _parse(line, path, number)
                    found.setdefault(verdict.digest, []).append(verdict)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(path, f"cannot be read as verdicts ({error})") from error
    return found


def _parse(line: bytes, path: Path, number: int) -> Verdict:
    try:
        verdict = Verdict(**json.loads(line))
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(path, f"is not a verdict ({error})", number) from error
    if not (
        isinstance(verdict.digest, str)
        and _holds(verdict.written, str)
        and _holds(verdict.kept, str)
        and isinstance(verdict.author_kept, bool)
        and verdict.written
        and (verdict.paragraphs is None or _holds(verdict.paragraphs, int))
        and len(verdict.paragraphs or "..") == 2
    ):
        needs = "a digest, lists of headings with one or more written, and two paragraphs or none"
        raise InputError(path, f"a verdict needs {needs}", number)
    return verdict


def _holds(values: object, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)
