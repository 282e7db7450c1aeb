"""Names for a document's new sections, each different from its siblings'."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from crosshead.document import Title
from crosshead.progress import Progress
from crosshead.runtime.english import FILLERS, FUNCTION_WORDS
from crosshead.runtime.sense import root
from crosshead.runtime.words import NEIGHBOURS, WORD, keys_in
from crosshead.runtime.writer import Request

_CHOICES, _MORE_CHOICES = 3, 10
_AT_ONCE = 64  # sections between two reports of progress
_QUALIFIERS = 30


@dataclass(frozen=True)
class Namer:
    suggest: Callable[[Sequence[Request], int], list[list[Title] | None]]
    reads: Callable[[str], bool]
    foreign_notice: Callable[[str], str]
    case: str | None
    progress: Progress | None

    def name(self, texts: Sequence[str], wanted: Sequence[int]) -> dict[int, list[Title] | None]:
        """Titles for the `wanted` texts, each read beside its neighbours."""
        found: dict[int, list[Title] | None] = {}
        for first in range(0, len(wanted), _AT_ONCE):
            rows = wanted[first : first + _AT_ONCE]
            words = {i: set(keys_in(texts[i])) for i in {i for r in rows for i in _near(r, texts)}}
            requests = [
                Request(texts[r], neighbours=[words[i] for i in _near(r, texts)]) for r in rows
            ]
            found.update(zip(rows, self.suggest(requests, _CHOICES), strict=True))
            if self.progress:
                self.progress(len(found), len(wanted))
        return found

    def distinct(
        self, text: str, titles: list[Title], taken: Sequence[set[frozenset[str]]]
    ) -> Title:
        """The best title whose gist is in none of the `taken` sets."""
        for title in self._candidates(text, titles):
            if not any(gist(title.text) in gists for gists in taken):
                return title
        return titles[0]

    def _candidates(self, text: str, titles: list[Title]) -> Iterator[Title]:
        yield from titles
        yield from self.suggest([Request(text)], _MORE_CHOICES)[0] or ()
        plain = FUNCTION_WORDS | FILLERS
        counts = Counter(w for w in WORD.findall(text) if len(w) > 3 and w.lower() not in plain)
        for title in titles:
            for word, _ in counts.most_common(_QUALIFIERS):
                if not gist(word) <= gist(title.text):
                    yield replace(
                        title, text=f"{title.text}: {word}", confidence=title.confidence / 2
                    )


def _near(row: int, texts: Sequence[str]) -> list[int]:
    rows = range(max(row - NEIGHBOURS, 0), min(row + NEIGHBOURS + 1, len(texts)))
    return [other for other in rows if other != row and texts[other]]


def gist(heading: str) -> frozenset[str]:
    """The same for "The results" and "Result"."""
    keys = keys_in(heading)
    return frozenset(root(key) for key in keys if key not in FUNCTION_WORDS) or frozenset(keys)
