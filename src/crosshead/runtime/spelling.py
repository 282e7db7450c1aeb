"""Giving a title's words the text's own spelling, in sentence case."""

from collections.abc import Sequence, Set

from crosshead.runtime.english import FUNCTION_WORDS
from crosshead.runtime.passage import Word
from crosshead.runtime.words import is_ordinary, key_of

_PLACES_A_WORD = 3  # kept as evidence
_LONGEST_ACRONYM = 4


def spell(
    keys: Sequence[str], words: list[Word], text: str, lower_case: Set[str]
) -> tuple[list[str], tuple[tuple[int, int], ...]]:
    """The words as they are to be written, and the spans of `text` that they were drawn from."""
    shouted = sum(word.text.isupper() for word in words) > 0.6 * len(words)
    spelt, evidence = [], set()
    for index, key in enumerate(keys):
        place = _best_place(keys, index, words)
        if place is None:
            spelt.append(key)
            continue
        word = words[place]
        # A capital that opens a sentence says nothing, unless a name goes on from it.
        named = _beside_capital(keys, index, words, place)
        accidental = (
            word.text[1:] == word.text[1:].lower() and (word.opens or word.keyword) and not named
        )
        plain = key in lower_case or (accidental and _uses(key, text))
        stray = key == "the" and not _run_at(keys, index, words, place)
        if plain and (accidental or shouted or stray):
            spelt.append(key)
        elif shouted and key.isalpha() and len(key) > _LONGEST_ACRONYM:
            spelt.append(key.capitalize())
        else:
            spelt.append(word.text)
        if key not in FUNCTION_WORDS:
            evidence.update(_uses(word.text, text))
    first = spelt[0]
    # `kubectl` and `iOS` stay as they are, where the text shows that it means them to.
    meant = any(word.opens and word.text == first for word in words) and not text.islower()
    if first.islower() and is_ordinary(first) and (first in lower_case or not meant):
        spelt[0] = first[0].upper() + first[1:]
    return spelt, tuple(sorted(evidence))


def _run_at(keys: Sequence[str], index: int, words: list[Word], place: int) -> list[Word]:
    """The words beside `place` that also stand beside the title's word."""
    return [
        words[place + side]
        for side in (-1, 1)
        if 0 <= index + side < len(keys)
        and 0 < place + side < len(words)
        and words[place + side].key == keys[index + side]
        and not words[min(place, place + side)].closes
    ]


def _best_place(keys: Sequence[str], index: int, words: list[Word]) -> int | None:
    """In the same phrase if it can be; else in lower case; else where a capital is meant."""
    return max(
        (place for place, word in enumerate(words) if word.key == keys[index]),
        key=lambda place: (
            len(_run_at(keys, index, words, place)),
            words[place].text.islower(),
            not words[place].opens,
        ),
        default=None,
    )


def _beside_capital(keys: Sequence[str], index: int, words: list[Word], place: int) -> bool:
    if key_of(words[place].text) in ("the", "a", "an"):
        return False
    return any(word.text[0].isupper() for word in _run_at(keys, index, words, place))


def _uses(word: str, text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    start = text.find(word)
    while start >= 0 and len(spans) < _PLACES_A_WORD:
        end = start + len(word)
        if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
            spans.append((start, end))
        start = text.find(word, end)
    return spans
