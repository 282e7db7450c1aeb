"""Counting tokens with the tokenizer that a user names."""

import copy
import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from crosshead.errors import InputError

_SIMPLE: dict[str, Callable[[str], int]] = {
    "words": lambda text: len(text.split()),
    "characters": len,
}
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


class Encoder(Protocol):
    def encode(self, text: str, /) -> Any: ...


TokenizerChoice = str | Path | Encoder | Callable[[str], Any] | None


def token_counter(tokenizer: TokenizerChoice) -> Callable[[str], int]:
    """A function that counts a text's tokens, with the special ones that the tokenizer adds."""
    if tokenizer is None:
        from crosshead.runtime.folder import BUNDLED

        tokenizer = BUNDLED
    if isinstance(tokenizer, str | Path):
        return _SIMPLE[tokenizer] if tokenizer in _SIMPLE else _named(tokenizer)
    if hasattr(tokenizer, "no_truncation"):  # a copy, so that the caller's keeps its settings
        return _untruncated(copy.deepcopy(tokenizer))
    encode: Any = getattr(tokenizer, "encode", tokenizer)
    return lambda text: tokens if isinstance(tokens := encode(text), int) else len(tokens)


def _untruncated(tokenizer: Any) -> Callable[[str], int]:
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text))


@functools.lru_cache(maxsize=4)
def _named(name: str | Path) -> Callable[[str], int]:
    from tokenizers import Tokenizer

    path = Path(name) / "tokenizer.json" if Path(name).is_dir() else Path(name)
    on_hub = isinstance(name, str) and _HUB_NAME.fullmatch(name) and not name.endswith(".json")
    try:
        if on_hub and not Path(name).exists():
            return _untruncated(Tokenizer.from_pretrained(str(name)))
        return _untruncated(Tokenizer.from_file(str(path)))
    except Exception as error:  # tokenizers raises nothing narrower
        reason = str(error).partition("\n")[0][:120]
        remedy = 'give a tokenizer.json, its Hugging Face name, "words" or "characters"'
        raise InputError(name, f"is not a tokenizer ({reason}); {remedy}") from error
