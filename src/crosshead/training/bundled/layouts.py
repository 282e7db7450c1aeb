"""A document without its headings, in the shapes that users bring."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from crosshead.corpus.examples import Article
from crosshead.runtime.dialogue import is_dialogue, without_speaker
from crosshead.runtime.sentences import split_sentences
from crosshead.runtime.words import without_punctuation

_NAMED_SHARE = 0.4  # of the dialogues keep their speakers' names, as a wall of text would
_PARAGRAPHS_SHARE, _CAPTIONS_SHARE = 0.4, 0.2  # the rest are punctuated walls of text
_MISSED_STOP, _FALSE_STOP = 0.25, 0.2  # about as the sentence tagger errs


@dataclass(frozen=True)
class Layout:
    sentences: list[str]
    opens_paragraph: list[bool]
    cuts: list[bool]

    @property
    def counted(self) -> list[bool]:
        """The gaps that the head is asked about."""
        marked = any(self.opens_paragraph[1:])
        return [False, *(opens or not marked for opens in self.opens_paragraph[1:])]

    def first(self, count: int, start: int = 0) -> "Layout":
        kept = slice(start, start + count)
        return Layout(self.sentences[kept], self.opens_paragraph[kept], self.cuts[kept])

    def unpunctuated(self, random: np.random.Generator, size: int) -> tuple[list[str], list[bool]]:
        """About `size` words, and whether each opens a sentence."""
        words: list[str] = []
        starts: list[bool] = []
        for sentence in self.sentences[random.integers(max(len(self.sentences) - 6, 1)) :]:
            own = without_punctuation(sentence).split()
            words += own
            starts += [place == 0 for place in range(len(own))]
            if len(words) >= size:
                break
        return words or ["."], starts or [True]


def medley(articles: list[Article], random: np.random.Generator) -> Article:
    """Openings of unrelated sections, as in a newsletter or a page of notes."""
    parts = []
    for article in articles[: random.integers(2, len(articles) + 1)]:
        part = article.parts[random.integers(len(article.parts))]
        paragraphs = part.text.split("\n\n")[: random.integers(1, 5)]
        parts.append(replace(part, text="\n\n".join(paragraphs)))
    return Article("", "", tuple(parts))


def lay_out(article: Article, random: np.random.Generator, size: int) -> Layout:
    """About `size` sentences: from the start, from some section's start, or of one section."""
    parts, chance = article.parts, random.random()
    if chance < 0.5:
        parts = parts[random.integers(max(len(parts) - 3, 1)) :]
    if chance < 0.12:
        parts = (article.parts[random.integers(len(article.parts))],)
    whole = Layout([], [], [])
    longest = max((part.text for part in parts), key=len)
    unnamed = random.random() > _NAMED_SHARE and is_dialogue(longest.split("\n\n"))
    for count, part in enumerate(parts, 1):
        paragraphs = [paragraph for paragraph in part.text.split("\n\n") if paragraph.strip()]
        for number, paragraph in enumerate(paragraphs):
            text = without_speaker(paragraph) if unnamed else paragraph
            for start, end in pairwise([*split_sentences(text), len(text)]):
                whole.sentences.append(text[start:end])
                whole.opens_paragraph.append(start == 0)
                whole.cuts.append(start == 0 and number == 0)
        if len(whole.sentences) >= size and count > 1:  # or long sections would never end
            break
    return whole.first(size, int(random.integers(max(len(whole.sentences) - 3 * size // 2, 1))))


def disguise(layout: Layout, random: np.random.Generator) -> Layout:
    """As it is, as a wall of text, or as captions."""
    chance = random.random()
    if chance < _PARAGRAPHS_SHARE:
        return layout
    if chance < 1 - _CAPTIONS_SHARE:
        return replace(layout, opens_paragraph=[False] * len(layout.sentences))
    return _as_captions(layout, random)


def _as_captions(layout: Layout, random: np.random.Generator) -> Layout:
    sentences: list[str] = []
    cuts: list[bool] = []
    for sentence, cut in zip(layout.sentences, layout.cuts, strict=True):
        words = without_punctuation(sentence).split()
        stop = int(random.integers(len(words) + 1)) if random.random() < _FALSE_STOP else 0
        halves = [words[:stop], words[stop:]] if 4 <= stop <= len(words) - 4 else [words]
        if sentences and not cut and (random.random() < _MISSED_STOP or len(words) < 5):
            sentences[-1] += " " + " ".join(halves.pop(0))
        sentences += map(" ".join, halves)
        cuts += [cut and place == 0 for place in range(len(halves))]
    return Layout(sentences, [False] * len(sentences), cuts)
