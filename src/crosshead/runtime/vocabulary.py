"""The words that the title head may write without finding them in the text."""

from dataclasses import dataclass
from functools import cached_property

from crosshead.runtime.sense import root

END, UNKNOWN = 0, 1  # END also starts a title
SPECIAL = ("<end>", "<unknown>")

BUDGETS = 42  # the decoder's steps of room left, and one more for no limit
NO_LIMIT = BUDGETS - 1


def budget_of(characters_left: int) -> int:
    return min(max(characters_left, 0) // 3, NO_LIMIT - 1)


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]  # SPECIAL first; no names and no numbers
    common: list[str]  # words that running text has in lower case, the commonest first
    stock: dict[str, float]  # frequent headings, and the share of their source that each names

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def by_root(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, word in enumerate(self.words):
            found.setdefault(root(word), []).append(number)
        return found

    @cached_property
    def lower_case(self) -> frozenset[str]:
        return frozenset(self.common) | frozenset(self.words)

    @cached_property
    def commonest(self) -> frozenset[str]:
        """Enough to tell the language by; shorter words are shared by too many."""
        return frozenset([word for word in self.common if len(word) > 2][:12])
