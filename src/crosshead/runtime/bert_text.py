"""Between text and a BERT-family tokenizer's pieces, in both directions."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tokenizers import Tokenizer, models

_CLOSING = frozenset(".,:;!?)]}%»”…")
_OPENING = frozenset("([{«„$£€¿¡")
_JOINING = frozenset("-–/'’_")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")  # CJK


class Speller:
    def __init__(self, tokenizer: Tokenizer, source_tokens: int) -> None:
        self.tokenizer = Tokenizer.from_str(tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(source_tokens)
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        # Each word is a piece at least, so the rest of a text need not be tokenised.
        self._opening = re.compile(rf"(?:\s*+\S{{1,50}}+){{0,{source_tokens}}}")
        self._word_pieces = isinstance(tokenizer.model, models.WordPiece)
        self._lowers = self.normalise("A") == "a"

    def opening(self, text: str) -> str:
        """The part of a text that the encoder may get to read."""
        found = self._opening.match(text)
        return found[0].encode(errors="replace").decode() if found else ""

    def normalise(self, text: str) -> str:
        normalizer = self.tokenizer.normalizer
        return (normalizer.normalize_str(text) if normalizer else text).strip()

    def source(self, text: str) -> list[int]:
        return self.tokenizer.encode(self.opening(text)).ids

    def spell(self, pieces: Sequence[int], text: str) -> str:
        """A title from its pieces. Where they do not record accents or spaces, `text` may."""
        if not self._word_pieces:
            return " ".join(self.tokenizer.decode(list(pieces)).split())
        prefix = self.tokenizer.model.continuing_subword_prefix
        joined = "".join(f" {self.tokenizer.id_to_token(piece)}" for piece in pieces)
        words = joined.replace(f" {prefix}", "").split()

        seen = self.tokenizer.pre_tokenizer.pre_tokenize_str(self.opening(text))
        plain = [self.normalise(word) for word, _ in seen]
        spellings: dict[str, str] = {}
        for key, (word, _) in zip(plain, seen, strict=True):
            spellings.setdefault(key, word.lower() if self._lowers else word)
        gaps = {
            (plain[n], plain[n + 1]): left[1] < right[0]
            for n, ((_, left), (_, right)) in enumerate(pairwise(seen))
        }
        title = []
        for place, word in enumerate(words):
            if place and gaps.get((words[place - 1], word), _usually_spaced(words, place)):
                title.append(" ")
            title.append(spellings.get(word, word))
        return "".join(title)


def _usually_spaced(words: Sequence[str], place: int) -> bool:
    """Whether a space goes before words[place]."""
    before, word = words[place - 1], words[place]
    if _UNSPACED.match(before[-1]) or _UNSPACED.match(word[0]):
        return False
    if word in _CLOSING or before in _OPENING or word in _JOINING or before in _JOINING:
        # A plural's apostrophe ends its word.
        return before in "'’" and place > 1 and words[place - 2][-1] == "s" and len(word) > 2
    if '"' in (before, word):
        is_open = words[:place].count('"') % 2 == 1
        return not is_open
    if before in ".," and place > 1:
        earlier = words[place - 2]
        number = earlier.isdigit() and word.isdigit() and (before != "," or len(word) == 3)
        initials = before == "." and len(earlier) == len(word) == 1
        return not (number or initials)
    return True
