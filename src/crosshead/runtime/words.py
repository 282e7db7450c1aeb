"""Words as a heading copies them: `Node.js`, `C++`, `U.S.` and `$1,200` are each one."""

import re
import unicodedata

_LETTER = r"[\w\u0300-\u036f]"
_PREFIX = (
    r"[$€£](?=\d)|°|(?<![\w.])\.(?=[A-Z]{2})"
    r"""|(?<![^\s(`"“])(?:[-−](?=\d)|(?:--|\.)(?=[a-z]{2})|/(?=[a-z]+/))"""
)
_LINK = r"[-./&@°]|::|['’](?!s\b)|(?<=\d)[,:–](?=\d)"
_SUFFIX = r"\+\+|[#%+](?!\w)|(?<=\d)\([a-z]\)"
_WORD = (
    r"(?:[A-Za-z]\.){2,}(?!\w)"
    r"|(?<=\w)['’]s\b"
    rf"|(?:{_PREFIX})?{_LETTER}+(?:(?:{_LINK}){_LETTER}+)*(?:{_SUFFIX})?"
)
WORD = re.compile(_WORD)
WORD_OR_MARK = re.compile(rf"({_WORD})|\S")
ADDRESS = re.compile(r"\b(?:https?://|www\.)\S+")

POSSESSIVE = "'s"
NEIGHBOURS = 4  # sections on each side that a heading should set its own apart from

_SPACE_BEFORE_NONE = frozenset({",", ":", ";", "?", "!", ".", ")", "]", POSSESSIVE, "’s"})


def key_of(word: str) -> str:
    """The same for every spelling of a word that differs only in case, apostrophe or encoding."""
    key = word.lower()
    return key if key.isascii() else unicodedata.normalize("NFC", key.replace("’", "'"))


def is_ordinary(word: str) -> bool:
    """Of letters, hyphens and apostrophes, unlike `node.js` or `x86`."""
    return key_of(word).replace("-", "").replace("'", "").isalpha()


def keys_in(text: str) -> list[str]:
    return WORD.findall(key_of(text))


def join(words: list[str]) -> str:
    text = ""
    for word in words:
        joined = not text or word in _SPACE_BEFORE_NONE or text[-1] in "(["
        text += word if joined else f" {word}"
    return text


def without_punctuation(text: str) -> str:
    """The text as automatic captions would have it."""
    return " ".join(keys_in(text)).replace(f" {POSSESSIVE}", POSSESSIVE)
