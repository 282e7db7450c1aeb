"""What the title head reads of a text of any length: its opening, and the rest's keywords."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crosshead.runtime.dialogue import SPEAKER
from crosshead.runtime.english import FILLERS, FUNCTION_WORDS
from crosshead.runtime.pieces import Pieces
from crosshead.runtime.words import ADDRESS, WORD, WORD_OR_MARK, key_of
from crosshead.runtime.writer import Request

# Words of the opening, and keywords. For headings, an opening of 70 words would bring only 1% more
# of an editor's headings within reach, at a third more time.
SHARES = {"heading": (44, 15), "headline": (87, 8)}
_SHORT_SHARES = {"heading": (23, 8), "headline": (43, 4)}  # for cheap training steps
FEATURES = 16

_PIECES_A_WORD = 4  # keeps the longest passage within BERT's 512 positions
_LONGEST_WORD = 40  # characters; what is longer is an address or a hash
_REPEATED_PHRASES = 3
_NOISES = frozenset({"um", "uh", "er", "erm", "hmm", "mm", "mm-hmm", "uh-huh"})
_NOT_KEYWORDS = FUNCTION_WORDS | FILLERS
_FORMULA = re.compile(r"\$(?=[^$\n]{0,200}?\\[a-z])[^$\n]{1,200}\$")  # TeX, which has a command


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    key: str
    opens: bool = False  # a sentence or a line, so that its capital may mean nothing
    closes: bool = False  # a mark follows it
    keyword: bool = False


@dataclass(frozen=True, slots=True)
class Passage:
    words: list[Word]  # the first stands for the whole passage
    pieces: list[int]
    spans: list[tuple[int, int]]  # each word's, in `pieces`
    features: np.ndarray  # [words, FEATURES]


def read_passage(request: Request, pieces: Pieces, short: bool = False) -> Passage:
    text = _prose(request.text)
    opening, keywords = (_SHORT_SHARES if short else SHARES)[request.style]
    spelt = WORD.findall(text)
    keys = key_of(" ".join(spelt)).split()
    words, ids, spans = [Word("", "")], [pieces.opening], [(0, 1)]

    def add(word: Word) -> None:
        if own := pieces.of_word(word.key)[:_PIECES_A_WORD]:
            words.append(word)
            spans.append((len(ids), len(ids) + len(own)))
            ids.extend(own)

    opens, marks, end = True, 0, 0
    for match in WORD_OR_MARK.finditer(text):
        opens = opens or "\n\n" in text[end : match.start()]
        end = match.end()
        if not match[1]:
            opens = opens or match[0] in ".?!:"
            if marks < 2 and len(ids) < 2 * opening:  # a rule of dashes must not crowd words out
                ids.extend(pieces.of_word(match[0])[:1])
            marks += 1
        elif len(words) > opening:
            break
        elif len(match[1]) <= _LONGEST_WORD and (key := key_of(match[1])) not in _NOISES:
            add(Word(match[1], key, opens, closes=text[end : end + 1] not in " \n"))
            opens, marks = False, 0
    ids.append(pieces.closing)

    # The last use wins, unless the text ever has the word in lower case.
    spellings = dict(zip(keys, spelt, strict=True)) | {word: word for word in spelt}
    for phrase in _keywords(keys, [word.key for word in words], keywords, pieces):
        for key in phrase:
            add(Word(spellings[key], key, closes=key == phrase[-1], keyword=True))
    return Passage(words, ids, spans, _features(words, keys, request))


def _prose(text: str) -> str:
    """Without web addresses and formulas, and without the speakers' names if it is a dialogue."""
    text = _FORMULA.sub(" ", ADDRESS.sub(" ", text.replace("\r\n", "\n").replace("\xad", "")))
    turns = SPEAKER.findall(text)
    return SPEAKER.sub("", text) if len(turns) - len(set(turns)) >= 2 else text


def _keywords(
    keys: list[str], opening: list[str], room: int, pieces: Pieces
) -> list[tuple[str, ...]]:
    """Repeated pairs of words and then single words, that the opening lacks."""
    counts = Counter(keys)
    telling = {
        key
        for key in counts
        if key not in _NOT_KEYWORDS and len(key) <= _LONGEST_WORD and len(key) > 1
    }
    pairs = Counter(p for p in pairwise(keys) if p[0] in telling and p[1] in telling)
    for pair in pairwise(opening):
        pairs.pop(pair, None)
    chosen: list[tuple[str, ...]] = [
        pair for pair, n in pairs.most_common(_REPEATED_PHRASES) if n > 1 and pair[0] != pair[1]
    ]
    telling -= {*opening, *(key for pair in chosen for key in pair)}
    singles = [key for key, _ in counts.most_common() if key in telling][: 5 * room]
    singles.sort(key=lambda key: -counts[key] * min(0.3 + pieces.rarity(key), 1.0))
    return chosen + [(key,) for key in singles[: room - 2 * len(chosen)]]


def _features(words: list[Word], keys: list[str], request: Request) -> np.ndarray:
    counts = Counter(keys)
    families = Counter(key[:5] for key in keys)  # "install", "installed", "installation"
    late = set(keys[len(keys) // 2 :])
    neighbours = request.neighbours
    size = math.log1p(len(keys)) / 3 - 1.5
    rows, seen = [], set()
    for word in words:
        text, key = word.text, word.key
        elsewhere = sum(key in section for section in neighbours)
        rows.append(
            (
                math.log1p(counts[key]),
                math.log1p(families[key[:5]]),
                min(30 * counts[key] / (len(keys) + 30), 3),
                key in late,
                key in seen,
                text[:1].isupper() and not word.opens,
                text[1:] != text[1:].lower(),
                not key.isalpha(),
                word.opens,
                word.closes,
                word.keyword,
                2 * elsewhere / len(neighbours) if neighbours else 0,
                bool(neighbours) and not elsewhere,
                bool(neighbours),
                size,
                request.style == "headline",
            )
        )
        seen.add(key)
    return np.array(rows, np.float32)
