"""Porter's stemmer as ROUGE-1.5.5 has it.

Its fourth step can take up to three endings off a word where Porter's takes one, so no library's
stemmer gives ROUGE-1.5.5's scores.
"""

import functools

_STEP_2 = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
    "bli": "ble", "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "logi": "log",
    "ization": "ize", "ation": "ate", "ator": "ate", "alism": "al", "iveness": "ive",
    "fulness": "ful", "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble",
}  # fmt: skip
_STEP_3 = {
    "icate": "ic", "iciti": "ic", "ical": "ic", "alize": "al", "ative": "", "ful": "", "ness": "",
}  # fmt: skip
_STEP_4 = dict.fromkeys(
    (
        *("al", "ance", "ence", "er", "ic", "able", "ible", "ant"),
        *("ement", "ou", "ism", "ate", "iti", "ous", "ive", "ize"),
    ),
    "",
)
_LONGEST_ENDING = 7


def _shape(word: str) -> str:
    """A "v" for each vowel and a "c" for each consonant; y is a vowel after a consonant."""
    shape = []
    kind = "v"
    for letter in word:
        kind = "v" if letter in "aeiou" or (letter == "y" and kind == "c") else "c"
        shape.append(kind)
    return "".join(shape)


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _is_short(word: str) -> bool:
    return _measure(word) == 1 and _shape(word).endswith("cvc") and word[-1] not in "wxy"


def _replace(word: str, endings: dict[str, str], least_measure: int) -> str:
    """Replace the longest of `endings` that the word has, if enough of the word is left."""
    for size in range(min(_LONGEST_ENDING, len(word)), 1, -1):
        root, ending = word[:-size], word[-size:]
        if ending in endings:
            return root + endings[ending] if _measure(root) >= least_measure else word
    return word


def _drop_inflection(word: str) -> str:
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif not word.endswith("ss"):
        word = word.removesuffix("s")
    if word.endswith("eed"):
        return _replace(word, {"eed": "ee"}, 1)
    root = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if root == word or "v" not in _shape(root):
        return word
    if root.endswith(("at", "bl", "iz")) or _is_short(root):
        return root + "e"
    doubled = root[-2:] == root[-1] * 2 and root[-1] not in "aeiouylsz"
    return root[:-1] if doubled else root


@functools.lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The stem of a lower-case word. Words of up to three letters stay as they are."""
    if len(word) <= 3:
        return word
    word = _drop_inflection(word)
    if word.endswith("y") and "v" in _shape(word[:-1]):
        word = word[:-1] + "i"
    word = _replace(_replace(word, _STEP_2, 1), _STEP_3, 1)
    word = _replace(_replace(word, _STEP_4, 2), {"ment": ""}, 2)
    if word.endswith(("sion", "tion")):
        word = _replace(word, {"ion": ""}, 2)
    else:
        word = _replace(word, {"ent": ""}, 2)
    if word.endswith("e") and _measure(word[:-1]) > 0 and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word
