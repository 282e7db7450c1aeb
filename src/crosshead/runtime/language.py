"""Whether a text can be named at all."""

import re
from collections.abc import Set

from crosshead.runtime.english import FILLERS, FUNCTION_WORDS

_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_PLAIN_WORD = re.compile(r"(?<![\w/.:=-])[^\W\d_]{3,}(?![\w/(=-]|\.\w)")  # not part of code
_SAMPLES, _SAMPLE = 5, 400  # places in a long text, and characters from each
_KNOWN_SHARE = 0.45
_LEAST_EVIDENCE = 3  # unknown words
_LEAST_FOREIGN_LETTERS = 0.4
_TELLTALE_SHARE = 0.08


def has_subject(text: str) -> bool:
    """False for "ok", a blank or a row of digits."""
    for match in _LETTERS.finditer(text):
        word = match[0].lower().replace("’", "'")
        if len(set(word)) > 1 and word not in FUNCTION_WORDS and word not in FILLERS:
            return True
    return False


def is_in_language(text: str, known: Set[str], commonest: Set[str]) -> bool:
    """By a language's lower-case words, and the few commonest of them. In doubt, it is."""
    stride = max(len(text) // _SAMPLES, _SAMPLE)
    sample = "".join(text[start : start + _SAMPLE] for start in range(0, len(text), stride))
    words = _PLAIN_WORD.findall(sample)
    # A capitalised word that is unknown may be a name, in any language.
    telling = [w.lower() for w in words if not w.istitle() or w.lower() in known]
    if sum(word in commonest for word in telling) > max(_TELLTALE_SHARE * len(words), 1):
        return True
    letters = "".join(word for word in _LETTERS.findall(sample) if word.lower() not in known)
    other_script = sum(letter > "\u036f" for letter in letters)
    if other_script > _LEAST_FOREIGN_LETTERS * sum(map(str.isalpha, sample)):
        return False
    unknown = sum(word not in known for word in telling)
    return unknown < _LEAST_EVIDENCE or unknown <= (1 - _KNOWN_SHARE) * len(telling)
