"""Whether a text can be named at all."""

import re
from collections.abc import Set

from crosshead.runtime.english import FILLERS, FUNCTION_WORDS
from crosshead.runtime.words import ADDRESS

_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_PLAIN_WORD = re.compile(r"(?<![\w/.:=-])[^\W\d_]{3,}(?![\w/(=-]|\.\w)")  # not part of code
_SAMPLES, _SAMPLE = 5, 400  # places in a long text, and characters from each
_KNOWN_SHARE = 0.45
_LEAST_EVIDENCE, _LEAST_WITH_A_SIGN = 8, 3  # unknown words; with an accent or a word below
_LEAST_FOREIGN_LETTERS = 0.4
_TELLTALE_SHARE = 0.08
# The small words of French, German, Spanish, Portuguese, Italian and Dutch that English lacks.
_FOREIGN = frozenset(
    """je ne pas le la les un une des du est et que qui dans avec pour mon mes nous vous sur très
    der die das den dem ein eine ist nicht und ich mein meine mit auf für von zu kein wird nach
    el los las una es está mi por para con pero muy del se de não um uma meu minha com mas
    il non è di che sono mio della gli ho het een niet ik mijn van voor zijn""".split()  # noqa: SIM905
)


def has_subject(text: str) -> bool:
    """False for "ok", a blank or a row of digits."""
    for match in _LETTERS.finditer(ADDRESS.sub(" ", text)):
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
    first, *later = _LETTERS.findall(sample) or [""]
    small = {first.lower(), *later}
    foreign = small & _FOREIGN
    if foreign - known and len(foreign) > max(len(small & FUNCTION_WORDS), 1):
        return False
    letters = "".join(word for word in (first, *later) if word.lower() not in known)
    other_script = sum(letter > "\u036f" for letter in letters)
    if other_script > _LEAST_FOREIGN_LETTERS * sum(map(str.isalpha, sample)):
        return False
    unknown = [word for word in telling if word not in known]
    least = _LEAST_WITH_A_SIGN if foreign or not "".join(unknown).isascii() else _LEAST_EVIDENCE
    return len(unknown) < least or len(unknown) <= (1 - _KNOWN_SHARE) * len(telling)
